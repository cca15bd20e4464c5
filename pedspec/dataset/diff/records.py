"""The part of a frame's own record that a comparison reads. Masks, keypoints and the rig are skipped unparsed."""

import msgspec
from msgspec import Struct

from pedspec.dataset.diff.boxes import Box, changed_boxes
from pedspec.dataset.diff.model import SOLID, BoxChange
from pedspec.formats.native import decode_record

Place = tuple[float, ...]


class _Identity(Struct, gc=False):
    id: str
    age: str


class _Solid(Struct, gc=False):
    center_m: tuple[float, float, float]
    size_m: tuple[float, float, float]
    yaw_rad: float

    def place(self) -> Place:
        return (*self.center_m, *self.size_m, self.yaw_rad)


class _Sighting(Struct, gc=False):
    box: tuple[float, float, float, float]
    visibility: float | None = None
    ignore: bool = False


class Object(Struct, gc=False):
    category: str
    box3d: _Solid | None
    sightings: dict[str, _Sighting]
    distance_m: float | None
    identity: _Identity | None = None

    def places(self) -> dict[str, Place]:
        places: dict[str, Place] = {camera: seen.box for camera, seen in self.sightings.items()}
        if self.box3d:
            places[SOLID] = self.box3d.place()
        return places


class _Region(Struct, gc=False):
    name: str
    camera: str | None = None
    box: tuple[float, float, float, float] | None = None


class Labels(Struct, gc=False):
    objects: list[Object]
    ignored: list[_Region] = []


class _Record(Struct, gc=False):
    labels: Labels


class _Whole(Struct, gc=False):
    labels: msgspec.Raw


_RECORD, _WHOLE = msgspec.json.Decoder(_Record), msgspec.json.Decoder(_Whole)
NOBODY = Labels([])


def read_labels(record: bytes | None) -> Labels:
    """A record that is missing or no longer makes sense has nobody in it."""
    try:
        return decode_record(_RECORD, record or b"").labels
    except (msgspec.DecodeError, UnicodeDecodeError):
        return NOBODY


def same_labels(before: bytes | None, after: bytes | None, edited: bool) -> bool:
    """In every value, masks too. An editor may have laid the same values out in another way."""
    try:
        old, new = (_WHOLE.decode(record or b"").labels for record in (before, after))
        return old == new or (edited and msgspec.json.decode(old) == msgspec.json.decode(new))
    except (msgspec.DecodeError, UnicodeDecodeError):
        return before == after


def moved_boxes(before: Labels, after: Labels) -> list[BoxChange]:
    """A synthetic person's boxes are paired by identity."""
    changes = []
    old, new = ({p.identity.id: p.places() for p in labels.objects if p.identity} for labels in (before, after))
    for person in old | new:
        was, now = old.get(person, {}), new.get(person, {})
        for sensor in was | now:
            a, b = was.get(sensor), now.get(sensor)
            if a != b:
                changes.append(BoxChange(sensor, person, "moved" if a and b else "removed" if a else "added", a, b))
    unnamed = _unnamed(before), _unnamed(after)
    for sensor in dict.fromkeys(box.sensor for side in unnamed for box in side):
        changes += changed_boxes(*([box for box in side if box.sensor == sensor] for side in unnamed))
    return changes


def _unnamed(labels: Labels) -> list[Box]:
    unnamed = (one for one in labels.objects if not one.identity)
    return [
        *(Box(sensor, one.category, place) for one in unnamed for sensor, place in one.places().items()),
        *(Box(region.camera, region.name, region.box) for region in labels.ignored if region.camera and region.box),
    ]
