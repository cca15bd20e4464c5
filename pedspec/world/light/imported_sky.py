"""A frame's light, taken from one of the user's HDRIs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pedspec.backend.assets import load
from pedspec.model.arrays import Floats
from pedspec.model.assets import OpenAsset
from pedspec.model.geometry import yaw_rotation
from pedspec.model.light import Lighting, Panorama
from pedspec.model.spec import Vec3
from pedspec.world.assets.hdri import read_sky
from pedspec.world.assets.library import choose, of_kind


def under_imported_sky(
    lighting: Lighting, time: str, weather: str, rng: np.random.Generator, assets: Sequence[OpenAsset]
) -> Lighting:
    """An HDRI has no units, so it is made as bright as the sky that it replaces, and lamps keep their strength."""
    suitable = [sky for sky in of_kind(assets, "hdri") if (sky.asset.time, sky.asset.weather) == (time, weather)]
    hdri = choose(suitable, rng.random())
    if hdri is None:
        return lighting
    sky, yaw_rad = load(read_sky, hdri), float(rng.uniform(0, 2 * np.pi))
    wanted = np.mean(lighting.ambient) + np.mean(lighting.sun) * max(lighting.sun_direction[2], 0)
    gain = float(hdri.asset.scale * wanted / (sky.ambient.mean() + sky.sun.mean() * sky.sun_direction[2]))
    return replace(
        lighting,
        sun_direction=_vector(yaw_rotation(yaw_rad) @ sky.sun_direction),
        sun=_vector(gain * sky.sun),
        ambient=_vector(gain * sky.ambient),
        zenith=_vector(gain * sky.zenith),
        horizon=_vector(gain * sky.horizon),
        aureole=(0.0, 0.0, 0.0),
        cloud_cover=0.0 if sky.sun.any() else 1.0,
        panorama=Panorama(hdri.key, sky.radiance, gain, yaw_rad),
    )


def _vector(values: Floats) -> Vec3:
    x, y, z = values.tolist()
    return x, y, z
