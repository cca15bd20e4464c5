"""Other tools' models of wide lenses, and the fisheye of OpenCV's that draws the same picture.

A model takes a ray's angle from the axis and its direction in the picture, and gives its place there in focal lengths.
Directions and places are complex numbers: rightward, and downward.
"""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from pedspec.model.axes import tidy
from pedspec.model.lens import bend
from pedspec.model.spec import Camera
from pedspec.spec.calibration.file import wrong
from pedspec.spec.tree import Node

Model = Callable[[float, complex], complex]

_ANGLES_RAD = [math.radians(step / 2) for step in range(1, 251)]  # as far as the widest `fov`
_DIRECTIONS = [cmath.rect(1, math.tau * step / 16) for step in range(16)]
_TERMS = 5  # the focal length, and four coefficients
_MOST_ERROR = 0.002  # of the picture's diagonal


def unified(xi: float, k1: float = 0, k2: float = 0, p1: float = 0, p2: float = 0) -> Model:
    """Mei and Rives's, which Kalibr calls omni."""

    def place(angle_rad: float, outward: complex) -> complex:
        ideal = outward * math.sin(angle_rad) / (math.cos(angle_rad) + xi)
        square, both = abs(ideal) ** 2, 2 * (p1 * ideal.imag + p2 * ideal.real)
        return ideal * (1 + square * (k1 + square * k2) + both) + square * complex(p2, p1)

    return place


def extended_unified(alpha: float, beta: float) -> Model:
    def place(angle_rad: float, outward: complex) -> complex:
        aside, ahead = math.sin(angle_rad), math.cos(angle_rad)
        return outward * aside / (alpha * math.sqrt(abs(beta) * aside**2 + ahead**2) + (1 - alpha) * ahead)

    return place


def double_sphere(xi: float, alpha: float) -> Model:
    def place(angle_rad: float, outward: complex) -> complex:
        aside, ahead = math.sin(angle_rad), math.cos(angle_rad) + xi
        return outward * aside / (alpha * math.hypot(aside, ahead) + (1 - alpha) * ahead)

    return place


def field_of_view(w: float) -> Model:
    """Devernay and Faugeras's."""

    def place(angle_rad: float, outward: complex) -> complex:
        if not w:
            return outward * math.tan(angle_rad)
        return outward * math.atan2(2 * math.tan(w / 2) * math.sin(angle_rad), math.cos(angle_rad)) / w

    return place


def as_fisheye(camera: Camera, model: Model, named: Node) -> Camera:
    """`camera` has the model's size, focal lengths and centre, and `named` is where the file names the model."""
    (width, height), (focal_x, focal_y), (center_x, center_y) = camera.size_px, camera.focal_px, camera.center_px
    hint = "Calibrate it as a pinhole with radial-tangential or equidistant distortion."

    def in_picture(place: complex) -> bool:
        return 0 <= center_x + focal_x * place.real <= width and 0 <= center_y + focal_y * place.imag <= height

    corner = math.hypot(max(center_x, width - center_x) / focal_x, max(center_y, height - center_y) / focal_y)
    radii = _radii(model, corner)
    if len(radii) < _TERMS:
        raise wrong(named.where, f"the numbers of this {_name(named)} model describe no lens", hint)
    angles_rad = _ANGLES_RAD[: len(radii)]
    zoom, *terms = _least_squares([[angle ** (2 * term + 1) for angle in angles_rad] for term in range(_TERMS)], radii)
    distortion = tuple(tidy(term / zoom) for term in terms)
    errors = (
        abs(place - outward * zoom * bend("fisheye", distortion, angle_rad))
        for angle_rad in angles_rad
        for outward in _DIRECTIONS
        if in_picture(place := model(angle_rad, outward))
    )
    if (error_px := max(errors, default=0) * max(camera.focal_px)) > _MOST_ERROR * math.hypot(width, height):
        message = f"pedspec cannot draw this {_name(named)} model: its nearest fisheye is up to {error_px:.1f} px off"
        raise wrong(named.where, message, hint)
    focal_px = (round(focal_x * zoom, 6), round(focal_y * zoom, 6))
    return replace(camera, focal_px=focal_px, lens="fisheye", distortion=distortion)


def _name(named: Node) -> str:
    return named.value if isinstance(named.value, str) and named.value[:1].isalpha() else "omnidirectional"


def _radii(model: Model, corner: float) -> list[float]:
    """At each angle, until the model passes the picture's farthest corner or turns back."""
    radii = [0.0]
    for angle_rad in _ANGLES_RAD:
        try:
            radius = fmean((model(angle_rad, outward) / outward).real for outward in _DIRECTIONS)
        except ArithmeticError:
            break
        if radius <= radii[-1] or radii[-1] > corner:
            break
        radii.append(radius)
    return radii[1:]


def _least_squares(columns: Sequence[Sequence[float]], target: Sequence[float]) -> list[float]:
    """The weights of the columns whose sum is nearest the target, by modified Gram-Schmidt."""
    if not columns:
        return []
    head, *others = columns

    def along(column: Sequence[float]) -> float:
        return math.fsum(a * b for a, b in zip(head, column, strict=True)) / math.fsum(a * a for a in head)

    def across(column: Sequence[float]) -> list[float]:
        share = along(column)
        return [b - share * a for a, b in zip(head, column, strict=True)]

    weights = _least_squares(list(map(across, others)), across(target))
    return [along(target) - sum(weight * along(other) for weight, other in zip(weights, others, strict=True)), *weights]
