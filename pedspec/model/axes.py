"""Three-vectors in plain Python, enough to turn a sensor's axes into a mount."""

import math
from collections.abc import Sequence

from pedspec.model.spec import Mount, Vec3

Vector = Sequence[float]


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def blend(weights: Vector, vectors: Sequence[Vector]) -> Vec3:
    x, y, z = (sum(weight * vector[i] for weight, vector in zip(weights, vectors, strict=True)) for i in range(3))
    return x, y, z


def unit(a: Vector) -> Vec3:
    """Raises ZeroDivisionError for a vector without a direction."""
    return blend([1 / math.hypot(*a)], [a])


def mount_along(position_m: Vector, forward: Vector, left: Vector) -> Mount:
    """All in the vehicle's frame. Files round their axes, so `left` is first made square to `forward`."""
    forward = unit(forward)
    up = unit(cross(forward, left))
    left = cross(up, forward)
    level = math.hypot(forward[0], forward[1])
    if level > 1e-9:
        yaw, roll = math.atan2(forward[1], forward[0]), math.atan2(left[2], up[2])
    else:  # straight up or down, where yaw and roll are one turn
        yaw, roll = math.atan2(-left[0], left[1]), 0.0
    angles = (yaw, math.atan2(-forward[2], level), roll)
    x, y, z = map(tidy, position_m[:3])
    return Mount((x, y, z), *(tidy(math.degrees(angle)) for angle in angles))


def tidy(value: float) -> float:
    """Without the last digits, which differ between maths libraries, and without a sign on zero."""
    return round(value, 9) + 0.0
