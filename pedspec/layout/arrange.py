"""Lay out a frame: draw a street, and stand everyone on the frame's list where the primary sensor labels them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pedspec.backend.protocols import RayBackend
from pedspec.errors import InputError
from pedspec.layout.company import form_parties
from pedspec.layout.crowd import Refusal
from pedspec.layout.scene import Actor, Scene, stand
from pedspec.layout.spots import Ground
from pedspec.layout.usher import Usher
from pedspec.planner.model import FramePlan
from pedspec.scene.street_mesh import street_meshes
from pedspec.scene.street_rules import lay_street
from pedspec.scene.world import World
from pedspec.sensors.tracing import Tracer
from pedspec.spec.model import Camera, Spec
from pedspec.streams import stream

_STREETS = 40  # one unlucky frame must not end a run of a million
_TRIES_A_FRAME = 6000  # a scenario that cannot work says so in seconds
_PATIENCE_FOR_QUOTAS = 6  # times the above, since a band or a group may fit few streets
_STREETS_AS_ASKED = 3  # after these, such a quota comes before the scenario's zones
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
    demanding = any(role.visibility or role.distance or role.party for role in frame.roles)
    patience = _PATIENCE_FOR_QUOTAS if demanding else 1
    for attempt in range(_STREETS * patience):
        key = (spec.seed, frame.split, frame.index, attempt)
        street = lay_street(frame.scenario.street, stream(*key, "street"))
        rng = stream(*key, "people")
        zones = {name: share for name, share in frame.scenario.zones.items() if share}
        eased = demanding and attempt >= _STREETS_AS_ASKED
        ground = Ground(street, {zone.name for zone in street.zones} if eased else zones, spec.rig.primary, rng)
        parties = form_parties(frame, actors, rng)
        if not all(ground.scattered(party.distance_m) for party in parties):
            refusals["no_ground"] += 1
            continue
        tracer = Tracer(rays, street_meshes(street))
        usher = Usher(spec, zones, street, ground, tracer, rng, eased)
        complete = all(usher.place(party, actors) for party in parties)
        placed = usher.placed
        if complete:
            listed = [placed[index] for index in range(len(actors))]
            scene = Scene(street, tuple(placement for placement, _ in listed))
            return Stage(scene, World(tracer.street, tuple(person for _, person in listed)), tracer)
        refusals += usher.refusals
        most = max(most, len(placed))
        if refusals.total() > _TRIES_A_FRAME * patience:
            break
    raise InputError(_cannot_fit(spec, frame, most, refusals))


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
        "band": "They cannot all be as visible as the `visibility` quota asks. A low band needs cover: raise "
        "`street.parked` or the fewest `pedestrians`, or lower its share. A high band needs room.",
        "no_ground": f"Too little free ground is in view. Widen {distance}, add `zones`, or turn the sensor.",
    }[refusals.most_common(1)[0][0]]
    if len(zones := [name for name, share in scenario.zones.items() if share]) == 1 and zones[0] in _ZONE_RULES:
        advice += f" Everyone is in the zone {zones[0]}, which {_ZONE_RULES[zones[0]]}."
    if quotas := [name for name in ("distance", "group") if any(getattr(role, name) for role in frame.roles)]:
        advice += f" Or ease the quota on {' or '.join(f'`{name}`' for name in quotas)}."
    if most and "`pedestrians`" not in advice:
        advice += " Fewer `pedestrians` may fit as well."
    return (
        f"{scenario.origin}: scenario {scenario.name} cannot fit its people: "
        f"at most {most} of {len(frame.people)} could be labelled in frame {frame.index} of {frame.split}\n   {advice}"
    )
