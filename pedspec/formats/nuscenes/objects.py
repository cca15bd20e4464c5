"""A frame's labels as nuScenes' objects."""

from collections.abc import Iterator
from dataclasses import dataclass

from pedspec.errors import InputError
from pedspec.formats.nuscenes.vocabulary import WORDS
from pedspec.model.frame import Frame
from pedspec.model.labels import Box3D, Label

_SITTING = ("human.pedestrian.adult", "pedestrian.sitting_lying_down")
_GROWN_UP_YEARS = 18
_VISIBLE_BY_OCCLUSION: dict[int | None, float] = {0: 1.0, 1: 0.7, 2: 0.3}


@dataclass(frozen=True)
class Object:
    category: str
    attribute: str | None
    box: Box3D
    visibility: float | None
    identity: str = ""
    track: int | None = None


def objects(frame: Frame) -> Iterator[Object]:
    for person in frame.labels.people:
        if person.box3d is None:
            raise InputError(
                f"nuscenes holds only 3D boxes, and a pedestrian in {frame.source} {frame.name or frame.id} has none. "
                "Leave nuscenes out of `exports`."
            )
        yield _pedestrian(person, person.box3d)
    for vehicle in frame.labels.vehicles or ():
        attribute = "vehicle.moving" if vehicle.moving else "vehicle.parked"
        visibility = max((seen.visibility or 0 for seen in vehicle.sightings.values()), default=None)
        yield Object(WORDS["vehicles"][vehicle.category], attribute, vehicle.box3d, visibility, track=vehicle.track)
    # nuScenes has no ignore regions. It has these two as objects of their own.
    for region in frame.labels.ignored:
        if region.box3d and region.kind in ("rider", "sitting"):
            cycle = "vehicle.motorcycle" if "motor" in region.name.lower() else "vehicle.bicycle"
            names = (cycle, "cycle.with_rider") if region.kind == "rider" else _SITTING
            visibility = _VISIBLE_BY_OCCLUSION.get(region.occlusion)
            yield Object(*names, region.box3d, visibility)


def _pedestrian(person: Label, box: Box3D) -> Object:
    identity = person.identity
    shares = (_VISIBLE_BY_OCCLUSION.get(seen.occlusion, seen.visibility) for seen in person.sightings.values())
    return Object(
        category=f"human.pedestrian.{'child' if identity and identity.age_years < _GROWN_UP_YEARS else 'adult'}",
        attribute=person.activity
        and f"pedestrian.{'moving' if person.activity in ('walking', 'running') else 'standing'}",
        box=box,
        visibility=max((share for share in shares if share is not None), default=None),
        identity=identity.id if identity else "",
        track=person.track,
    )
