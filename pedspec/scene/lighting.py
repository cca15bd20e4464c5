"""The light of one frame, as plain data that any renderer can read."""

from dataclasses import dataclass

import numpy as np

from pedspec.scene.tables import table
from pedspec.spec.model import Vec3


@dataclass(frozen=True)
class Lighting:
    """Colours are linear RGB: the radiance of the sky, or of a white matt surface that faces the source."""

    sun_direction: Vec3  # a unit vector towards the sun, in the vehicle's frame
    sun: Vec3
    ambient: Vec3  # from the whole sky, on level ground
    zenith: Vec3
    horizon: Vec3
    aureole: Vec3  # added to the sky around the sun
    cloud_cover: float  # 0 to 1
    cloud_lit: Vec3
    cloud_shade: Vec3
    pattern: tuple[float, float]  # each 0 to 1; picks the shapes of the clouds
    haze_m: float  # the distance at which haze leaves half the contrast
    lamp_level: float  # scales what glows, and the light under street lamps; 0 while the lights are off
    exposure_ev: float  # how much brighter than its meter says the camera makes the picture
    contrast: float  # the slope of the camera's tone curve in the shadows, on logarithmic axes


def draw_lighting(time: str, weather: str, rng: np.random.Generator) -> Lighting:
    """One of the many skies that `time` and `weather` allow."""
    ranges = table("lighting")[time][weather]

    def number(name: str) -> float:
        return float(rng.uniform(*ranges[name]))

    def color(name: str, level: float = 1.0) -> Vec3:
        first, last = np.array(ranges[name])
        red, green, blue = (level * (first + rng.random() * (last - first))).tolist()
        return red, green, blue

    azimuth_rad, elevation_rad = rng.uniform(0, 2 * np.pi), np.radians(number("sun_elevation_deg"))
    level = np.cos(elevation_rad)
    return Lighting(
        sun_direction=(
            float(level * np.cos(azimuth_rad)),
            float(level * np.sin(azimuth_rad)),
            float(np.sin(elevation_rad)),
        ),
        sun=color("sun_color", number("sun_level")),
        ambient=color("ambient"),
        zenith=color("zenith"),
        horizon=color("horizon"),
        aureole=color("aureole"),
        cloud_cover=number("cloud_cover"),
        cloud_lit=color("cloud_lit"),
        cloud_shade=color("cloud_shade"),
        pattern=(rng.random(), rng.random()),
        haze_m=number("haze_m"),
        lamp_level=number("lamp_level"),
        exposure_ev=number("exposure_ev"),
        contrast=number("contrast"),
    )
