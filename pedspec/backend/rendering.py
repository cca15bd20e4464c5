"""What every camera backend shares: the textures of materials, the exposure, and the coding of light.

Renderers hand over light in 8 bits, as `sqrt(x / (1 + x))`, which holds highlights and shadows alike.
"""

from functools import cache

import cv2
import numpy as np
from cv2.typing import MatLike

from pedspec.model.arrays import Image
from pedspec.model.light import Lighting
from pedspec.model.materials import LAYERS
from pedspec.world.textures.layers import paint_layer

_CODES = np.arange(256) / 255
LIGHT_OF_CODE = _CODES**2 / np.maximum(1 - _CODES**2, 1 / 255)  # (256,) what each code stands for
_BRIGHTEST = 63.0  # the codes above are far apart, so anything brighter is dimmed as a whole to keep its colour
MIDDLE_GREY = 0.17
_STREET_ALBEDO = 0.17


def base_exposure(lighting: Lighting) -> float:
    """The factor on radiance that brings a usual street to the level that its light asks for, before metering."""
    on_ground = np.mean(lighting.ambient) + 0.6 * np.mean(lighting.sun) * lighting.sun_direction[2]
    on_ground += 0.006 * np.mean(lighting.street_lamp)  # their pools, spread over the street
    return float(2**lighting.exposure_ev * MIDDLE_GREY / (_STREET_ALBEDO * on_ground))


def code_light(light: MatLike) -> Image:
    """The codes of (..., 3) exposed light."""
    light = np.abs(np.ascontiguousarray(light, np.float32))  # a filter's rounding may leave it just under 0
    pixels, glaring = light.reshape(-1, 3), np.flatnonzero(light > _BRIGHTEST) // 3
    pixels[glaring] *= _BRIGHTEST / pixels[glaring].max(axis=1, keepdims=True)
    return np.asarray(cv2.convertScaleAbs(np.sqrt(light / (light + 1)), alpha=255), np.uint8)


@cache
def texture_layers() -> Image:
    """Every repeating texture, as (layers, size, size, 3) sRGB."""
    layers = np.stack([paint_layer(layer.name, layer.mean) for layer in LAYERS])
    layers.flags.writeable = False
    return layers
