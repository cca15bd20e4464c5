"""Skin tone, measured from pixels as the individual typology angle (Chardon et al. 1991; Del Bino et al. 2006)."""

import numpy as np

from pedspec.backend.face_layout import skin_color
from pedspec.model.arrays import Floats, Image
from pedspec.model.color import XYZ_FROM_LINEAR, linear_from_srgb

# Each band holds the angles, in degrees, above its first value and up to its second.
BANDS = {
    "very_light": (55.0, 90.0),
    "light": (41.0, 55.0),
    "intermediate": (28.0, 41.0),
    "tan": (10.0, 28.0),
    "brown": (-30.0, 10.0),
    "dark": (-90.0, -30.0),
}

_WHITE_RELATIVE_FROM_RGB = XYZ_FROM_LINEAR / XYZ_FROM_LINEAR.sum(axis=1, keepdims=True)


def lab_from_srgb(color: Floats) -> Floats:
    """CIELAB (D65) of (..., 3) sRGB values in 0..255. OpenCV's tables are too coarse for an angle between them."""
    xyz = linear_from_srgb(np.asarray(color, np.float64)) @ _WHITE_RELATIVE_FROM_RGB.T
    x, y, z = np.moveaxis(np.where(xyz > 216 / 24389, np.cbrt(xyz), xyz * 841 / 108 + 4 / 29), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def typology_angle(texture: Image) -> float:
    """The angle of a face's skin in degrees, from -90 (darkest) to 90."""
    return angle_of_color(skin_color(texture))


def angle_of_color(color: Floats) -> float:
    return float(angles_deg(lab_from_srgb(color)))


def angles_deg(lab: Floats) -> Floats:
    """The typology angles of (..., 3) CIELAB colours."""
    return np.degrees(np.arctan2(lab[..., 0] - 50, np.maximum(lab[..., 2], 1e-6)))


def tone_of_angle(angle_deg: float) -> str:
    return next((band for band, (low, _) in BANDS.items() if angle_deg > low), "dark")


def tone_of_color(color: Floats) -> str:
    return tone_of_angle(angle_of_color(color))


def skin_tone(texture: Image) -> str:
    """The band of `BANDS` that a face's skin lies in."""
    return tone_of_color(skin_color(texture))
