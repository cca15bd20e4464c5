"""What the gates look at: a small copy of the texture, in logarithms.

A difference of logarithms is a ratio, so a shadow or a blotch measures the same on dark skin as on light skin.
"""

from functools import cache

import cv2
import numpy as np

from pedspec.backend.face_layout import Box, skin_color
from pedspec.model.arrays import Floats, Image
from pedspec.model.color import LUMA

SIZE = 128
SKIN_BOX = Box(0.1875, 0.125, 0.8125, 0.9375)  # holds `skin_mask`

# Keeps rounding and JPEG noise in near-black pixels from counting as large ratios.
_PEDESTAL = 12
_EYES_AND_NOSE = Box(0.28, 0.34, 0.72, 0.51)
_USUAL_CONTRAST = 0.05
# The left half of the face and neck, clear of the hair and the ears.
_OUTLINE = [
    (0.5, 0.165),
    (0.37, 0.17),
    (0.3, 0.225),
    (0.265, 0.31),
    (0.25, 0.43),
    (0.21, 0.48),
    (0.2, 0.62),
    (0.2, 0.93),
    (0.5, 0.93),
]


def opponent(colors: Floats | Image) -> Floats:
    """(..., 3) sRGB in 0..255 as logarithms: of luma, of red over green and of blue over green."""
    lifted = np.asarray(colors, np.float32) + _PEDESTAL
    red, green, blue = np.moveaxis(np.log(lifted), -1, 0)
    return np.stack([np.log(lifted @ LUMA), red - green, blue - green], axis=-1)


def levelled(texture: Image) -> Image:
    """The texture with no more contrast around its skin colour than light faces have.

    Highlights and a camera's tone curve give dark skin larger ratios everywhere, which would otherwise count as faults.
    """
    skin = skin_color(texture) + _PEDESTAL
    luma = opponent(texture[_EYES_AND_NOSE.slices(SIZE)])[..., 0]
    contrast = np.median(np.abs(blurred(luma, 0.8) - blurred(luma, 4)))
    excess = np.clip(contrast / _USUAL_CONTRAST, 1, np.interp(skin @ LUMA, (130, 185), (2.6, 1)))
    curves = skin * ((np.arange(256)[:, None] + _PEDESTAL) / skin) ** (1 / excess) - _PEDESTAL
    return np.asarray(cv2.LUT(texture, curves.round().clip(0, 255).astype(np.uint8)[None]), np.uint8)


def blurred(image: Floats, sigma_px: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma_px), np.float32)


def halved(image: Floats) -> Floats:
    return (image[::2, ::2] + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2]) / 4


@cache
def skin_mask() -> Floats:
    """(SIZE, SIZE): 1 on the face and neck."""
    half = np.zeros((SIZE, SIZE // 2), np.uint8)
    cv2.fillPoly(half, [np.round(np.array(_OUTLINE) * SIZE).astype(np.int32)], (1,))
    return np.hstack([half, half[:, ::-1]]).astype(np.float32)
