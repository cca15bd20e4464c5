"""Lay out a frame: draw a street, and stand everyone on the frame's list where the primary sensor labels them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from pedspec.backend.protocols import RayBackend
from pedspec.errors import InputError
from pedspec.layout.crowd import Crowd, Refusal
from pedspec.layout.scene import Actor, Placement, Scene, stand
from pedspec.layout.spots import Spot, find_spots
from pedspec.people.gait import draw_pose
from pedspec.planner.model import FramePlan
from pedspec.scene.street_mesh import street_meshes
from pedspec.scene.street_rules import lay_street
from pedspec.scene.world import Pedestrian, World
from pedspec.sensors.tracing import Tracer
from pedspec.sensors.views import view_of
from pedspec.spec.model import Camera, Spec
from pedspec.streams import stream

_STREETS = 40  # one unlucky frame must not end a run of a million
_TRIES_A_PERSON = 96
_TRIES_A_ZONE = 8  # before the zone is drawn again, so that zones with much cover keep their share
_TRIES_A_FRAME = 6000  # a scenario that cannot work says so in seconds
_HEADING_SPREAD_RAD = {"standing": 0.8, "walking": 0.2, "running": 0.15}
_ZONE_RULES = {
    "crossing": "lies at `street.crossing_distance`",
    "between_cars": "needs `street.parking` and `street.parked`",
}


@dataclass(frozen=True, eq=False)
class Stage:
    """A scene in memory, ready for sensors."""

    scene: Scene
    world: World
    tracer: Tracer


def restage(scene: Scene, actors: Sequence[Actor], rays: RayBackend) -> Stage:
    """A stored scene, with the very triangles that `arrange` had."""
    world = World(street_meshes(scene.street), tuple(map(stand, actors, scene.placements)))
    return Stage(scene, world, Tracer(rays, world.street))


def arrange(spec: Spec, frame: FramePlan, actors: Sequence[Actor], rays: RayBackend) -> Stage:
    refusals: Counter[Refusal] = Counter()
    most = 0
    # The short are the hardest to show, so they choose first.
    order = sorted(range(len(actors)), key=lambda index: actors[index].figure.height_m)
    for attempt in range(_STREETS):
        key = (spec.seed, frame.split, frame.index, attempt)
        street = lay_street(frame.scenario.street, stream(*key, "street"))
        rng = stream(*key, "people")
        spots = find_spots(street, frame.scenario, spec.rig.primary, rng)
        if actors and not spots:
            refusals["no_ground"] += 1
            continue
        tracer = Tracer(rays, street_meshes(street))
        crowd = Crowd(street, tracer, view_of(spec.rig.primary), spec.labels)
        placed: dict[int, tuple[Placement, Pedestrian]] = {}
        for index in order:
            result = _place(actors[index], frame, spots, crowd, rng, refusals)
            if result is None:
                break
            placed[index] = result
        else:
            listed = [placed[index] for index in range(len(actors))]
            scene = Scene(street, tuple(placement for placement, _ in listed))
            return Stage(scene, World(tracer.street, tuple(person for _, person in listed)), tracer)
        most = max(most, len(placed))
        if refusals.total() > _TRIES_A_FRAME:
            break
    raise InputError(_cannot_fit(spec, frame, most, refusals))


def _place(
    actor: Actor,
    frame: FramePlan,
    spots: Mapping[str, Sequence[Spot]],
    crowd: Crowd,
    rng: np.random.Generator,
    refusals: Counter[Refusal],
) -> tuple[Placement, Pedestrian] | None:
    activity = _draw(frame.scenario.activities, rng)
    placement = Placement(draw_pose(activity, rng), (0, 0, 0), 0)
    zones = {name: share for name, share in frame.scenario.zones.items() if name in spots}
    for _ in range(_TRIES_A_PERSON // _TRIES_A_ZONE):
        choices = spots[_draw(zones, rng)]
        for _ in range(_TRIES_A_ZONE):
            spot = choices[int(rng.integers(len(choices)))]
            heading_rad = rng.choice(spot.zone.headings_rad) + rng.normal(0, _HEADING_SPREAD_RAD[activity])
            placement = replace(
                placement,
                position_m=(spot.x_m, spot.y_m, float(spot.zone.ground_m)),
                yaw_rad=round(math.remainder(heading_rad, math.tau), 4),
            )
            person = stand(actor, placement)
            refusal = crowd.admit(person)
            if refusal is None:
                return placement, person
            refusals[refusal] += 1
    return None


def _draw(shares: Mapping[str, Fraction], rng: np.random.Generator) -> str:
    weights = np.array([float(share) for share in shares.values()])
    return list(shares)[rng.choice(len(weights), p=weights / weights.sum())]


def _cannot_fit(spec: Spec, frame: FramePlan, most: int, refusals: Counter[Refusal]) -> str:
    scenario, rules = frame.scenario, spec.labels
    distance = "`distance` ({:g} to {:g} m)".format(*scenario.distance_m)
    size = (
        f"`labels.min_height_px` ({rules.min_height_px})"
        if isinstance(spec.rig.primary, Camera)
        else f"`labels.min_points` ({rules.min_points})"
    )
    advice = {
        "crowded": f"People overlap or hide each other. Lower `pedestrians`, or widen {distance}.",
        "hidden": f"The street hides them. Lower `labels.min_visibility` ({rules.min_visibility:.0%}) or {distance}.",
        "small": f"They are too small to label. Lower {distance} or {size}.",
        "cut_off": f"They fall outside the picture. Raise {distance}, or widen the first camera's `fov`.",
        "no_ground": f"Too little free ground is in view. Widen {distance}, add `zones`, or turn the sensor.",
    }[refusals.most_common(1)[0][0]]
    if len(zones := [name for name, share in scenario.zones.items() if share]) == 1 and zones[0] in _ZONE_RULES:
        advice += f" Everyone is in the zone {zones[0]}, which {_ZONE_RULES[zones[0]]}."
    if most and "`pedestrians`" not in advice:
        advice += " Fewer `pedestrians` may fit as well."
    return (
        f"{scenario.origin}: scenario {scenario.name} cannot fit its people: "
        f"at most {most} of {len(frame.people)} could be labelled in frame {frame.index} of {frame.split}\n   {advice}"
    )
