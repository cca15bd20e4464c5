"""What the glass in front of a camera does to its picture. `glass` picks one pane among all."""

import cv2
import numpy as np
from cv2.typing import MatLike

from pedspec.model.arrays import Floats
from pedspec.streams import stream

_PATCHES = (5, 4)  # across and down, of the dirt and the dashboard's reflection
_UNEVENNESS = 0.8


def cast_gains(stops: float, glass: int) -> Floats:
    """(3,) factors on red, green and blue, whose product is 1."""
    turn = 2 * np.pi * stream("cast", glass).random()
    # A white balance errs most between amber and blue, and glass is green far more often than magenta.
    green = np.sin(turn) * (0.4 if np.sin(turn) > 0 else 0.12)
    return 2 ** (stops * (np.cos(turn) * np.array([1, 0, -1]) + green * np.array([-0.5, 1, -0.5])))


def add_veil(coded: MatLike, light: float, rng: np.random.Generator) -> MatLike:
    """This much stray light, on average. It lifts the shadows and leaves what is bright."""
    height, width, _ = coded.shape
    patches = np.exp(_UNEVENNESS * rng.standard_normal(_PATCHES[::-1], np.float32))
    patches *= light / patches.mean()
    stray = cv2.resize(patches, (width // 8 + 1, height // 8 + 1), interpolation=cv2.INTER_CUBIC)
    # A code squared is nearly the light that it stands for, so the two add as the sides of a right triangle do.
    veil = cv2.resize(cv2.merge([255 * np.sqrt(stray.clip(0, 0.5))] * 3), (width, height))
    return cv2.convertScaleAbs(cv2.magnitude(np.asarray(coded, np.float32), veil))
