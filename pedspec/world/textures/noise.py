"""The size of a repeating texture, and noise that repeats with it."""

import cv2
import numpy as np
from numpy.random import Generator

from pedspec.model.arrays import Floats

SIZE = 512


def noise(rng: Generator, columns: int, rows: int | None = None) -> Floats:
    """Smooth and repeating, with a deviation near 1. The counts of bumps are powers of two."""
    rows = rows or columns
    coarse = np.pad(rng.standard_normal((rows, columns), np.float32), 2, "wrap")
    step_x, step_y = SIZE // columns, SIZE // rows
    fine = np.asarray(cv2.resize(coarse, None, fx=step_x, fy=step_y, interpolation=cv2.INTER_CUBIC), np.float32)
    return fine[2 * step_y : -2 * step_y, 2 * step_x : -2 * step_x]
