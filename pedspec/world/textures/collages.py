"""Repeating surfaces that are crowded with things: posters, scrawls, goods behind glass. None shows a person.

Each is a heap of opaque shapes of every size, which gives the edges and the contrast of a photographed town.
"""

import string
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from pedspec.model.arrays import Floats, Image, Ints
from pedspec.model.color import linear_from_srgb
from pedspec.world.textures.noise import SIZE, noise

_LINEAR = linear_from_srgb(np.arange(256, dtype=np.float32))
_FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_TRIPLEX, cv2.FONT_HERSHEY_SCRIPT_SIMPLEX)


def _ink(rng: Generator, level: float, colorful: float) -> list[float]:
    """An sRGB colour about this light: nearly grey, or by the chance `colorful` a strong one."""
    hue = rng.normal(0, 0.55 if rng.random() < colorful else 0.07, 3) + np.array([0.04, 0, -0.05])
    return (255 * level * np.exp(hue - hue.max() / 2)).clip(6, 250).tolist()


def _wrapped(points: Floats, reach: float = 0) -> Iterator[Ints]:
    """The copies of (N, 2) points that touch the tile."""
    low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
    for across in range(int(low[0] // SIZE), int(high[0] // SIZE) + 1):
        for down in range(int(low[1] // SIZE), int(high[1] // SIZE) + 1):
            yield (points - (across * SIZE, down * SIZE)).astype(np.int32)


def _patch(canvas: Image, rng: Generator, center: Floats, half: Floats, color: list[float]) -> None:
    """Mostly an upright rectangle, or else something round or ragged."""
    kind = rng.random()
    corners = 4 if kind < 0.62 else 14 if kind < 0.8 else 7
    turn = (np.arange(corners) + 0.5) * 2 * np.pi / corners
    outline = np.stack([np.cos(turn), np.sin(turn)], axis=1) * (rng.uniform(0.5, 1.4, (7, 1)) if corners == 7 else 1.3)
    for points in _wrapped(center + half * outline):
        cv2.fillPoly(canvas, [points], color, cv2.LINE_AA)


def _lettering(canvas: Image, rng: Generator, start: Floats, height: float, count: int, color: list[float]) -> None:
    text = "".join(rng.choice(list(string.ascii_uppercase + string.digits + "   "), count))
    font = _FONTS[rng.integers(len(_FONTS))]
    for points in _wrapped(start + height * np.array([(0, 0), (count, -1)]), height):
        cv2.putText(canvas, text, points[0].tolist(), font, height / 22, color, 1 + int(height / 8), cv2.LINE_AA)


def _scrawl(canvas: Image, rng: Generator, start: Floats, step: float, color: list[float]) -> None:
    path = start + np.cumsum(rng.normal((0.35 * step, 0), (0.6 * step, step), (9, 2)), axis=0)
    for _ in range(2):  # cutting its corners makes it a curve
        path = np.stack([3 * path[:-1] + path[1:], path[:-1] + 3 * path[1:]], axis=1).reshape(-1, 2) / 4
    width = 1 + int(step * rng.uniform(0.05, 0.3))
    for points in _wrapped(path, width):
        cv2.polylines(canvas, [points], False, color, width, cv2.LINE_AA)


def _sizes(rng: Generator, count: int, least: float, most: float) -> Floats:
    """As many pixels are covered in each octave of size. The large come first, roughly."""
    sizes = (least**-2 + rng.random(count) * (most**-2 - least**-2)) ** -0.5
    return sizes[np.argsort(-sizes * rng.uniform(0.3, 1, count))]


def _light(canvas: Image, rng: Generator, unevenness: float) -> Floats:
    return np.asarray(cv2.LUT(canvas, _LINEAR) * np.exp(unevenness * noise(rng, 8)[..., None]), np.float32)


def posters(rng: Generator) -> Floats:
    canvas = np.full((SIZE, SIZE, 3), 90, np.uint8)
    for size in _sizes(rng, 110, 14, 70):
        center, level = rng.uniform(0, SIZE, 2), rng.uniform(0.1, 0.95)
        half = size * np.array([0.8, rng.uniform(0.7, 1.5)])
        _patch(canvas, rng, center, half, _ink(rng, level, 0.4))
        for _ in range(3):
            spot, part = center + half * rng.uniform(-0.5, 0.5, 2), half * rng.uniform(0.1, 0.45, 2)
            _patch(canvas, rng, spot, part, _ink(rng, rng.uniform(0.05, 0.9), 0.5))
        for down in rng.uniform(-0.6, 0.8, 2):
            count = int(rng.integers(3, 9))
            ink = _ink(rng, (level + 0.5) % 1, 0.3)
            _lettering(canvas, rng, center + half * (-0.8, down), 1.7 * half[0] / count, count, ink)
    return _light(canvas, rng, 0.25)


def graffiti(rng: Generator) -> Floats:
    """On a wall that has been painted over in patches."""
    canvas = np.full((SIZE, SIZE, 3), 150, np.uint8)
    for size in _sizes(rng, 40, 10, 90):
        half = size * rng.uniform(0.4, 1.5, 2)
        _patch(canvas, rng, rng.uniform(0, SIZE, 2), half, _ink(rng, rng.uniform(0.4, 0.7), 0.1))
    for step in _sizes(rng, 60, 7, 50):
        _scrawl(canvas, rng, rng.uniform(0, SIZE, 2), step, _ink(rng, rng.choice((0.1, 0.15, 0.5, 0.9)), 0.5))
    return _light(canvas, rng, 0.3)


def wares(rng: Generator) -> Floats:
    """A dim room full of goods, with shelves, lights and the street's reflection."""
    canvas = np.full((SIZE, SIZE, 3), 40, np.uint8)
    for size in _sizes(rng, 900, 3.5, 70):
        stretch = np.exp(rng.normal(0.2, 0.75))
        ink = _ink(rng, 0.08 + 0.8 * rng.random() ** 2.2, 0.22)
        _patch(canvas, rng, rng.uniform(0, SIZE, 2), size * np.array([1 / stretch, stretch]).clip(0, 5), ink)
    for height in _sizes(rng, 16, 7, 24):
        _lettering(canvas, rng, rng.uniform(0, SIZE, 2), height, int(rng.integers(3, 8)), _ink(rng, 0.85, 0.5))
    return _light(canvas, rng, 0.55)
