"""Tensors for a training loop, from a spec or a compiled dataset: python examples/torch_dataset.py SOURCE [SPLIT]"""

import sys
from collections.abc import Sequence
from typing import Any

import torch
from torch.utils.data import DataLoader

from pedspec.model.arrays import Array
from pedspec.model.frame import Frame
from pedspec.model.geometry import transform, vehicle_from_sensor
from pedspec.torch import Dataset

Sample = dict[str, Any]


def tensors(frame: Frame[Array]) -> Sample:
    """The frame's first camera and first LiDAR. A frame without one lacks its keys.

    id         the frame's
    image      (3, H, W) uint8, RGB
    boxes      (N, 4) left, top, right, bottom, in pixels
    ignored    (M, 4) boxes in which a detection is neither right nor wrong
    points     (P, 4) x forward, y left, z up from the road, in metres; and intensity
    boxes3d    (K, 7) the middle's x, y, z; length, width, height; yaw. In the same frame as the points
    returns    (K,) how many points lie on each, which is 0 for someone whom only the camera sees
    """
    return {"id": frame.id, **(_picture(frame) if frame.images else {}), **(_scan(frame) if frame.scans else {})}


def _picture(frame: Frame[Array]) -> Sample:
    camera = frame.rig.cameras[0].name
    seen = [person.sightings[camera] for person in frame.labels.people if camera in person.sightings]
    ignored = frame.labels.only(["pedestrian"]).ignored  # riders too
    regions = [each.box for each in ignored if each.camera == camera and each.box and each.excuses("pedestrian")]
    return {
        "image": torch.from_numpy(frame.images[camera]).permute(2, 0, 1),
        "boxes": _rows([each.box for each in seen if not each.ignore], 4),
        "ignored": _rows([each.box for each in seen if each.ignore] + regions, 4),
    }


def _scan(frame: Frame[Array]) -> Sample:
    lidar = frame.rig.lidars[0]
    points = frame.scans[lidar.name]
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
    frames = Dataset(sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else "train", transform=tensors)
    # Frames differ in their numbers of people and points, so a batch is a list.
    for batch in DataLoader(frames, batch_size=4, shuffle=True, num_workers=2, collate_fn=list):
        for sample in batch:
            print(sample.pop("id"), {key: tuple(tensor.shape) for key, tensor in sample.items()})
