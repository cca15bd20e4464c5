"""Lay out a frame: draw a street, and stand everyone on the frame's list where the rig labels them."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from numpy.random import Generator

from pedspec.backend.protocols import RayBackend
from pedspec.errors import InputError
from pedspec.model.assets import OpenAsset
from pedspec.model.layout import Layout
from pedspec.model.plan import FramePlan
from pedspec.model.spec import Camera, Shares, Spec
from pedspec.model.street import Street
from pedspec.model.world import World
from pedspec.placement.coverage import looks_around
from pedspec.placement.crowd import Refusal
from pedspec.placement.groups import Group, draw, form_groups
from pedspec.placement.layout import Actor, stand
from pedspec.placement.placer import Placer
from pedspec.placement.riders import place_riders
from pedspec.placement.spots import Ground
from pedspec.sensors.tracing import Tracer
from pedspec.spec.places import zone_rule
from pedspec.streams import stream
from pedspec.words import listing
from pedspec.world.roads.alignment import Outlook
from pedspec.world.roads.rig_footprint import exposed_sensors
from pedspec.world.roads.street_mesh import street_world
from pedspec.world.roads.street_rules import lay_street

# A frame's allowance, in units of `Placer.work`: a few milliseconds each. It is counted and not timed, so that every
# machine gives up at the same point. A frame that has come near gets more, since one unlucky frame must not end a run
# of a million; a scenario that cannot work says so in seconds.
_WORK, _WORK_IF_NEAR = 1000, 3500
_WORK_OF_RULES, _WORK_OF_MESHES = 4, 6  # to draw a street and find its free ground, and to build its triangles
_STREETS_AS_DRAWN = 3  # after these, room is taken to be scarce
_CANDIDATES = 5  # for each of those, of which the one with ground in the most people's zones is taken
_SIDES = {"left": 1, "right": -1}  # the sign of y in these bearings
_BESIDE_M = 7.0  # the main road and its pavements seldom reach further into those


@dataclass(frozen=True, eq=False)
class PosedLayout:
    """A layout's triangles in memory, ready for sensors."""

    layout: Layout
    world: World
    tracer: Tracer


def pose_layout(layout: Layout, actors: Sequence[Actor], rays: RayBackend) -> PosedLayout:
    """A stored layout, with the very triangles that `arrange` had."""
    world = replace(street_world(layout.street), pedestrians=tuple(map(stand, actors, layout.placements)))
    return PosedLayout(layout, world, Tracer(rays, world.street))


def arrange(
    spec: Spec, frame: FramePlan, actors: Sequence[Actor], rays: RayBackend, assets: Sequence[OpenAsset] = ()
) -> PosedLayout:
    """`actors` are the frame's pedestrians, and then its riders."""
    refusals: Counter[Refusal] = Counter()
    on_foot = actors[: len(frame.people)]
    most = work = 0
    zones = {name: share for name, share in frame.scenario.zones.items() if share}
    # They are drawn once, so that a zone which few streets have room in does not lose its share to the others.
    rng = stream(spec.seed, frame.split, frame.index, "zones")
    drawn = [draw(zones, rng) for _ in on_foot]
    for attempt in itertools.count():
        if work > _WORK + _WORK_IF_NEAR * (most / max(len(on_foot) + frame.riders_needed, 1)) ** 2:
            break
        key, scarce = (spec.seed, frame.split, frame.index, attempt), attempt >= _STREETS_AS_DRAWN
        rng = stream(*key, "people")
        groups = form_groups(frame, on_foot, drawn, rng)
        if scarce and attempt % 2:  # the most hidden get the street's cover first, and not the cover of other people
            groups.sort(key=lambda group: min(end for _, end in group.visibility))
        candidates = _streets(spec, frame, zones, _open_sides(groups, scarce), stream(*key, "street"), rng, assets)
        street, ground = _most_suitable(itertools.islice(candidates, 1 if scarce else _CANDIDATES), groups)
        work += _WORK_OF_RULES
        if not all(ground.scattered(group.region) for group in groups):
            refusals["no_ground"] += 1
            continue
        world = street_world(street)
        tracer = Tracer(rays, world.street)
        placer = Placer(spec, zones, street, ground, tracer, rng, scarce)
        complete = all(placer.place(group, actors, assets) for group in groups)
        if complete:
            place_riders(spec, frame, actors, street, placer, rng)
        placed = placer.placed
        if len(placed) >= len(on_foot) + frame.riders_needed:
            listed = [placed[index] for index in range(len(placed))]
            layout = Layout(street, tuple(placement for placement, _ in listed))
            return PosedLayout(layout, replace(world, pedestrians=tuple(person for _, person in listed)), tracer)
        refusals += placer.refusals
        most = max(most, len(placed))
        work += _WORK_OF_MESHES + placer.work
    raise InputError(_cannot_fit(spec, frame, most, refusals))


