"""Where riders go. They are placed after the pedestrians, who therefore stand where they would without them."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from pedspec.model.bands import ANY
from pedspec.model.figure import Figure
from pedspec.model.layout import Placement
from pedspec.model.plan import FramePlan
from pedspec.model.spec import Spec
from pedspec.model.street import BLOCK_DEPTH_M, STREET_END_M, Footprint, Span, Street, Zone
from pedspec.people.rides import PASSENGER
from pedspec.placement.groups import Group, draw
from pedspec.placement.layout import Actor
from pedspec.placement.placer import Placer
from pedspec.placement.spots import Ground, Region
from pedspec.placement.sweeps import Sweep
from pedspec.world.roads.zones import EDGE_M

# Where each is likely to be. Small children keep off the road.
_ZONES = {
    "childrens": {"pavement": Fraction(3, 4), "crossing": Fraction(1, 4)},
    "bicycle": {"road": Fraction(4, 5), "crossing": Fraction(1, 5)},
    "motorcycle": {"road": Fraction(1)},
}
_CYCLE_STRIP_M = (0.25, 1.4)  # from the outer edge of the traffic's lanes
_LANE_EDGE_M = 0.9  # that a motorcycle keeps from each edge of its lane


def place_riders(
    spec: Spec, frame: FramePlan, actors: Sequence[Actor], street: Street, placer: Placer, rng: np.random.Generator
) -> None:
    """In the plan's order, until one finds no room. `actors` are the pedestrians and then the riders."""
    grounds: dict[str, Ground] = {}
    region = Region(frame.scenario.distance_m)
    for members in _parties(actors, len(frame.people)):
        user = _road_user(actors[members[0]].figure)
        if user not in grounds:
            zones = replace(street, zones=riding_zones(street, user))
            grounds[user] = Ground(zones, _ZONES[user], spec.rig.labelling, rng)
        kind, bands = "alone" if len(members) == 1 else "in_group", (ANY,) * len(members)
        group = Group(members, kind, "riding", region, bands, True, draw(_ZONES[user], rng), bool(frame.clip))
        placer.turn_to(_ZONES[user], grounds[user])
        if not grounds[user].scattered(region) or not placer.place(group, actors, ()):
            return


def _road_user(figure: Figure) -> str:
    return "childrens" if figure.look["ride_kind"] == "childrens" else figure.look["ride"]


def riding_zones(street: Street, user: str) -> tuple[Zone, ...]:
    """The lanes, each with the way that its traffic goes; and the street's own zones that this road user shares."""
    roads, shared = street.roads, [zone for zone in street.zones if zone.name in _ZONES[user].keys() - {"road"}]
    if "road" not in _ZONES[user]:
        return tuple(shared)
    ends_m = (roads.ends_m[0] + STREET_END_M, roads.ends_m[1] - STREET_END_M)
    half_m = roads.lanes * roads.lane_m
    ways = [(1 + 0j, 0.0, ends_m, half_m), (-1 + 0j, 0.0, (-ends_m[1], -ends_m[0]), half_m)]
    if roads.layout == "crossroads":
        start_m, end_m = roads.junction_m
        reach_m = (STREET_END_M - BLOCK_DEPTH_M, BLOCK_DEPTH_M - STREET_END_M)
        ways += [(way, (start_m + end_m) / 2, reach_m, (end_m - start_m) / 2) for way in (1j, -1j)]
    lanes = [
        _lane(street, way, origin, along_m, right_m)
        for way, origin, along_m, half_m in ways
        for right_m in _strips_m(user, half_m, roads.lane_m)
    ]
    return (*lanes, *shared)


def riding_ground(street: Street, start: Placement) -> Sweep:
    """Where a rider may go in a clip: as far as they can without meeting a kerb."""
    zones = (*street.zones, *riding_zones(street, "motorcycle"), *riding_zones(street, "bicycle"))
    return Sweep.still([zone.area for zone in zones if zone.ground_m == start.position_m[2]]).grown(EDGE_M / 2)


def _strips_m(user: str, half_m: float, lane_m: float) -> list[Span]:
    """Measured to the right of the centre line."""
    if user == "bicycle":
        return [(half_m - _CYCLE_STRIP_M[1], half_m - _CYCLE_STRIP_M[0])]
    lanes = range(max(int(half_m / lane_m + 0.01), 1))
    return [(lane * lane_m + _LANE_EDGE_M, (lane + 1) * lane_m - _LANE_EDGE_M) for lane in lanes]


def _lane(street: Street, way: complex, origin: float, along_m: Span, right_m: Span) -> Zone:
    turn = cmath.rect(1, street.heading_rad)
    center = (origin + way * complex(sum(along_m), -sum(right_m)) / 2 - 1j * street.vehicle_y_m) * turn
    heading_rad = math.remainder(cmath.phase(way * turn), math.tau)
    size_m = (along_m[1] - along_m[0], right_m[1] - right_m[0])
    return Zone("road", Footprint((center.real, center.imag), size_m, heading_rad), 0.0, (heading_rad,))


def _parties(actors: Sequence[Actor], first: int) -> Iterator[tuple[int, ...]]:
    """A passenger follows whoever carries them."""
    carried = {index for index in range(first, len(actors)) if actors[index].figure.look["ride_kind"] == PASSENGER}
    for index in range(first, len(actors)):
        if index not in carried:
            yield (index, index + 1) if index + 1 in carried else (index,)
