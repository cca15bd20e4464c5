"""The boxes in an exported label file, read just far enough to say which of them someone has edited."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

from pedspec.backend.paths import user_text
from pedspec.dataset.diff.boxes import Box, changed_boxes
from pedspec.dataset.diff.model import BoxChange
from pedspec.model.spec import Camera, Rig

Found = Iterator[tuple[str, Box]]  # with the frame's id
_KITTI_FIELDS = {
    "truncated": slice(1, 2),
    "occluded": slice(2, 3),
    "alpha": slice(3, 4),
    "size": slice(8, 11),
    "location": slice(11, 14),
    "rotation_y": slice(14, 15),
}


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


def _place(*edges: float) -> tuple[float, ...]:
    left, top, right, bottom = (round(float(edge), 3) for edge in edges)
    return left, top, right, bottom


def _coco(stem: str, text: str, rig: None) -> Found:
    document = json.loads(text or '{"images": [], "annotations": []}')
    images = {image["id"]: image for image in document["images"]}
    for label in document["annotations"]:
        if image := images.get(label.pop("image_id")):
            x, y, width, height = label.pop("bbox")
            label.pop("id", None)
            fields = label.pop("attributes", {}) | label
            person = str(fields.get("identity") or fields.get("class", "pedestrian"))
            yield image["frame"], Box(image["camera"], person, _place(x, y, x + width, y + height), fields)


def _bdd100k(stem: str, text: str, rig: None) -> Found:
    for image in json.loads(text or "[]"):
        frame_id = PurePosixPath(image["name"]).stem.partition("_")[0]
        for label in image["labels"] or ():
            box = label["box2d"]
            place = _place(box["x1"], box["y1"], box["x2"] + 1, box["y2"] + 1)
            yield frame_id, Box(image["camera"], str(label["category"]), place, label.get("attributes"))


def _rows(text: str) -> Iterator[list[str]]:
    return filter(None, map(str.split, text.splitlines()))


def _camera(stem: str, rig: Rig) -> Camera:
    name = stem.partition("_")[2]
    return next((camera for camera in rig.cameras if camera.name == name), rig.cameras[0])


def _yolo(stem: str, text: str, rig: Rig) -> Found:
    camera = _camera(stem, rig)
    for kind, *numbers in _rows(text):
        x, y, width, height = (float(n) * size for n, size in zip(numbers[:4], camera.size_px * 2, strict=True))
        place = _place(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        yield stem.partition("_")[0], Box(camera.name, "pedestrian" if kind == "0" else f"class {kind}", place)


def _kitti(stem: str, text: str, rig: Rig) -> Found:
    for row in _rows(text):
        fields = {name: [float(value) for value in row[part]] for name, part in _KITTI_FIELDS.items()}
        place = _place(*(float(edge) + 0.5 for edge in row[4:8]))
        yield stem, Box(rig.primary.name, row[0], place, fields)
