"""A surface as a fine grid, from which each level of detail takes the rows and columns that it can afford."""

import heapq
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pedspec.model.arrays import Floats, Ints
from pedspec_anny.cut.part import Finish, Part

Detail = tuple[tuple[int, int], ...]  # for each level, bands down and round; a level that is not listed omits the sheet
_BEND_M = 0.12  # the error that a wholly wrong bone counts as
_CAP_SHADE = 0.25


@dataclass(frozen=True, eq=False)
class Sheet:
    """Rows run downward and columns anticlockwise seen from above; the side that is then outside is the front."""

    finish: Finish
    points: Floats  # (R, C, 3); a closed sheet repeats its first column
    weights: Floats  # (R, C, B)
    detail: Detail
    shade: Floats | float = 1.0  # broadcasts to (R, C)
    caps: tuple[float | None, float | None] = (None, None)  # how far a dark lid sinks into the top and the bottom
    paired: bool = False  # it is the left one of two
    lined: bool = False  # it has a back as well

    @cached_property
    def vs(self) -> Floats:
        """(R,) each row's place down its tile, by length along the surface."""
        steps = np.linalg.norm(np.diff(self.points, axis=0), axis=2).mean(axis=1)
        return np.append(0, np.cumsum(steps)) / steps.sum()

    @cached_property
    def normals(self) -> Floats:
        down, round_ = np.array(np.gradient(self.points, axis=(0, 1)))
        if np.abs(self.points[:, 0] - self.points[:, -1]).max() < 1e-5:
            round_[:, 0] = round_[:, -1] = self.points[:, 1] - self.points[:, -2]
        normals = np.cross(down, round_)
        for pole, beside in ((0, 1), (-1, -2)):
            if self._is_pole(pole):
                normals[pole] = normals[beside].mean(axis=0)
        return normals / (np.linalg.norm(normals, axis=2, keepdims=True) + 1e-20)

    def _is_pole(self, row: int) -> bool:
        return bool(np.ptp(self.points[row], axis=0).max() < 1e-5)

    @cached_property
    def _ranked_rows(self) -> list[int]:
        """The two end rows, then always the row that those before it miss by most, in shape or in bone."""
        weights = self.weights[:, ::8]
        weights = weights[..., weights.any(axis=(0, 1))]
        features = np.dstack([self.points[:, ::8], _BEND_M * weights]).reshape(len(weights), -1)
        gram, vs = (features @ features.T).tolist(), self.vs.tolist()
        ranked = [0, len(vs) - 1]
        queue: list[tuple[float, int, int, int]] = []

        def offer(a: int, b: int) -> None:
            def miss(row: int) -> float:
                t = (vs[row] - vs[a]) / (vs[b] - vs[a])
                chord = (1 - t) ** 2 * gram[a][a] + 2 * t * (1 - t) * gram[a][b] + t * t * gram[b][b]
                return gram[row][row] - 2 * ((1 - t) * gram[row][a] + t * gram[row][b]) + chord

            if b - a > 1:
                worst, row = max((miss(row), row) for row in range(a + 1, b))
                heapq.heappush(queue, (-worst, row, a, b))

        offer(*ranked)
        while queue and len(ranked) <= self.detail[0][0]:
            _, row, a, b = heapq.heappop(queue)
            ranked.append(row)
            offer(a, row)
            offer(row, b)
        return ranked

    def kept(self, level: int) -> tuple[Ints, Ints]:
        """The rows and the columns that a level has."""
        bands, sectors = self.detail[level]
        columns = np.rint(np.linspace(0, self.points.shape[1] - 1, sectors + 1)).astype(int)
        return np.sort(self._ranked_rows[: bands + 1]), columns

    def parts(self, level: int) -> list[Part]:
        if level >= len(self.detail):
            return []
        width, (rows, columns) = self.points.shape[1], self.kept(level)
        chosen = np.ix_(rows, columns)
        index = np.arange(len(rows) * len(columns)).reshape(len(rows), -1)
        a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
        lower, upper = np.dstack([a, b, c]), np.dstack([a, c, d])
        surface = Part(
            finish=self.finish,
            positions=self.points[chosen].reshape(-1, 3),
            normals=self.normals[chosen].reshape(-1, 3),
            uvs=np.dstack(np.meshgrid(columns / (width - 1), self.vs[rows])).reshape(-1, 2),
            shade=np.broadcast_to(self.shade, self.points.shape[:2])[chosen].ravel(),
            weights=self.weights[chosen].reshape(index.size, -1),
            triangles=np.vstack([*lower[: len(lower) - self._is_pole(-1)], *upper[self._is_pole(0) :]]),
        )
        parts = [surface]
        for rim, sink, outward in zip((index[0, :-1], index[-1, -2::-1]), self.caps, (1, -1), strict=True):
            if sink is not None:
                parts.append(_cap(surface, rim, sink, outward))
        if self.lined:
            parts.append(_lining(surface))
        return parts + [part.mirrored() for part in parts if self.paired]


def _cap(surface: Part, rim: Ints, sink: float, outward: int) -> Part:
    def with_hub(values: Floats) -> Floats:
        return np.vstack([values[rim], values[rim].mean(axis=0)])

    positions, spokes = with_hub(surface.positions), np.arange(len(rim))
    positions[-1, 2] -= outward * sink
    return Part(
        finish=surface.finish,
        positions=positions,
        normals=np.tile((0.0, 0.0, outward), (len(positions), 1)),
        uvs=with_hub(surface.uvs),
        shade=np.full(len(positions), _CAP_SHADE),
        weights=with_hub(surface.weights),
        triangles=np.column_stack([spokes, (spokes + 1) % len(rim), np.full(len(rim), len(rim))]),
    )


def _lining(surface: Part) -> Part:
    return Part(
        finish=surface.finish,
        positions=surface.positions - 0.001 * surface.normals,
        normals=-surface.normals,
        uvs=surface.uvs,
        shade=surface.shade / 2,
        weights=surface.weights,
        triangles=surface.triangles[:, ::-1],
    )
