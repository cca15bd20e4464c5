"""Anchors: fitting their sizes, matching them with people, and boxes as offsets from them."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans, vq

from pedspec.model.arrays import Floats, Ints
from pedspec_second.voxels import Grid

Shape = tuple[float, float, float, float]  # the centre's z, the length, the width and the height

HEADINGS_RAD = (0.0, np.pi / 2)
POSITIVE, NEGATIVE, NEITHER = 1, 0, -1
_POSITIVE_IOU, _NEGATIVE_IOU = 0.5, 0.35  # OpenPCDet's for pedestrians
_ALIKE = np.log(1.15)  # heights within this ratio
_BIN_EDGE_RAD = np.pi / 4  # between the two directions: away from the headings that streets make common


def fit_shapes(boxes: Floats, count: int) -> tuple[Shape, ...]:
    """The mean boxes of up to `count` groups by height, shortest first."""
    heights = np.log(boxes[:, 5:6])
    # Starting from the extremes gives a few children among many adults a group of their own.
    shortest, tallest = np.percentile(heights, [1, 99])
    centres, _ = kmeans(heights, np.linspace(shortest, tallest, count)[:, None])
    groups, _ = vq(heights, centres)
    return tuple(tuple(boxes[groups == group, 2:6].mean(axis=0).round(4).tolist()) for group in np.unique(groups))


@dataclass(frozen=True, eq=False)
class Targets:
    roles: Ints  # (anchors,) int8: POSITIVE, NEGATIVE or NEITHER
    boxed: Ints  # (B,) the anchors that should give a person's box
    offsets: Floats  # (B, 7)
    directions: Ints  # (B,) 0 or 1


class Anchors:
    """Numbered by row, then column, then shape, then heading, as the network's outputs are."""

    def __init__(self, grid: Grid, shapes: tuple[Shape, ...]) -> None:
        self.grid = grid
        self.in_cell = np.array([(0, 0, *shape, heading) for shape in shapes for heading in HEADINGS_RAD])  # (A, 7)
        self.layout = (*grid.cells, len(self.in_cell))

    def boxes(self, numbers: Ints) -> Floats:
        """(..., 7)"""
        row, column, kind = np.unravel_index(numbers, self.layout)
        boxes = self.in_cell[kind]
        boxes[..., :2] = self.grid.first_cell_m + np.stack([column, row], axis=-1) * self.grid.cell_m
        return boxes

    def match(self, people: Floats, unsure: Floats) -> Targets:
        """What each anchor should say, given (M, 7) people and (K, 3) places that prove nothing."""
        roles = np.full(np.prod(self.layout), NEGATIVE, np.int8)
        roles[self._around(unsure[self.grid.covers(unsure)], 1)] = NEITHER
        people = people[self.grid.covers(people)]
        if not len(people):
            return Targets(roles, np.empty(0, np.int64), np.empty((0, 7), np.float32), np.empty(0, np.int64))

        reach_m = (people[:, 3:5].max() + self.in_cell[:, 3:5].max()) / 2
        numbers = self._around(people, int(np.ceil(reach_m / self.grid.cell_m.min())))  # (M, cells, A)
        near = self.boxes(numbers)
        overlap = _square_iou(people[:, None, None], near)
        # Seen from above, a child and an adult are much alike. So height decides which shapes answer for a person.
        misfit = np.abs(np.log(people[:, 5, None, None] / self.in_cell[:, 5]))
        overlap *= misfit <= np.maximum(misfit.min(axis=2, keepdims=True), _ALIKE)
        # Among anchors that hold a person whole or lie within them, and where none touches them, the nearest is best.
        apart_m = np.linalg.norm(near[..., :2] - people[:, None, None, :2], axis=-1)
        merit = overlap - 1e-4 * (apart_m + misfit)
        best = merit >= merit.max(axis=(1, 2), keepdims=True) - 1e-9
        roles[numbers[overlap >= _NEGATIVE_IOU]] = NEITHER
        roles[numbers[best | (overlap >= _POSITIVE_IOU)]] = POSITIVE

        # Nothing holds down the score of an anchor between the thresholds, and it may well suppress the positive one.
        # So it learns the box too, which it does not in OpenPCDet.
        chosen = best | (overlap >= _NEGATIVE_IOU)
        strongest = np.argsort(-(overlap + best)[chosen], kind="stable")
        boxed, first = np.unique(numbers[chosen][strongest], return_index=True)
        matched = people[np.nonzero(chosen)[0][strongest][first]]
        directions = ((matched[:, 6] - _BIN_EDGE_RAD) % (2 * np.pi) >= np.pi).astype(np.int64)
        return Targets(roles, boxed, _encode(matched, self.boxes(boxed)).astype(np.float32), directions)

    def decode(self, numbers: Ints, offsets: Floats, directions: Ints) -> Floats:
        """(N, 7) boxes, with yaws from -pi to pi."""
        anchors = self.boxes(numbers)
        yaw = (anchors[:, 6] + offsets[:, 6] - _BIN_EDGE_RAD) % np.pi + _BIN_EDGE_RAD + np.pi * directions
        centres = anchors[:, :3] + offsets[:, :3] * _units(anchors)
        sizes = anchors[:, 3:6] * np.exp(offsets[:, 3:6].clip(-4, 4))
        return np.column_stack([centres, sizes, (yaw + np.pi) % (2 * np.pi) - np.pi])

    def _around(self, points: Floats, reach: int) -> Ints:
        """(N, cells, A) the anchors up to `reach` cells from each point. Off the map, the edge stands in."""
        rows, columns, kinds = self.layout
        steps = np.arange(-reach, reach + 1)
        column, row = self.grid.cell_at(points).T[:, :, None] + steps
        cells = row.clip(0, rows - 1)[:, :, None] * columns + column.clip(0, columns - 1)[:, None]
        return cells.reshape(len(points), len(steps) ** 2, 1) * kinds + np.arange(kinds)


def _units(anchors: Floats) -> Floats:
    diagonal = np.hypot(anchors[:, 3], anchors[:, 4])
    return np.column_stack([diagonal, diagonal, anchors[:, 5]])


def _encode(boxes: Floats, anchors: Floats) -> Floats:
    moves = (boxes[:, :3] - anchors[:, :3]) / _units(anchors)
    return np.column_stack([moves, np.log(boxes[:, 3:6] / anchors[:, 3:6]), boxes[:, 6] - anchors[:, 6]])


def _square_iou(a: Floats, b: Floats) -> Floats:
    """BEV IoU, after turning each box to the nearest axis."""
    half_a, half_b = (
        np.where(np.abs(np.sin(box[..., 6:])) > 0.5**0.5, box[..., [4, 3]], box[..., 3:5]) / 2 for box in (a, b)
    )
    sides = np.minimum(half_a + half_b - np.abs(a[..., :2] - b[..., :2]), 2 * np.minimum(half_a, half_b))
    shared = sides.clip(min=0).prod(axis=-1)
    return shared / (a[..., 3] * a[..., 4] + b[..., 3] * b[..., 4] - shared)
