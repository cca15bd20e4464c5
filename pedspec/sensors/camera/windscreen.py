"""What the glass in front of a camera does to its picture. `glass` picks one pane among all."""

import cv2
import numpy as np
from cv2.typing import MatLike

from pedspec.backend.rendering import code_light
from pedspec.model.arrays import Floats, Image
from pedspec.model.light import Weather
from pedspec.streams import stream

_PATCHES = (5, 4)  # across and down, of the dirt and the dashboard's reflection
_UNEVENNESS = 0.8
_TINT = np.array([-0.24, 0.08, 0.16])  # in stops: the part of the glass's blue-green that a white balance leaves
_MOST_COVER = 0.6  # so that nothing on the glass hides a person
_DROPS = 220  # in a downpour, just before the wiper comes

Key = tuple[int, str]  # a camera's `glass` and its name


def cast_gains(stops: float, glass: int, windscreen: float) -> Floats:
    """(3,) factors on red, green and blue, whose product is 1."""
    turn = 2 * np.pi * stream("cast", glass).random()
    # A white balance errs most between amber and blue, and glass is green far more often than magenta.
    green = np.sin(turn) * (0.4 if np.sin(turn) > 0 else 0.12)
    cast = stops * (np.cos(turn) * np.array([1, 0, -1]) + green * np.array([-0.5, 1, -0.5]))
    return 2 ** (cast + windscreen * _TINT)


def veil(shape: tuple[int, ...], light: float, rng: np.random.Generator) -> Image:
    """(rows, columns) codes of this much stray light, on average. It lifts the shadows and leaves what is bright."""
    patches = np.exp(_UNEVENNESS * rng.standard_normal(_PATCHES[::-1], np.float32))
    patches *= light / patches.mean()
    stray = cv2.resize(patches, (shape[1] // 2 + 1, shape[0] // 2 + 1), interpolation=cv2.INTER_CUBIC)
    return np.asarray(cv2.resize(code_light(cv2.merge([stray.clip(0, 0.5)] * 3))[..., 0], (shape[1], shape[0])))


def windscreen(
    behind: Image, amount: float, weather: Weather, daylight: float, pane: Key, wipe: int
) -> tuple[Image, Image]:
    """Wiper smears, dirt, the dashboard's reflection and drops, as a `Response`'s glass over a thumbnail.

    `amount` and `daylight` run from 0 to 1. The drops change with `wipe`. Whatever is behind keeps some contrast.
    """
    size, rng = (behind.shape[1], len(behind)), stream("windscreen", *pane)
    # A film of dirt or water shows the mean of a wide patch of the street, in place of what is straight behind it.
    colors = cv2.blur(cv2.blur(behind, (9, 9)), (21, 21)).astype(np.float32)
    wet = max(weather.rain, 0.5 * weather.snowfall)
    cover = amount * (_smears(size, rng) * (0.1 + 0.25 * wet) + _dirt(size, rng))
    if wet:
        _add_drops(colors, cover, cv2.GaussianBlur(behind, (5, 5), 0), amount * wet, stream("drops", *pane, wipe))
    cover, dashboard = np.minimum(cover, _MOST_COVER), amount * daylight * _dashboard(size, rng)
    reflection = cv2.merge([255 * tint * dashboard for tint in rng.uniform(0.85, 1, 3).tolist()])
    layers = 255 * (1 - cover) * (1 - dashboard), colors * cv2.merge([cover * (1 - dashboard)] * 3) + reflection
    kept, added = (np.asarray(cv2.convertScaleAbs(each), np.uint8) for each in layers)
    return kept, added


def _smears(size: tuple[int, int], rng: np.random.Generator) -> Floats:
    """From 0 to 1: arcs about a wiper's pivot, which is below the picture, over an even film."""
    width, height = size
    rows, columns = np.ogrid[:height, :width]
    radii = np.hypot(columns - width * rng.uniform(-0.1, 1.1), rows - height - width * rng.uniform(0.2, 0.7))
    lines = np.interp(np.arange(2048), np.arange(0, 2048, 16), rng.random(128) ** 5) + 0.7 * rng.random()
    return (
        lines.astype(np.float32).take((radii * (900 / width)).astype(int), mode="wrap") * _patches(size, 4, rng)
    ).clip(0, 1)


def _dirt(size: tuple[int, int], rng: np.random.Generator) -> Floats:
    spots = np.zeros(size[::-1], np.float32)
    for x, y, radius, opacity in rng.random((int(25 * rng.random() ** 2), 4)).tolist():
        cv2.circle(spots, (int(x * size[0]), int(y * size[1])), int(0.012 * size[0] * radius**2), 0.45 * opacity, -1)
    return np.asarray(cv2.GaussianBlur(spots, (5, 5), 0), np.float32)


def _dashboard(size: tuple[int, int], rng: np.random.Generator) -> Floats:
    """The share of white that it adds: a bowed band in the lower part of the picture, with a row of air vents."""
    width, height = size
    across, down = np.linspace(-1, 1, width, dtype=np.float32), np.linspace(0, 1, height, dtype=np.float32)[:, None]
    below = down - (rng.uniform(0.4, 0.8) + rng.uniform(-0.05, 0.05) * across + rng.uniform(0, 0.1) * across**2)
    slots = np.sin(across * rng.uniform(25, 80)) > rng.uniform(-0.9, 0)
    vents = (np.abs(below - rng.uniform(0.06, 0.16)) < rng.uniform(0.01, 0.04)) & slots
    band = (below / rng.uniform(0.01, 0.2)).clip(0, 1) * np.where(vents, np.float32(0.35), np.float32(1))
    return np.asarray(cv2.blur(band * _patches(size, 5, rng) * (0.16 * rng.random() ** 2), (3, 3)), np.float32)


def _patches(size: tuple[int, int], count: int, rng: np.random.Generator) -> Floats:
    """Smooth, from about 0.3 to 1."""
    return np.asarray(cv2.resize(0.3 + 0.7 * rng.random((3, count), np.float32), size), np.float32)


def _add_drops(colors: Floats, cover: Floats, behind: MatLike, wet: float, rng: np.random.Generator) -> None:
    """Each is a small lens, which shows a wide patch of the street upside down."""
    height, width = cover.shape
    count = int(_DROPS * wet * rng.uniform(0.3, 1))
    for x, y, size, opacity in rng.random((count, 4)).tolist():
        radius, x, y = width * (0.005 + 0.016 * size**3), x * width, y * height
        rows, columns = (
            np.arange(max(int(at - 1.3 * radius), 0), min(int(at + 1.3 * radius) + 1, side))
            for at, side in ((y, height), (x, width))
        )
        patch = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        inside = (2.6 * (1 - np.hypot((rows[:, None] - y) / 1.2, columns - x) / radius)).clip(0, 1)
        seen_rows = (y - 7 * (rows - y) - 4 * radius).clip(0, height - 1).astype(int)
        seen = behind[seen_rows][:, (x - 7 * (columns - x)).clip(0, width - 1).astype(int)]
        colors[patch] += (seen - colors[patch]) * inside[..., None]
        cover[patch] = np.maximum(cover[patch], inside * _MOST_COVER * (0.7 + 0.3 * opacity))
