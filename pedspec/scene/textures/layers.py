"""One texture layer, by its name."""

import numpy as np

from pedspec.arrays import Image


def paint_layer(name: str, mean: tuple[float, float, float] | None) -> Image:
    return np.full((256, 256, 3), 255 * np.array(mean or (1, 1, 1)) ** (1 / 2.2), np.uint8)
