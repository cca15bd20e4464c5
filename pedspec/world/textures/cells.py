"""Where each picture is in its texture layer."""

import math
from functools import cache

import numpy as np

from pedspec.model.arrays import Floats, Ints
from pedspec.model.materials import LAYERS
from pedspec.world.sampler import Sampler
from pedspec.world.tables import table

Cell = tuple[float, float, float, float]  # left, top, right, bottom, from 0 to 1
MARGIN = 0.004  # keeps filtering from reaching into the next picture


def names(layer: str) -> list[str]:
    return list(table("pictures")[layer]["cells"])


@cache
def cell(layer: str, name: str) -> Cell:
    columns, rows = table("pictures")[layer]["grid"]
    row, column = divmod(names(layer).index(name), columns)
    return column / columns + MARGIN, row / rows + MARGIN, (column + 1) / columns - MARGIN, (row + 1) / rows - MARGIN


def cutting(sampler: Sampler, layer: str, width_m: float, height_m: float) -> Cell:
    """Any piece of a repeating layer, enlarged or shrunk a little, and perhaps mirrored."""
    scale = sampler.between(0.5, 1.3) / next(each.tile_m for each in LAYERS if each.name == layer)
    left, top = sampler.between(0, 1), sampler.between(0, 1)
    return left, top, left + sampler.pick((-1, 1)) * width_m * scale, top + height_m * scale


def within(picture: Cell, outline: Floats) -> Floats:
    """The uvs of (..., 2) points, which run from -1 to 1 rightwards and upwards across a picture."""
    left, top, right, bottom = picture
    return (np.array([left + right, top + bottom]) + outline * np.array([right - left, top - bottom])) / 2


def disc(picture: Cell, sides: int, start_rad: float = 0.0) -> tuple[Floats, Floats, Ints]:
    """A regular polygon of radius 1 that shows a picture: its corners, anticlockwise, their uvs and its triangles."""
    turn = start_rad + np.arange(sides) * math.tau / sides
    outline = np.stack([np.cos(turn), np.sin(turn)], axis=-1)
    fan = np.arange(1, sides - 1)
    return outline, within(picture, outline), np.stack([0 * fan, fan, fan + 1], axis=-1)
