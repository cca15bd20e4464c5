"""What the glass in front of a camera does to its picture. `glass` picks one pane among all."""

import cv2
import numpy as np
from cv2.typing import MatLike

from pedspec.arrays import Floats
from pedspec.streams import stream

_PATCHES = (5, 4)  # across and down, of the dirt and the dashboard's reflection
_UNEVENNESS = 0.8


def cast_gains(stops: float, glass: int) -> Floats:
    """(3,) factors on red, green and blue, whose product is 1."""
    turn = 2 * np.pi * stream("cast", glass).random()
    # A white balance errs most between amber and blue, and glass is green far more often than magenta.
    green = np.sin(turn) * (0.4 if np.sin(turn) > 0 else 0.12)
    return 2 ** (stops * (np.cos(turn) * np.array([1, 0, -1]) + green * np.array([-0.5, 1, -0.5])))


def add_veil(coded: MatLike, share: float, glass: int) -> MatLike:
    """Stray light, on average this share of the picture's own. It lifts the shadows and leaves what is bright."""
    height, width, _ = coded.shape
    patches = np.exp(_UNEVENNESS * stream("veil", glass).standard_normal((*_PATCHES[::-1], 1)))
    # A code squared is nearly the light that it stands for, and the two add as a screen.
    mean = (coded[::16, ::16] / np.float32(255)) ** 2
    stray = (share * mean.mean(axis=(0, 1)) * patches / patches.mean()).clip(0, 0.5).astype(np.float32)
    stray = cv2.resize(stray, (width // 8 + 1, height // 8 + 1), interpolation=cv2.INTER_CUBIC).clip(0)
    clear = cv2.resize(255**2 * (1 - stray), (width, height))
    dark = cv2.LUT(coded, (1 - (np.arange(256, dtype=np.float32) / 255) ** 2))
    return cv2.convertScaleAbs(cv2.sqrt(255**2 - clear * dark))
