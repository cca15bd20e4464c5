"""The light of one frame, as plain data that any renderer can read."""

from dataclasses import dataclass

import numpy as np

from pedspec.model.panorama import Panorama
from pedspec.model.spec import Vec3
from pedspec.world.tables import table
from pedspec.world.weather.conditions import Weather, draw_weather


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
    lamp_level: float  # what glows emits its colour * `glow` * this * `lamp_color`; 0 while the lights are off
    exposure_ev: float  # how much brighter than its meter says the camera makes the picture
    contrast: float  # the slope of the camera's tone curve in the shadows, on logarithmic axes
    lamp_color: Vec3
    street_lamp: Vec3  # 1 m under each. `lamps.lamps_of` places these and the headlights in a world
    headlight: Vec3  # 1 m along the middle of a vehicle's beam
    weather: Weather  # fog takes the colour of `horizon`
    panorama: Panorama | None = None  # the user's HDRI, which is then the sky in place of the colours and clouds above


def scaled(color: Vec3, level: float) -> Vec3:
    return color[0] * level, color[1] * level, color[2] * level


def draw_lighting(time: str, weather: str, rng: np.random.Generator, farthest_m: float = 40) -> Lighting:
    """One of the many skies that `time` and `weather` allow. People as far as `farthest_m` stay in sight."""
    skies = table("lighting")[time]
    ranges = skies[table("weather")[weather]["sky"]] | skies["lights"]

    def number(name: str) -> float:
        return float(rng.uniform(*ranges[name]))

    def color(name: str, level: float = 1.0) -> Vec3:
        first, last = np.array(ranges[name])
        red, green, blue = (level * (first + rng.random() * (last - first))).tolist()
        return red, green, blue

    azimuth_rad, elevation_rad = rng.uniform(0, 2 * np.pi), np.radians(number("sun_elevation_deg"))
    if "sun_ahead" in ranges and rng.random() < ranges["sun_ahead"]:
        azimuth_rad = np.radians(number("sun_azimuth_deg"))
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
        exposure_ev=number("exposure_ev") + table("weather")[weather].get("brighter_ev", 0),
        contrast=number("contrast"),
        lamp_color=(lamp_color := color("lamp_color")),
        street_lamp=scaled(lamp_color, number("street_lamp")),
        headlight=color("headlight_color", number("headlight")),
        # From a stream of its own, so that the time of day leaves it as it is.
        weather=draw_weather(time, weather, rng.spawn(1)[0], farthest_m),
    )
