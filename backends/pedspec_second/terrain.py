"""The ground's height under a scan, so that a detector can work in heights above it."""

import numpy as np
from scipy import ndimage

from pedspec.model.arrays import Floats
from pedspec_second.clouds import Cloud

_CELL_M = 1.0
_WINDOW = 5  # cells: wider than a car, and than the gap between two rings at 30 m
_REACH_M = 150.0  # a stray point beyond this joins the map's edge


class Terrain:
    """Near each place, the second lowest cell: the lowest may hold a reflection from under the road."""

    def __init__(self, points: Floats) -> None:
        places = points[:, :2].clip(-_REACH_M, _REACH_M)
        self._corner_m = places.min(axis=0, initial=0)
        cells = ((places - self._corner_m) / _CELL_M).astype(int)
        lowest_m = np.full(cells.max(axis=0, initial=0) + 1, np.inf, np.float32)
        np.minimum.at(lowest_m.ravel(), np.ravel_multi_index(tuple(cells.T), lowest_m.shape), points[:, 2])
        ground_m = ndimage.rank_filter(lowest_m, 1, _WINDOW, mode="constant", cval=np.inf)
        nearest = ndimage.distance_transform_edt(np.isinf(ground_m), return_distances=False, return_indices=True)
        self._heights_m = ndimage.uniform_filter(np.nan_to_num(ground_m[tuple(nearest)], posinf=0), 3)

    def under(self, rows: Floats) -> Floats:
        """(N,) for rows that start with x and y."""
        cells = (rows[:, :2] - self._corner_m) / _CELL_M - 0.5
        return ndimage.map_coordinates(self._heights_m, cells.T, order=1, mode="nearest")

    def lowered(self, rows: Floats) -> Floats:
        """Points or boxes, with z above the ground."""
        rows = rows.copy()
        rows[:, 2] -= self.under(rows)
        return rows


def flattened(cloud: Cloud) -> Cloud:
    terrain = Terrain(cloud.points)
    return Cloud(*map(terrain.lowered, (cloud.points, cloud.boxes, cloud.unsure)))
