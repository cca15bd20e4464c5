"""What every camera backend shares: the textures of materials, the exposure, and the coding of light.

Renderers hand over light in 8 bits, as `sqrt(x / (1 + x))`, which holds highlights and shadows alike.
"""

from dataclasses import replace

import cv2
import numpy as np
from cv2.typing import MatLike

from pedspec.model.arrays import Floats, Image
from pedspec.model.light import Lighting
from pedspec.model.materials import LAYERS
from pedspec.model.mesh import Mesh
from pedspec.model.world import World
from pedspec.world.light.lighting import scaled
from pedspec.world.textures.layers import paint_layer

_CODES = np.arange(256) / 255
LIGHT_OF_CODE = _CODES**2 / np.maximum(1 - _CODES**2, 1 / 255)  # (256,) what each code stands for
_BRIGHTEST = 63.0  # the codes above are far apart, so anything brighter is dimmed as a whole to keep its colour
MIDDLE_GREY = 0.17
_STREET_ALBEDO = 0.17
_RADIANCES = ("sun", "ambient", "zenith", "horizon", "aureole", "cloud_lit", "cloud_shade", "street_lamp", "headlight")


def built_street(world: World) -> tuple[tuple[Mesh, ...], Floats]:
    """The street's meshes, as one tuple for all frames that share them, and (meshes, 4, 4) into the world frame."""
    if world.built and len(world.built) == len(world.street):
        return world.built, world.world_from_vehicle @ world.vehicle_from_built
    return world.street, np.broadcast_to(world.world_from_vehicle, (len(world.street), 4, 4))


def light_on_ground(lighting: Lighting) -> float:
    """The radiance of white ground in a usual street."""
    on_ground = np.mean(lighting.ambient) + 0.6 * np.mean(lighting.sun) * lighting.sun_direction[2]
    # The lamps' pools, spread over the street, or where they are off the headlights'.
    return float(on_ground + (0.006 * np.mean(lighting.street_lamp) or 0.0002 * np.mean(lighting.headlight)))


def base_exposure(lighting: Lighting) -> float:
    """The factor on radiance that brings a usual street to the level that its light asks for, before metering."""
    return float(2**lighting.exposure_ev * MIDDLE_GREY / (_STREET_ALBEDO * light_on_ground(lighting)))


def exposed(lighting: Lighting) -> Lighting:
    """With every source multiplied by `base_exposure`."""
    exposure, panorama = base_exposure(lighting), lighting.panorama
    return replace(
        lighting,
        **{name: scaled(getattr(lighting, name), exposure) for name in _RADIANCES},  # type: ignore[arg-type]
        lamp_level=exposure * lighting.lamp_level,
        panorama=panorama and replace(panorama, gain=exposure * panorama.gain),
    )


def code_light(light: MatLike) -> Image:
    """The codes of (..., 3) exposed light."""
    light = np.abs(np.ascontiguousarray(light, np.float32))  # a filter's rounding may leave it just under 0
    pixels, glaring = light.reshape(-1, 3), np.flatnonzero(light > _BRIGHTEST) // 3
    pixels[glaring] *= _BRIGHTEST / pixels[glaring].max(axis=1, keepdims=True)
    return np.asarray(cv2.convertScaleAbs(np.sqrt(light / (light + 1)), alpha=255), np.uint8)


def texture_layers() -> Image:
    """Every repeating texture, as (layers, size, size, 3) sRGB."""
    return np.stack([paint_layer(layer.name, layer.mean) for layer in LAYERS])
