"""COCO: a JSON file a split, with boxes, masks, keypoints and every attribute."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pedspec.formats import keypoints, native
from pedspec.formats.frame import Frame
from pedspec.formats.writer import FrameFile, IndexFile, Spool
from pedspec.sensors.labels import Box2D, PersonLabel
from pedspec.spec.model import Camera

CATEGORY = {
    "id": 1,
    "name": "pedestrian",
    "supercategory": "person",
    "keypoints": keypoints.NAMES,
    "skeleton": keypoints.SKELETON,
}
# The first camera's image has the frame's number as its id, as in the file names of the other formats.
IDS_A_CAMERA = 10**9


class CocoWriter:
    def __init__(self, name: str, scratch: Path) -> None:
        self._name = name
        self._images: dict[str, Spool] = defaultdict(lambda: Spool(scratch, b",\n"))
        self._annotations: dict[str, Spool] = defaultdict(lambda: Spool(scratch, b",\n"))

    def add(self, frame: Frame) -> Iterable[FrameFile]:
        for index, camera in enumerate(frame.rig.cameras):
            image_id = index * IDS_A_CAMERA + frame.number
            self._images[frame.split].append(_encode({"id": image_id, **_image(frame, camera)}))
            annotations = self._annotations[frame.split]
            for person in frame.labels.people:
                if camera.name in person.sightings:
                    # From 1, because COCOeval takes a match with id 0 for no match.
                    ids = {"id": annotations.count + 1, "image_id": image_id}
                    annotations.append(_encode(ids | _annotation(person, camera)))
        return ()

    def finish(self) -> Iterable[IndexFile]:
        return [(f"coco/{split}.json", self._document(split)) for split in self._images]

    def _document(self, split: str) -> Iterator[bytes]:
        head = {"info": {"description": self._name, "split": split}, "licenses": [], "categories": [CATEGORY]}
        yield _encode(head).removesuffix(b"}") + b',\n"images":[\n'
        yield from self._images[split]
        yield b'\n],\n"annotations":[\n'
        yield from self._annotations[split]
        yield b"\n]}\n"


def _encode(value: object) -> bytes:
    """As ASCII, since pycocotools opens the file in the system's own encoding."""
    return json.dumps(value, separators=(",", ":")).encode()


def _image(frame: Frame, camera: Camera) -> dict[str, Any]:
    return {
        "file_name": native.sensor_path(frame, camera.name, frame.images[camera.name]),
        "width": camera.size_px[0],
        "height": camera.size_px[1],
        "frame": frame.id,
        "camera": camera.name,
        "primary": camera is frame.rig.primary,
        "source": frame.source,
        "scenario": frame.scenario,
        "conditions": dict(sorted(frame.conditions.items())),
    }


def _annotation(person: PersonLabel, camera: Camera) -> dict[str, Any]:
    seen, identity, box3d = person.sightings[camera.name], person.identity, person.box3d
    width, height = camera.size_px
    return {
        "category_id": CATEGORY["id"],
        "bbox": _xywh(seen.box),
        "area": seen.area_px,
        "iscrowd": int(seen.ignore),
        "segmentation": {"size": [height, width], "counts": seen.mask},
        "keypoints": [
            value
            for x, y, state in seen.keypoints
            for value in ((round(x, 2), round(y, 2), state) if state else (0, 0, 0))
        ],
        "num_keypoints": sum(state > 0 for _, _, state in seen.keypoints),
        "attributes": {
            "identity": identity.id,
            "age": identity.age,
            "age_years": round(identity.age_years, 4),
            "sex": identity.sex,
            "skin_tone": identity.skin_tone,
            "beard": identity.beard,
            "activity": person.activity,
            "height_m": round(person.height_m, 4),
            "distance_m": round(person.distance_m, 4),
            "visibility": round(seen.visibility, 4),
            "truncation": round(seen.truncation, 4),
            "lidar_points": sum(person.lidar_points.values()),
            "visible_bbox": _xywh(seen.visible_box),
            "amodal_bbox": _xywh(seen.amodal_box),
            "box3d": {
                "center_m": [round(value, 4) for value in box3d.center_m],
                "size_m": [round(value, 4) for value in box3d.size_m],
                "yaw_rad": round(box3d.yaw_rad, 4),
            },
        },
    }


def _xywh(box: Box2D) -> list[float]:
    # Corners are rounded first, so that a box that ends at the image's edge does not pass it.
    left, top, right, bottom = (round(float(edge), 2) for edge in box)
    return [left, top, round(right - left, 2), round(bottom - top, 2)]
