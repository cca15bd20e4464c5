"""A photographed sky, as renderers receive it."""

from dataclasses import dataclass

from pedspec.model.arrays import Floats


@dataclass(frozen=True, eq=False)
class Panorama:
    """An equirectangular HDRI, in the units of `Lighting`, whose other fields have been measured from it.

    The sun's own light is cut out of it and is `Lighting.sun`, so a renderer lights the scene with both. The top row is
    the zenith. The middle column lies at the azimuth `yaw_rad`, to the left of +x, and columns run to the right, as in
    Blender: u = 0.5 - (atan2(y, x) - yaw_rad) / 2 pi.
    """

    key: str  # equal keys mean equal `radiance`, so a renderer may keep it from frame to frame
    radiance: Floats  # (rows, 2 * rows, 3) float32, linear RGB; to be multiplied by `gain`
    gain: float
    yaw_rad: float
