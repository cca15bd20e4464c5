"""The ground's height at any point."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pedspec.model.arrays import Bools, Floats, Ints

CARRIAGEWAY, PAVEMENT, LAND = range(3)  # kinds of ground. Kerbs, verges and islands count as pavement
_SLACK = 1e-4  # of a triangle's size, so that no point falls between two neighbours
_FEW = 6  # points, which take less time one by one than numpy takes to start. Every footstep asks for a few
_WHEELS = np.array([[0.5, 0.5, -0.5, -0.5], [0.5j, -0.5j, 0.5j, -0.5j], [1, 1, 1, 1]])  # from a `Base`


class Base(NamedTuple):
    """The rectangle that something stands on: a vehicle's wheelbase and track."""

    length_m: float
    width_m: float
    ahead_m: float = 0.0  # of its middle, from the thing's own


class Rest(NamedTuple):
    """ISO 8855's angles, after the yaw: the nose goes down with the pitch, and the left side up with the roll."""

    z_m: Floats
    pitch_rad: Floats
    roll_rad: Floats
    gap_m: Floats  # between each wheel and twisted ground: two are above it, and two below


class _Index(NamedTuple):
    corner_m: tuple[float, float]  # of the grid
    shape: tuple[int, int]  # its cells along x and y
    starts: Ints  # (cells + 1,) into `members`
    members: Ints  # the triangles of each cell in turn
    planes: Floats  # (9, T) the x, y and constant terms of two barycentric coordinates, and of the height
    listed: dict[int, list[list[float]]]  # the planes of each cell that a lone point has fallen in


