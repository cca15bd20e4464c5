"""The grid of voxels, and the points that fall in it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from pedspec.errors import InputError
from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.spec import Vec3
from pedspec_second.options import Options

STRIDE = 8  # voxels along the side of a BEV cell
_POINTS_IN_VOXEL = 5  # OpenPCDet's for KITTI
_FEWEST_LAYERS = 24  # the backbone halves the height four times
_MOST_VOXELS = (8192, 8192, 512)  # far beyond any published grid, so a larger one is a slip of units


@dataclass(frozen=True, eq=False)
class Voxels:
    places: Ints  # (V, 3) x, y, z; ordered by y, then x, then z
    features: Floats  # (V, 4) float32, the mean of each voxel's points


@dataclass(frozen=True)
class Grid:
    low_m: Vec3
    voxel_m: Vec3
    size: tuple[int, int, int]  # in voxels: x, y, z
    flat: bool = False  # z is measured from the ground

    @classmethod
    def of(cls, options: Options) -> Self:
        low, high = options.range[:3], options.range[3:]
        x, y, z = (math.ceil((b - a) / step - 1e-6) for a, b, step in zip(low, high, options.voxel, strict=True))
        asked = f"`range` {list(options.range)} with `voxel` {list(options.voxel)}"
        if min(x, y, z) < 1:
            raise InputError(f"{asked} is empty. Give the least x, y and z, and then the greatest.")
        if z < _FEWEST_LAYERS:
            raise InputError(f"{asked} is {z} voxels high, and SECOND needs {_FEWEST_LAYERS}. Make the voxels lower.")
        if any(count > most for count, most in zip((x, y, z), _MOST_VOXELS, strict=True)):
            raise InputError(f"{asked} makes a grid of {(x, y, z)} voxels. The most is {_MOST_VOXELS}.")
        whole = 2 * STRIDE  # the BEV network halves the map once more
        return cls(low, options.voxel, (x + -x % whole, y + -y % whole, z), options.flatten)

    @property
    def cells(self) -> tuple[int, int]:
        """The BEV map's rows (y) and columns (x)."""
        return self.size[1] // STRIDE, self.size[0] // STRIDE

    @property
    def cell_m(self) -> Floats:
        """(2,) x and y"""
        return np.array(self.voxel_m[:2]) * STRIDE

    @property
    def first_cell_m(self) -> Floats:
        """(2,) what the first cell sees is centred on the first voxel, since that is where padded strides begin."""
        return np.array(self.low_m[:2]) + np.array(self.voxel_m[:2]) / 2

    def cell_at(self, points: Floats) -> Ints:
        """(..., 2) the column and row nearest to each point. They may be off the map."""
        return np.rint((points[..., :2] - self.first_cell_m) / self.cell_m).astype(np.int64)

    def covers(self, points: Floats) -> Bools:
        offsets = (points[:, :2] - self.low_m[:2]) / self.voxel_m[:2]
        return ((offsets >= 0) & (offsets < self.size[:2])).all(axis=1)

    def voxelise(self, points: Floats, limit: int, rng: np.random.Generator) -> Voxels:
        """The points are shuffled. A voxel takes the first five that reach it, and the first `limit` voxels stay."""
        points = points.take(rng.permutation(len(points)), axis=0)
        x, y, z = (np.floor((points[:, i] - self.low_m[i]) / self.voxel_m[i]).astype(np.int64) for i in range(3))
        wide, long, high = self.size
        held = np.flatnonzero((x >= 0) & (x < wide) & (y >= 0) & (y < long) & (z >= 0) & (z < high))
        # With its index in the low bits, a plain sort keeps each voxel's points in order.
        keys, order = np.divmod(np.sort(((y * wide + x) * high + z)[held] * len(points) + held), len(points))
        begins = np.diff(keys, prepend=-1) > 0
        starts, owner = np.flatnonzero(begins), np.cumsum(begins) - 1
        taken = np.arange(len(keys)) - starts[owner] < _POINTS_IN_VOXEL
        owner, members = owner[taken], points.take(order[taken], axis=0)
        means = np.stack([np.bincount(owner, column) for column in members.T], axis=1) / np.bincount(owner)[:, None]
        firsts = order[starts]
        if len(firsts) > limit:
            kept = firsts < np.partition(firsts, limit)[limit]
            firsts, means = firsts[kept], means[kept]
        return Voxels(np.stack([x[firsts], y[firsts], z[firsts]], axis=1), means.astype(np.float32))
