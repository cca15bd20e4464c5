"""One label for a rider and their bike, from a source that boxes the two apart and does not link them."""

from collections.abc import Sequence

from pedspec.model.classes import RIDES
from pedspec.model.labels import Box2D, IgnoreRegion, Label, Part, Sighting

_LEAST_OVERLAP = 0.1  # of the smaller box
_RIDER_OF = {bike: rider for rider, bike in RIDES.items()}


def join_riders(
    riders: Sequence[IgnoreRegion], objects: Sequence[Label], camera: str
) -> tuple[list[Label], list[IgnoreRegion]]:
    """The objects, with riders in place of their bikes, and the riders who have no bike. Best fits are joined first."""
    fits = [
        (fit, person, bike)
        for person, rider in enumerate(riders)
        for bike, one in enumerate(objects)
        if rider.box and one.category in _RIDER_OF and (fit := _fit(rider.box, one.sightings[camera].box))
    ]
    joined, left = list(objects), dict(enumerate(riders))
    for _, person, bike in sorted(fits, reverse=True):
        if person in left and joined[bike] is objects[bike]:
            joined[bike] = _joined(left.pop(person), objects[bike], camera)
    return joined, list(left.values())


def _fit(rider: Box2D, bike: Box2D) -> float:
    """Intersection over union, or 0 unless the rider overlaps the bike and is higher in the picture."""
    width, height = (max(min(rider[at + 2], bike[at + 2]) - max(rider[at], bike[at]), 0) for at in (0, 1))
    areas = [(right - left) * (bottom - top) for left, top, right, bottom in (rider, bike)]
    if width * height <= _LEAST_OVERLAP * min(areas) or rider[1] + rider[3] > bike[1] + bike[3]:
        return 0
    return width * height / (sum(areas) - width * height)


def _joined(rider: IgnoreRegion, bike: Label, camera: str) -> Label:
    assert rider.box
    (left, top, right, bottom), other = rider.box, bike.sightings[camera]
    box = min(left, other.box[0]), min(top, other.box[1]), max(right, other.box[2]), max(bottom, other.box[3])
    body = Sighting(rider.box, truncation=rider.truncation, occlusion=rider.occlusion, truncated=other.truncated)
    whole = Sighting(box, truncation=rider.truncation, occlusion=rider.occlusion, truncated=other.truncated)
    parts = Part(rider.box3d, {camera: body}), Part(bike.box3d, bike.sightings)
    return Label(_RIDER_OF[bike.category], bike.box3d, {camera: whole}, body=parts[0], ride=parts[1])
