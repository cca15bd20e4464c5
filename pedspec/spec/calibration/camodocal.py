"""camodocal's camera files, which VINS-Mono and VINS-Fusion use too."""

import math
from collections.abc import Callable
from dataclasses import replace

from pedspec.model.lens import trimmed
from pedspec.model.spec import Camera
from pedspec.spec.calibration.cameras import pinhole, stated_size
from pedspec.spec.calibration.file import CalibrationFile, known, needed, number
from pedspec.spec.calibration.wide import as_fisheye, unified
from pedspec.spec.tree import Node


def read_camodocal(file: CalibrationFile) -> Camera:
    readers: dict[str, Callable[[Node], Camera]] = {
        "PINHOLE": lambda root: _pinhole(root, "k1 k2 p1 p2"),
        "PINHOLE_FULL": lambda root: _pinhole(root, "k1 k2 p1 p2 k3 k4 k5 k6"),
        "KANNALA_BRANDT": _kannala_brandt,
        "MEI": _mei,
        "SCARAMUZZA": _scaramuzza,
    }
    return known(needed(file.root, "model_type"), "camera model", readers)(file.root)


def _values(root: Node, group: str, names: str) -> list[float]:
    return [number(needed(needed(root, f"{group}_parameters"), name)) for name in names.split()]


def _projection(root: Node, names: str) -> Camera:
    return pinhole(stated_size(root), _values(root, "projection", names), needed(root, "projection_parameters"))


def _pinhole(root: Node, coefficients: str) -> Camera:
    distortion = _values(root, "distortion", coefficients)
    return replace(_projection(root, "fx fy cx cy"), distortion=trimmed(distortion))


def _kannala_brandt(root: Node) -> Camera:
    distortion = _values(root, "projection", "k2 k3 k4 k5")  # OpenCV's k1 to k4
    return replace(_projection(root, "mu mv u0 v0"), lens="fisheye", distortion=trimmed(distortion))


def _mei(root: Node) -> Camera:
    model = unified(*_values(root, "mirror", "xi"), *_values(root, "distortion", "k1 k2 p1 p2"))
    return as_fisheye(_projection(root, "gamma1 gamma2 u0 v0"), model, needed(root, "model_type"))


def _scaramuzza(root: Node) -> Camera:
    """Its polynomial gives pixels, from the angle behind the plane that is square to the axis."""
    stretch, shear_x, shear_y, *center_px = _values(root, "affine", "ac ad ae cx cy")
    powers = " ".join(f"p{power}" for power in range(len(needed(root, "inv_poly_parameters").entries)))
    terms = _values(root, "inv_poly", powers)

    def place(angle_rad: float, outward: complex) -> complex:
        ideal = outward * sum(term * (angle_rad - math.pi / 2) ** power for power, term in enumerate(terms))
        return ideal + complex(ideal.imag * shear_x / stretch, ideal.real * shear_y)

    camera = pinhole(stated_size(root), (stretch, 1, *center_px), needed(root, "affine_parameters"))
    return as_fisheye(camera, place, needed(root, "model_type"))
