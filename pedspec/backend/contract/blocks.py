"""A dataset in which people are blue blocks: made in milliseconds, and easy for a tiny detector to learn."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from pedspec.backend.codecs import encode_image
from pedspec.dataset.lock import Provenance
from pedspec.dataset.write.output import open_output
from pedspec.model.arrays import Floats
from pedspec.model.digest import digest
from pedspec.model.frame import Blob, Frame
from pedspec.model.geometry import project, yaw_rotation
from pedspec.model.labels import Box3D, FrameLabels, Label, Sighting
from pedspec.model.spec import BackendChoice, Camera, LabelRules, Lidar, Mount, Rig, Spec, Split
from pedspec.streams import stream

_CAMERA = Camera("front", Mount((0.3, 0.1, 1.2)), (128, 64), (200.0, 200.0), (63.5, 27.5))
_LIDAR = Lidar("top", Mount((-0.5, 0.0, 1.8)), (-10.0, 0.0), 360, (1.0, 80.0), 0.0, 0.0)
_RIG = Rig((_CAMERA,), (_LIDAR,))
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_POINTS = 60  # on each person


def write_blocks(path: Path, frames: Mapping[str, int], exports: Sequence[str]) -> Path:
    """`frames` is by split. Ids start at 000000 in the first, and at 100000 in the second."""
    none, splits = BackendChoice("none", {}), tuple(Split(name, 0, {}, ()) for name in frames)
    spec = Spec("blocks", 0, splits, 0, none, _RIG, none, "png", LabelRules(), tuple(exports), {"pedspec": 1})
    made = (_frame(100_000 * run + index, name) for run, name in enumerate(frames) for index in range(frames[name]))
    with open_output(path) as output:
        output.write(spec, Provenance(), made, digest(frames, exports))
    return path


def _frame(number: int, split: str) -> Frame:
    rng, picture = stream("contract", number), np.full((*_CAMERA.size_px[::-1], 3), 90, np.uint8)
    people, points = [], []
    for y_m, height_m, yaw_rad in ((-1.3, 1.1, 0.7), (0.9, 1.75, -2.2)):
        box = Box3D((float(rng.uniform(9, 13)), y_m, height_m / 2), (0.8, 0.45, height_m), yaw_rad)
        pixels, _ = project(_CAMERA, _placed(_CORNERS, box))
        left, top, right, bottom = np.rint([*pixels.min(axis=0), *pixels.max(axis=0)]).astype(int).tolist()
        picture[top:bottom, left:right] = (30, 60, 200)
        offsets = rng.uniform(-1, 1, (_POINTS, 3))
        points.append(_placed(0.49 * offsets / np.abs(offsets).max(axis=1, keepdims=True), box))
        seen = {_CAMERA.name: Sighting((left, top, right, bottom))}
        people.append(Label("pedestrian", box, seen, {_LIDAR.name: _POINTS}, box.center_m[0], height_m=height_m))
    returns = np.pad(np.vstack(points) - _LIDAR.mount.position_m, ((0, 0), (0, 1)), constant_values=0.5)
    images = {_CAMERA.name: Blob(f"image-{number}", ".png", lambda: encode_image(picture, ".png"))}
    scans = {_LIDAR.name: Blob(f"scan-{number}", ".bin", returns.astype("<f4").tobytes)}
    return Frame(number, split, "blocks", "", {}, _RIG, images, scans, FrameLabels(tuple(people)))


def _placed(offsets: Floats, box: Box3D) -> Floats:
    """(N, 3) shares of a box's sides, from its middle, in the vehicle's frame."""
    return (offsets * box.size_m) @ yaw_rotation(box.yaw_rad).T + box.center_m
