"""The sRGB curve, and how bright each primary is."""

import numpy as np

from pedspec.model.arrays import Array, Floats

LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # BT.601's weights, which JPEG uses, for sRGB values
XYZ_FROM_LINEAR = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
LUMINANCE = XYZ_FROM_LINEAR[1].astype(np.float32)  # for linear values


def linear_from_srgb(levels: Array) -> Floats:
    """From levels of 0 to 255, to light of 0 to 1."""
    coded = levels / 255
    return np.where(coded > 0.04045, ((coded + 0.055) / 1.055) ** 2.4, coded / 12.92)


def srgb_from_linear(light: Floats) -> Floats:
    """From light of 0 to 1, to levels of 0 to 255 that are not rounded."""
    return 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def tint(levels: Array, color: Floats) -> Floats:
    """(..., 3) sRGB levels under a linear colour, as a renderer multiplies the two."""
    return srgb_from_linear(linear_from_srgb(np.arange(256))[:, None] * color)[levels, [0, 1, 2]]