def _open_sides(groups: Sequence[Group], scarce: bool) -> set[int]:
    """The sides that need a side street level with the rig, since the main road has too little room there."""
    regions = (group.region for group in groups if scarce or group.region.distance_m[0] > _BESIDE_M)
    return {_SIDES[region.bearing] for region in regions if region.bearing in _SIDES}


def _streets(
    spec: Spec,
    frame: FramePlan,
    zones: Shares,
    open_sides: set[int],
    street_rng: Generator,
    spot_rng: Generator,
    assets: Sequence[OpenAsset],
) -> Iterator[tuple[Street, Ground]]:
    clips = frame.clip and frame.clip.rules
    travel_m = clips.speed_m_s[1] * (clips.length - 1) / clips.rate_hz if clips else 0.0
    outlook = Outlook(looks_around(spec.rig.labelling) or bool(open_sides), open_sides)
    while True:
        street = lay_street(frame.scenario.street, street_rng, exposed_sensors(spec.rig), travel_m, assets, outlook)
        yield street, Ground(street, zones, spec.rig.labelling, spot_rng)


def _most_suitable(candidates: Iterable[tuple[Street, Ground]], groups: Sequence[Group]) -> tuple[Street, Ground]:
    """The first street with free ground in every group's zone, or else the one that lacks it for the fewest people."""
    tried = []
    for street, ground in candidates:
        lacking = sum(len(group.members) for group in groups if group.zone not in ground.scattered(group.region))
        if not lacking:
            return street, ground
        tried.append((lacking, (street, ground)))
    return min(tried, key=lambda each: each[0])[1]


def _cannot_fit(spec: Spec, frame: FramePlan, most: int, refusals: Counter[Refusal]) -> str:
    scenario, rules = frame.scenario, spec.labels
    distance = "`distance` ({:g} to {:g} m)".format(*scenario.distance_m)
    if most >= len(frame.people):
        return (
            f"{scenario.origin}: scenario {scenario.name} cannot fit its riders: at most {most - len(frame.people)} of "
            f"{frame.riders_needed} could be labelled in frame {frame.index} of {frame.split}\n   They need a lane, or "
            f"for a small child a pavement, in view. Widen {distance}, or lower `riders` or `pedestrians`."
        )
    size = (
        f"`labels.min_height_px` ({rules.min_height_px})"
        if isinstance(spec.rig.primary, Camera)
        else f"`labels.min_points` ({rules.min_points})"
    )
    advice = {
        "crowded": f"People overlap or hide each other. Lower `pedestrians`, or widen {distance}.",
        "hidden": f"The street hides them. Lower `labels.min_visibility` ({rules.min_visibility:.0%}) or {distance}.",
        "small": f"They are too small to label. Lower {distance} or {size}.",
        "cut_off": f"They fall outside the picture. Raise {distance}, or widen a camera's `fov`.",
        "band": "They cannot all be as visible as the `visibility` quota asks. A low band needs cover: raise "
        "`street.parked` or the fewest `pedestrians`, or lower its share. A high band needs room.",
        "no_ground": f"Too little free ground is in view. Widen {distance}, add `zones`, or turn the sensor.",
    }[refusals.most_common(1)[0][0]]
    if len(zones := [name for name, share in scenario.zones.items() if share]) == 1:
        advice += f" Everyone is in the zone {zones[0]}, which {zone_rule(zones[0])}."
    else:
        advice += f" They stand only in the scenario's `zones`: {listing(zones, 'and')}."
    if quotas := [
        name
        for name in ("distance", "group", "bearing")
        if any(getattr(appearance, name) for appearance in frame.appearances)
    ]:
        advice += f" Or ease the quota on {' or '.join(f'`{name}`' for name in quotas)}."
    if most and "`pedestrians`" not in advice:
        advice += " Fewer `pedestrians` may fit as well."
    return (
        f"{scenario.origin}: scenario {scenario.name} cannot fit its people: "
        f"at most {most} of {len(frame.people)} could be labelled in frame {frame.index} of {frame.split}\n   {advice}"
    )
