"""Where each part of a figure lies in its atlas."""

from typing import NamedTuple

import numpy as np

from pedspec.model.arrays import Floats
from pedspec_anny.kit.chart import TILE_SIZE

ATLAS_SIZE = (448, 512)  # rows, columns
GUTTER = 4  # texels round a tile that repeat its edge, so that filtering does not bring in a neighbour


class Tile(NamedTuple):
    top: int
    left: int
    rows: int
    columns: int

    @property
    def inner_size(self) -> tuple[int, int]:
        return self.rows - 2 * GUTTER, self.columns - 2 * GUTTER

    def place(self, uvs: Floats) -> Floats:
        """(V, 2) coordinates within the tile as coordinates in the atlas."""
        return (uvs * self.inner_size[::-1] + (self.left + GUTTER, self.top + GUTTER)) / np.array(ATLAS_SIZE[::-1])


TILES = {
    "head": Tile(0, 0, TILE_SIZE[0] + 2 * GUTTER, TILE_SIZE[1] + 2 * GUTTER),
    "top": Tile(224, 0, 224, 288),
    "legs": Tile(0, 288, 240, 128),
    "sleeve": Tile(0, 416, 160, 96),
    "shoe": Tile(160, 416, 80, 96),
    "skirt": Tile(240, 288, 80, 128),
    "headwear": Tile(240, 416, 80, 96),
    "bag": Tile(320, 288, 96, 96),
    "hair": Tile(320, 384, 80, 128),
    "collar": Tile(400, 384, 48, 128),
    "eye": Tile(416, 288, 32, 32),
    "skin": Tile(416, 320, 32, 32),
    "white": Tile(416, 352, 32, 32),  # for what is coloured at its vertices
}
