"""The light that a lens, and fog in front of it, scatter around whatever is bright."""

import cv2
import numpy as np
from cv2.typing import MatLike

from pedspec.model.arrays import Floats, Image

_SHARES = np.array([0.07, 0.05, 0.035, 0.025, 0.018])  # of the excess, over about 4, 8, 16, 32 and 64 pixels
_SHARES_IN_FOG = np.array([0.15, 0.25, 0.16, 0.06, 0.0])  # more, in thick fog
_STEPS = 64  # fixed-point steps in a unit of light
# By the root of the scattered light. It stops short of white, so that a person beside a headlight still shows.
_VEIL_LEVELS = 175 * (1 - np.exp(-(np.linspace(0, 2, 256) ** 1.5) * 1.8))


def add_bloom(picture: MatLike, coded: Image, light: Floats, strength: float, fog: float) -> MatLike:
    """`light` is what each code stands for once exposed, and `fog` runs from 0 to 1."""
    height, width, _ = coded.shape
    # Exact halvings are OpenCV's fast case, and move nothing.
    coded = np.asarray(cv2.copyMakeBorder(coded, 0, -height % 4, 0, -width % 4, cv2.BORDER_REPLICATE))
    over_white = (light - 1) * np.interp(light, [8, 50], [1, 2.2])  # the brightest codes stand for still brighter lamps
    excess = _halved(_halved(cv2.LUT(coded, np.rint(_STEPS * over_white).clip(0, 2**15 - 1).astype(np.int16))))
    rows, columns, _ = excess.shape
    octaves = [cv2.copyMakeBorder(excess.astype(np.float32), 0, -rows % 16, 0, -columns % 16, cv2.BORDER_REPLICATE)]
    while len(octaves) < len(_SHARES):
        octaves.append(_halved(octaves[-1]))
    shares = (strength * _SHARES + fog * _SHARES_IN_FOG) / _STEPS
    halo = np.zeros_like(octaves[-1])
    for octave, share in zip(octaves[::-1], shares[::-1], strict=True):
        halo = cv2.GaussianBlur(cv2.scaleAdd(octave, share, cv2.resize(halo, octave.shape[1::-1])), (5, 5), 0)
    veil = cv2.LUT(cv2.convertScaleAbs(cv2.sqrt(halo[:rows, :columns]), alpha=127.5), _VEIL_LEVELS.astype(np.uint8))
    veil = cv2.resize(veil, None, fx=4, fy=4)[:height, :width]
    # As a screen, so that a veil dims the contrast under it and never clips it.
    return cv2.add(picture, cv2.multiply(veil, cv2.bitwise_not(picture), scale=1 / 255))


def _halved(pixels: MatLike) -> MatLike:
    return cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
