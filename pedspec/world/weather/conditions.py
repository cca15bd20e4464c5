"""What is in the air and on the ground, as plain data that cameras and LiDARs share."""

import math
from dataclasses import dataclass

import numpy as np

from pedspec.world.tables import table

_LEAST_CONTRAST = 0.4  # what the air leaves of the farthest person, however thick the weather
_CONTRAST_AT_VISIBILITY = 0.05  # as meteorologists define it


@dataclass(frozen=True)
class Weather:
    """The default is a dry night."""

    extinction_per_m: float = 0.0  # of fog, rain or snow: exp(-extinction * distance) of the light gets through
    rain: float = 0.0  # 0 to 1, a downpour
    snowfall: float = 0.0  # 0 to 1
    wetness: float = 0.0  # 0 to 1, of what faces up; it darkens them and makes them glossy
    puddles: float = 0.0  # the share of level ground under standing water
    snow_cover: float = 0.0  # the share of what faces up that is white, people aside
    road_snow: float = 0.0  # the same on the road, which is all ground lower than ROAD_LEVEL_M
    sunlight: float = 0.0  # 0 to 1: the sun's infrared, against which a LiDAR listens


ROAD_LEVEL_M = 0.05


def weather_ranges(time: str, weather: str, farthest_m: float) -> dict[str, tuple[float, float]]:
    """All that a frame's `Weather` depends on besides chance. Nobody stands farther away than `farthest_m`."""
    row = table("weather")[weather]
    ranges = {name: (float(low), float(high)) for name, (low, high) in row["ranges"].items()}
    if visibility_m := ranges.pop("visibility_m", None):
        # The whole range moves out, so that a scenario of far people still has thick and thin weather.
        least_m = farthest_m * math.log(_CONTRAST_AT_VISIBILITY) / math.log(_LEAST_CONTRAST)
        per_m = -math.log(_CONTRAST_AT_VISIBILITY) / max(least_m / visibility_m[0], 1)
        ranges["extinction_per_m"] = per_m / visibility_m[1], per_m / visibility_m[0]
    sunlight = float(table("lighting")[time][row["sky"]]["sunlight"])
    return ranges | {"sunlight": (sunlight, sunlight)}


def draw_weather(time: str, weather: str, rng: np.random.Generator, farthest_m: float) -> Weather:
    """One draw sets how heavy it is, so that a downpour has the wettest road and the shortest view."""
    heaviness = rng.random()
    ranges = weather_ranges(time, weather, farthest_m)
    return Weather(**{name: low + heaviness * (high - low) for name, (low, high) in ranges.items()})
