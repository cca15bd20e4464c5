"""OpenPCDet's augmentations: ground-truth sampling, then a mirror, a turn and a change of scale."""

from collections.abc import Iterable
from typing import IO

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.geometry import yaw_rotation
from pedspec.model.overlap import bev_iou_matrix
from pedspec_second.clouds import Cloud, inside

_FEWEST_POINTS = 5  # of a person worth pasting
_GROUND_PATCH_M = 3.0  # the side of the square whose low points give the ground's height
_KERB_M = 0.3  # whatever rises higher is an obstacle


class GroundTruthDatabase:
    """The training frames' people, each with their points. The points stay in `file`, and out of memory."""

    def __init__(self, clouds: Iterable[Cloud], file: IO[bytes]) -> None:
        boxes: list[Floats] = [np.empty((0, 7))]
        counts = [0]
        for cloud in clouds:
            boxes.append(cloud.boxes)
            for held in inside(cloud.boxes, cloud.points):
                file.write(cloud.points[held].tobytes())
                counts.append(int(held.sum()))
        file.flush()
        self.boxes = np.concatenate(boxes)  # (P, 7)
        self._starts = np.cumsum(counts)
        self._usable = np.flatnonzero(np.array(counts[1:]) >= _FEWEST_POINTS)
        self._points = np.memmap(file, np.float32, "r").reshape(-1, 4) if sum(counts) else np.empty((0, 4), np.float32)

    def top_up(self, cloud: Cloud, people: int, rng: np.random.Generator) -> Cloud:
        """Paste in others where they stood in their own frames, unless the place is taken."""
        wanted = min(people - len(cloud.boxes), len(self._usable))
        if wanted <= 0:
            return cloud
        drawn = rng.choice(self._usable, wanted, replace=False)
        boxes = self.boxes[drawn]
        ground_m = _ground_under(boxes, cloud.points)
        lifts_m = ground_m - (boxes[:, 2] - boxes[:, 5] / 2)
        boxes[:, 2] += lifts_m

        meets = bev_iou_matrix(boxes, np.concatenate([boxes, cloud.boxes])) > 0
        np.fill_diagonal(meets, False)
        # Vehicles and walls have no boxes to keep out of, so their points stand in.
        covered = inside(boxes, cloud.points)
        blocked = covered & (cloud.points[:, 2] > (ground_m[:, None] + _KERB_M).astype(np.float32))
        doubted = inside(boxes, cloud.unsure, any_height=True)
        free = ~(meets.any(axis=1) | blocked.any(axis=1) | doubted.any(axis=1))

        pasted = [
            self._points[self._starts[person] : self._starts[person + 1]] + np.array([0, 0, lift_m, 0], np.float32)
            for person, lift_m in zip(drawn[free], lifts_m[free], strict=True)
        ]
        points = np.concatenate([cloud.points[~covered[free].any(axis=0)], *pasted])
        return Cloud(points, np.concatenate([cloud.boxes, boxes[free]]), cloud.unsure)


def _ground_under(boxes: Floats, points: Floats) -> Floats:
    """(M,) from the points around each box, or else the box's own bottom."""
    patches = boxes.copy()
    patches[:, 2] -= boxes[:, 5] / 2
    patches[:, 3:6] = _GROUND_PATCH_M, _GROUND_PATCH_M, 1.0
    ground_m = patches[:, 2].copy()
    for index, near in enumerate(inside(patches, points)):
        if (heights := np.sort(points[near, 2])).size >= _FEWEST_POINTS:
            ground_m[index] = heights[len(heights) // 4]
    return ground_m


def transformed(cloud: Cloud, rng: np.random.Generator) -> Cloud:
    """Mirror half of all frames, turn by up to 45 degrees, and scale by up to 5%."""
    mirror, turn_rad, scale = rng.choice([1, -1]), rng.uniform(-np.pi / 4, np.pi / 4), rng.uniform(0.95, 1.05)
    change = np.eye(4, dtype=np.float32)  # of rows of x, y, z and intensity
    change[:3, :3] = (scale * yaw_rotation(turn_rad) * [1, mirror, 1]).T
    centres, sizes, yaws = np.split(cloud.boxes, [3, 6], axis=1)
    boxes = np.hstack([centres @ change[:3, :3], sizes * scale, mirror * yaws + turn_rad])
    return Cloud(cloud.points @ change, boxes, cloud.unsure @ change[:3, :3])
