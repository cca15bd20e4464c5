"""Smooth steps and noise, for shaping and painting alike."""

import cv2
import numpy as np
from numpy.random import Generator

from pedspec.arrays import Floats


def ramp(values: Floats, start: float, end: float) -> Floats:
    """0 at `start`, easing to 1 at `end`, which may be the lower."""
    t = np.clip((values - float(start)) / float(end - start), 0, 1)
    return t * t * (3 - 2 * t)


def noise(shape: tuple[int, ...], cells: tuple[int, int], rng: Generator) -> Floats:
    """Smooth noise of about unit spread, with this many bumps down and across. Its left and right edges join."""
    coarse = rng.standard_normal((cells[0], cells[1]), np.float32)
    margin = max(1, round(2 * shape[1] / cells[1]))
    wrapped = np.hstack([coarse[:, -2:], coarse, coarse[:, :2]])
    fine = cv2.resize(wrapped, (shape[1] + 2 * margin, shape[0]), interpolation=cv2.INTER_CUBIC)
    return np.asarray(fine, np.float32)[:, margin:-margin]
