"""Which boxes of an exported label file someone has edited. Each format's own reader parses them."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import mul
from pathlib import PurePosixPath
from typing import Any

from pedspec.backend.paths import user_text
from pedspec.dataset.diff.boxes import Box, changed_boxes
from pedspec.dataset.diff.model import BoxChange
from pedspec.formats.bdd100k.reader import parse_label
from pedspec.formats.coco.items import Annotation, typed
from pedspec.formats.coco.reader import annotation_box
from pedspec.formats.kitti.reader import parse_object
from pedspec.formats.yolo.rows import read_row
from pedspec.model.spec import Rig

Found = Iterator[tuple[str, Box]]  # with the frame's id
_COCO_PLACE = ("id", "image_id", "bbox", "attributes")  # an annotation's other keys are compared as they are


def holds_boxes(path: str) -> bool:
    return _reader(path) is not None


def edited_boxes(path: str, written: bytes, present: bytes, rig: Rig | None) -> dict[str, list[BoxChange]]:
    """By frame id. Nothing, if the file no longer makes sense. `rig` is that of the frame whose own file it is."""
    read = _reader(path)
    assert read, "asked only of files that hold boxes"
    boxes: dict[str, tuple[list[Box], list[Box]]] = defaultdict(lambda: ([], []))
    try:
        for side, data in enumerate((written, present)):
            for frame_id, box in read(PurePosixPath(path).stem, user_text(data), rig):
                boxes[frame_id][side].append(box)
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
    return {frame_id: found for frame_id, sides in boxes.items() if (found := changed_boxes(*sides))}


def _reader(path: str) -> Callable[[str, str, Any], Found] | None:
    readers: dict[str, Callable[[str, str, Any], Found]] = {
        r"coco/[^/]+\.json": _coco,
        r"yolo/.*labels/.+\.txt": _yolo,
        r"kitti/\w+/label_2/.+": _kitti,
        r"bdd100k/labels/.+\.json": _bdd100k,
    }
    return next((reader for pattern, reader in readers.items() if re.fullmatch(pattern, path)), None)


def _place(edges: Iterable[float]) -> tuple[float, ...]:
    return tuple(round(edge, 3) for edge in edges)


def _coco(stem: str, text: str, rig: None) -> Found:
    document = json.loads(text or '{"images": [], "annotations": []}')
    images = {image["id"]: image for image in document["images"]}
    for item in document["annotations"]:
        if image := images.get((annotation := typed(item, Annotation)).image_id):
            fields = (annotation.attributes or {}) | {key: item[key] for key in item if key not in _COCO_PLACE}
            name = str(fields.get("identity") or fields.get("class", "pedestrian"))
            yield image["frame"], Box(image["camera"], name, _place(annotation_box(annotation)), fields)


def _bdd100k(stem: str, text: str, rig: None) -> Found:
    for image in json.loads(text or "[]"):
        for name, seen, attributes in map(parse_label, image["labels"] or ()):
            frame_id = PurePosixPath(image["name"]).stem.partition("_")[0]
            yield frame_id, Box(image["camera"], name, _place(seen.box), attributes)


def _rows(text: str) -> Iterator[list[str]]:
    return filter(None, map(str.split, text.splitlines()))


def _yolo(stem: str, text: str, rig: Rig) -> Found:
    frame_id, _, name = stem.partition("_")
    camera = next((camera for camera in rig.cameras if camera.name == name), rig.cameras[0])
    for kind, *numbers in _rows(text):
        shares = next(iter(read_row(numbers, "detect").boxes.values()))
        place = _place(map(mul, shares, camera.size_px * 2))
        yield frame_id, Box(camera.name, "pedestrian" if kind == "0" else f"class {kind}", place)


def _kitti(stem: str, text: str, rig: Rig) -> Found:
    for kind, *numbers in _rows(text):
        seen, solid = parse_object(list(map(float, numbers[:14])))
        fields: dict[str, Any] = {"truncated": seen.truncation, "occluded": seen.occlusion, "alpha": seen.alpha_rad}
        if solid:
            fields |= {"size": solid.size_m, "location": solid.center_m, "rotation_y": solid.yaw_rad}
        yield stem, Box(rig.primary.name, kind, _place(seen.box), fields)