@dataclass(frozen=True, eq=False)
class Ground:
    """Triangles that are not upright. Where they overlap, the highest is the ground."""

    positions: Floats  # (V, 3)
    triangles: Ints  # (T, 3)
    kinds: Ints  # (T,)
    cell_m: float  # of the grid by which they are found: about the size of one
    surround: Callable[["Ground"], "Ground"] | None = None  # makes, from this ground, what lies around it

    @cached_property
    def beyond(self) -> "Ground | None":
        """What lies where its own triangles do not. It is made only if it is needed."""
        return self.surround(self) if self.surround else None

    def height_m(self, points_m: ArrayLike) -> Floats:
        """(...) for (..., 2) points, or (..., 3). Beyond all ground it is that of the nearest corner."""
        points_m = np.asarray(points_m, float)[..., :2]
        if points_m.size <= 2 * _FEW:
            heights_m = [self._height_at(*point) for point in points_m.reshape(-1, 2).tolist()]
            if -math.inf not in heights_m:
                return np.array(heights_m).reshape(points_m.shape[:-1])
        return self.under(points_m)[0]

    def on_carriageway(self, points_m: ArrayLike) -> Bools:
        return self.under(points_m)[1] == CARRIAGEWAY

    def under(self, points_m: ArrayLike) -> tuple[Floats, Ints]:
        """The height and the kind of the ground at each point."""
        points_m = np.asarray(points_m, float)[..., :2]
        flat = points_m.reshape(-1, 2)
        point, triangle, z_m = self._hits(flat)
        rising = np.argsort(z_m, kind="stable")  # so that the highest is written last
        heights_m, kinds = np.full(len(flat), np.nan), np.full(len(flat), LAND)
        heights_m[point[rising]], kinds[point[rising]] = z_m[rising], self.kinds[triangle[rising]]
        if len(outside := np.flatnonzero(np.isnan(heights_m))) and self.beyond:
            heights_m[outside], kinds[outside] = self.beyond.under(flat[outside])
        elif len(outside):
            plan = self.positions[:, :2]
            nearest = (np.square(plan).sum(axis=1) - 2 * flat[outside] @ plan.T).argmin(axis=1)
            heights_m[outside] = self.positions[nearest, 2]
        return heights_m.reshape(points_m.shape[:-1]), kinds.reshape(points_m.shape[:-1])

    def covers(self, points_m: Floats) -> Bools:
        """(n,) whether its own triangles lie under (n, 2) points, and not what is `beyond` them."""
        return np.bincount(self._hits(points_m)[0], minlength=len(points_m)) > 0

    def rest(self, centers_m: ArrayLike, yaws_rad: ArrayLike, bases_m: ArrayLike) -> Rest:
        """Of things on four wheels. `bases_m` are (..., 3), each a `Base`."""
        bases_m = np.asarray(bases_m, float)
        offsets = (bases_m @ _WHEELS) * np.exp(1j * np.asarray(yaws_rad))[..., None]
        wheels_m = self.height_m(np.asarray(centers_m)[..., None, :2] + offsets[..., None].view(float))
        falls = wheels_m @ [-0.5, -0.5, 0.5, 0.5] / bases_m[..., 0]
        pitch_rad = np.arctan(falls)
        roll_rad = np.arctan(wheels_m @ [0.5, -0.5, 0.5, -0.5] / bases_m[..., 1] * np.cos(pitch_rad))
        z_m = wheels_m @ [0.25, 0.25, 0.25, 0.25] + bases_m[..., 2] * falls
        return Rest(z_m, pitch_rad, roll_rad, np.abs(wheels_m @ [0.25, -0.25, -0.25, 0.25]))

    def _height_at(self, x: float, y: float) -> float:
        """The highest of `_hits` for one point, to the last bit; minus infinity where it has none."""
        index, highest_m = self._index, -math.inf
        (left_m, low_m), (columns, rows) = index.corner_m, index.shape
        column, row = (x - left_m) / self.cell_m, (y - low_m) / self.cell_m
        if 0 <= column < columns and 0 <= row < rows:
            if (cell := int(column) * rows + int(row)) not in index.listed:
                members = index.members[index.starts[cell] : index.starts[cell + 1]]
                index.listed[cell] = index.planes.take(members, axis=1).T.tolist()
            for a, b, c, d, e, f, along_x, along_y, z_m in index.listed[cell]:
                if -_SLACK <= (first := a * x + b * y + c) <= 1 + _SLACK:
                    second = d * x + e * y + f
                    if second >= -_SLACK and first + second <= 1 + _SLACK:
                        highest_m = max(highest_m, along_x * x + along_y * y + z_m)
        return highest_m

    def _hits(self, points_m: Floats) -> tuple[Ints, Ints, Floats]:
        """Each pair of a point and a triangle that it is over, and the triangle's height there."""
        index = self._index
        column, row = (
            np.minimum(np.maximum((along_m - low_m) / self.cell_m, 0), count - 1).astype(int)
            for along_m, low_m, count in zip(points_m.T, index.corner_m, index.shape, strict=True)
        )
        cells = column * index.shape[1] + row
        point, nth = _each(index.starts[cells + 1] - index.starts[cells])
        triangle = index.members[index.starts[cells][point] + nth]
        x, y = points_m[:, 0][point], points_m[:, 1][point]
        a, b, c = index.planes[:3].take(triangle, axis=1)
        kept = (((first := a * x + b * y + c) >= -_SLACK) & (first <= 1 + _SLACK)).nonzero()[0]
        point, triangle, x, y, first = point[kept], triangle[kept], x[kept], y[kept], first[kept]
        a, b, c, *height = index.planes[3:].take(triangle, axis=1)
        kept = np.flatnonzero(((second := a * x + b * y + c) >= -_SLACK) & (first + second <= 1 + _SLACK))
        return point[kept], triangle[kept], (height[0] * x + height[1] * y + height[2])[kept]

    @cached_property
    def _index(self) -> _Index:
        """Each triangle is listed in the cells of a grid that its box touches."""
        (x0, x1, x2), (y0, y1, y2), (z0, z1, z2) = xs, ys, _ = self.positions.T[:, self.triangles.T]
        twice_area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
        solid = np.abs(twice_area) > 1e-6
        scale = 1 / np.where(solid, twice_area, 1)
        first = np.array([y2 - y0, x0 - x2, x2 * y0 - x0 * y2]) * scale
        second = np.array([y0 - y1, x1 - x0, x0 * y1 - x1 * y0]) * scale
        height = (z1 - z0) * first + (z2 - z0) * second
        height[2] += z0

        low_m, high_m = np.array([xs.min(axis=0), ys.min(axis=0)]), np.array([xs.max(axis=0), ys.max(axis=0)])
        corner_m = low_m.min(axis=1, keepdims=True)
        low, high = (((ends_m - corner_m) / self.cell_m).astype(int) for ends_m in (low_m, high_m))
        shape, spans = high.max(axis=1) + 1, high - low + 1
        triangle, nth = _each(spans[0] * spans[1] * solid)
        columns, rows = np.divmod(nth, spans[1][triangle])
        cells = (low[0][triangle] + columns) * shape[1] + low[1][triangle] + rows
        starts = np.concatenate([[0], np.bincount(cells, minlength=shape.prod()).cumsum()])
        members = triangle[np.argsort(cells.astype(np.min_scalar_type(shape.prod())), kind="stable")]
        planes = np.vstack([first, second, height])
        return _Index(tuple(corner_m[:, 0].tolist()), tuple(shape.tolist()), starts, members, planes, {})


def _each(counts: Ints) -> tuple[Ints, Ints]:
    """For owners of so many things each: the owner of every thing, and its place among that owner's."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
