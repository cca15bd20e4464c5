"""How far from the picture's centre a lens puts a ray. Plain Python, since `validate` asks too."""

import math
from bisect import bisect
from functools import lru_cache
from typing import Any, Literal

Lens = Literal["pinhole", "fisheye"]

MOST_COEFFICIENTS: dict[Lens, int] = {"pinhole": 8, "fisheye": 4}
_WIDEST_RAD = {"pinhole": math.radians(85), "fisheye": math.radians(135)}  # from the axis
_STEPS = 2000
_FLATTEST = 0.05  # focal lengths a radian; a curve that rises more slowly is about to turn back


def trimmed(distortion: list[float]) -> tuple[float, ...]:
    """Without its last zeros, so that one lens has one spelling."""
    return tuple(distortion[: max((place for place, value in enumerate(distortion, 1) if value), default=0)])


def padded(distortion: tuple[float, ...]) -> tuple[float, ...]:
    return (*distortion, *[0.0] * 8)[:8]


def bend(lens: Lens, distortion: tuple[float, ...], ideal: Any) -> Any:
    """OpenCV's radial term, for a number or an array. `ideal` is a fisheye's angle, or a pinhole's tangent of it."""
    square = ideal * ideal
    if lens == "fisheye":
        k1, k2, k3, k4 = padded(distortion)[:4]
        return ideal * (1 + square * (k1 + square * (k2 + square * (k3 + square * k4))))
    k1, k2, _, _, k3, k4, k5, k6 = padded(distortion)
    above, below = (1 + square * (a + square * (b + square * c)) for a, b, c in ((k1, k2, k3), (k4, k5, k6)))
    return ideal * above / below


@lru_cache(maxsize=64)
def profile(lens: Lens, distortion: tuple[float, ...]) -> tuple[list[float], list[float]]:
    """Angles from the axis, and the radii in focal lengths at which they land; both rise from 0.

    A fitted polynomial turns back somewhere, and would fold what lies beyond into the picture. The lens ends there.
    """
    angles_rad, radii = [0.0], [0.0]
    step_rad = _WIDEST_RAD[lens] / _STEPS
    for step in range(1, _STEPS + 1):
        angle_rad = step * step_rad
        try:
            radius = bend(lens, distortion, angle_rad if lens == "fisheye" else math.tan(angle_rad))
        except ZeroDivisionError:
            break
        if radius - radii[-1] < _FLATTEST * step_rad:
            break
        angles_rad.append(angle_rad)
        radii.append(radius)
    return angles_rad, radii


def angle_at(lens: Lens, distortion: tuple[float, ...], radius: float) -> float:
    """Roughly the angle from the axis that lands this many focal lengths out, or the lens's last."""
    if lens == "pinhole" and not distortion:
        return math.atan(radius)
    angles_rad, radii = profile(lens, distortion)
    return angles_rad[bisect(radii, radius) - 1]
