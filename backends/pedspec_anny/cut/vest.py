"""The retro-reflective bands of a high-visibility vest. The vest's own cloth is painted on the top."""

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.materials import INDEX, MATERIALS
from pedspec_anny.cut.clothes import Tailor
from pedspec_anny.cut.part import Finish, Part
from pedspec_anny.cut.sections import points_at
from pedspec_anny.cut.sheet import Sheet

_TAPE = Finish("white", "retroreflective", MATERIALS[INDEX["retroreflective"]].reflectance)
_SILVER = 0.5  # of white
_WIDTH_M = 0.05
_PROUD_M = 0.008
_BRACE_Y_M = 0.075  # from the midline to a brace's inner edge


def vest_hem_z(tailor: Tailor) -> float:
    return max(tailor.hem_z + 0.02, tailor.hip_z - 0.03)


def reflective_bands(tailor: Tailor, top: Sheet, level: int) -> list[Part]:
    """Two bands round the waist and a brace up to each shoulder, laid on this level's own facets so that none sinks."""
    grid = np.dstack([top.points + _PROUD_M * top.normals, top.weights])[np.ix_(*top.kept(level))]
    upper_z = tailor.waist_z + 0.1
    strips = [(_between(grid, 2, top_z, top_z - _WIDTH_M), False) for top_z in (upper_z, upper_z - 2.2 * _WIDTH_M)]
    wide = grid[..., 1].max(axis=1) > _BRACE_Y_M + 0.5 * _WIDTH_M
    above = np.concatenate([grid[wide & (grid[..., 2].min(axis=1) > upper_z + 0.01)], strips[0][0][:1]])
    quarter = (grid.shape[1] - 1) // 4
    # The left front and the left back, each from the midline out to the side.
    front, back = above[:, 2 * quarter : 3 * quarter + 1], above[:, : 3 * quarter - 1 : -1]
    for half, order in ((front, 1), (back, -1)):
        brace = _between(half.swapaxes(0, 1), 1, _BRACE_Y_M, _BRACE_Y_M + _WIDTH_M).swapaxes(0, 1)
        strips.append((brace[:, ::order], True))
    return [
        part
        for strip, paired in strips
        for part in Sheet(
            _TAPE, strip[..., :3], strip[..., 3:], ((len(strip) - 1, strip.shape[1] - 1),), _SILVER, paired=paired
        ).parts(0)
    ]


def _between(grid: Floats, axis: int, first_m: float, second_m: float) -> Floats:
    """(2, C, N): where each column of the grid, along which one coordinate runs one way, passes these two values."""
    values = np.sign(second_m - first_m) * grid[..., axis]
    wanted = np.sign(second_m - first_m) * np.array([first_m, second_m])[:, None, None]
    passed = (wanted - values[:-1]) / np.maximum(np.diff(values, axis=0), 1e-6)
    return points_at(grid, passed.clip(0, 1).sum(axis=1))
