"""Rain streaks and snowflakes, laid over coded light.

They are the drops within a few metres of the lens, nearer than anything else, so they need no depth. Those farther
away are too small to see singly, and are the weather's extinction.
"""

import cv2
import numpy as np

from pedspec.backend.exposure import Exposure
from pedspec.backend.rendering import base_exposure
from pedspec.model.light import Lighting

_DROPS_A_STERADIAN = 2200  # in a downpour
_FLAKES_A_STERADIAN = 5200
_NEAREST_M, _FARTHEST_M = 0.7, 5.0
_STREAK_M = 0.08  # how far a drop falls during an exposure
_FLAKE_M = 0.0034  # radius
_SHIFT = 4  # bits of OpenCV's fixed-point coordinates
_LAYERS = 36  # of depth; the drops of one are drawn at once


def add_precipitation(
    coded: Exposure, lighting: Lighting, focal_px: float, rng: np.random.Generator, down: tuple[float, float] = (0, 1)
) -> Exposure:
    """`down` is the way that things fall in the picture, rightward and downward."""
    weather = lighting.weather
    if not weather.rain and not weather.snowfall:
        return coded
    width, height = coded.size_px
    density = weather.rain * _DROPS_A_STERADIAN + weather.snowfall * _FLAKES_A_STERADIAN
    count = round(density * min(height * width / focal_px**2, 4))
    centers = rng.random((count, 2)) * (width, height)
    distance_m = np.sqrt(np.linspace(_FARTHEST_M**2, _NEAREST_M**2, count))
    # They fall with the wind, and fly apart from where the vehicle is heading.
    heading = np.add(down, (rng.normal(0, 0.18), 0)) + 0.5 * (centers - (width / 2, height / 2)) / focal_px
    heading += rng.normal(0, 0.03 if weather.rain else 0.4, (count, 2))
    length_m = _STREAK_M * rng.uniform(0.4, 1.2, count) if weather.rain else 0.012 * rng.random(count) ** 3
    reach_px = heading * (0.5 * focal_px * length_m / distance_m)[:, None]
    ends = np.rint(2**_SHIFT * np.stack([centers - reach_px, centers + reach_px], axis=1)).astype(np.int32)

    cover = np.zeros((height, width), np.uint8)
    for layer in np.array_split(np.arange(count), _LAYERS):
        if len(layer):
            across_px = (
                focal_px * (0.0013 if weather.rain else _FLAKE_M * rng.uniform(0.6, 1.3)) / distance_m[layer[-1]]
            )
            opacity = (0.2 if weather.rain else 0.85) * min(across_px, 1) * rng.uniform(0.45, 1)
            cv2.polylines(cover, list(ends[layer]), False, 255 * opacity, max(round(across_px), 1), cv2.LINE_AA, _SHIFT)
    cover = np.asarray(cv2.GaussianBlur(cover, (3, 3), 0.6 if weather.rain else 0.9))

    # The headlights catch the lower ones.
    top = base_exposure(lighting) * (1.1 * np.array(lighting.ambient) + 0.004 * np.array(lighting.street_lamp))
    return coded.covered(cover, top, top + base_exposure(lighting) * 0.0016 * np.array(lighting.headlight))
