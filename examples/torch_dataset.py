"""A torch `Dataset` over a compiled dataset: python examples/torch_dataset.py DIR [SPLIT]

It holds eight bytes a frame, in one array, so a million frames cost a loader's workers next to nothing to share.
"""

import sys
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

import pedspec
from pedspec.dataset.manifest import MANIFEST, Entry
from pedspec.dataset.read import read_frame
from pedspec.dataset.tree import Tree
from pedspec.formats.codecs import decode_image, decode_scan
from pedspec.formats.frame import Frame
from pedspec.sensors.geometry import transform, vehicle_from_sensor

Sample = dict[str, Any]


class _Line(msgspec.Struct):
    split: str


class Pedestrians(Dataset[Sample]):
    """The first camera and the first LiDAR of each frame in a split. A frame without one lacks its keys.

    id         the frame's
    image      (3, H, W) uint8, RGB
    boxes      (N, 4) left, top, right, bottom, in pixels
    ignored    (M, 4) boxes in which a detection is neither right nor wrong
    points     (P, 4) x forward, y left, z up from the road, in metres; and intensity
    boxes3d    (K, 7) the middle's x, y, z; length, width, height; yaw. In the same frame as the points
    returns    (K,) how many points lie on each, which is 0 for someone whom only the camera sees
    """

    def __init__(self, root: str | Path, split: str) -> None:
        dataset = pedspec.open_dataset(root)
        dataset.frames(split)  # refuses a split that the dataset lacks
        self._root = dataset.root.absolute()
        self._starts, start = array("q"), 0  # of the split's lines in the manifest
        decoder = msgspec.json.Decoder(_Line)
        with (self._root / MANIFEST).open("rb") as lines:
            for line in lines:
                if decoder.decode(line).split == split:
                    self._starts.append(start)
                start += len(line)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: int) -> Sample:
        # No file stays open, since forked workers would share its position.
        with (self._root / MANIFEST).open("rb") as lines:
            lines.seek(self._starts[index])
            frame = read_frame(Tree(self._root), msgspec.json.decode(lines.readline(), type=Entry))
        return {"id": frame.id, **(_picture(frame) if frame.images else {}), **(_scan(frame) if frame.scans else {})}


def _picture(frame: Frame) -> Sample:
    camera = frame.rig.cameras[0].name
    seen = [person.sightings[camera] for person in frame.labels.people if camera in person.sightings]
    regions = [region.box for region in frame.labels.ignored if region.camera == camera and region.box]
    return {
        "image": torch.from_numpy(decode_image(frame.images[camera])).permute(2, 0, 1),
        "boxes": _rows([each.box for each in seen if not each.ignore], 4),
        "ignored": _rows([each.box for each in seen if each.ignore] + regions, 4),
    }


def _scan(frame: Frame) -> Sample:
    lidar = frame.rig.lidars[0]
    points = np.array(decode_scan(frame.scans[lidar.name]))
    points[:, :3] = transform(vehicle_from_sensor(lidar.mount), points[:, :3])
    people = [(person.box3d, person.lidar_points.get(lidar.name, 0)) for person in frame.labels.people if person.box3d]
    return {
        "points": torch.from_numpy(points),
        "boxes3d": _rows([(*box.center_m, *box.size_m, box.yaw_rad) for box, _ in people], 7),
        "returns": torch.tensor([count for _, count in people], dtype=torch.int64),
    }


def _rows(values: Sequence[Sequence[float]], width: int) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32).reshape(-1, width)


if __name__ == "__main__":
    frames = Pedestrians(sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else "train")
    # Frames differ in their numbers of people and points, so a batch is a list.
    for batch in DataLoader(frames, batch_size=4, shuffle=True, num_workers=2, collate_fn=list):
        for sample in batch:
            print(sample.pop("id"), {key: tuple(tensor.shape) for key, tensor in sample.items()})
