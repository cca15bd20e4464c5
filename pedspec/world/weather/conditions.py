"""Drawing a frame's weather."""

import math
from typing import Any

import numpy as np

from pedspec.model.light import Weather
from pedspec.world.tables import table

_LEAST_CONTRAST = 0.4  # what the air leaves of the farthest person, however thick the weather
_CONTRAST_AT_VISIBILITY = 0.05  # as meteorologists define it


def weathers() -> dict[str, Any]:
    return table("weather", "weather")


def weather_ranges(time: str, weather: str, farthest_m: float) -> dict[str, tuple[float, float]]:
    """All that a frame's `Weather` depends on besides chance. Nobody stands farther away than `farthest_m`."""
    row = weathers()[weather]
    ranges = {name: (float(low), float(high)) for name, (low, high) in row["ranges"].items()}
    if visibility_m := ranges.pop("visibility_m", None):
        # The whole range moves out, so that a scenario of far people still has thick and thin weather.
        least_m = farthest_m * math.log(_CONTRAST_AT_VISIBILITY) / math.log(_LEAST_CONTRAST)
        per_m = -math.log(_CONTRAST_AT_VISIBILITY) / max(least_m / visibility_m[0], 1)
        ranges["extinction_per_m"] = per_m / visibility_m[1], per_m / visibility_m[0]
    sunlight = float(row["sunlight"].get(time, 0))
    return ranges | {"sunlight": (sunlight, sunlight)}


def draw_weather(time: str, weather: str, rng: np.random.Generator, farthest_m: float) -> Weather:
    """One draw sets how heavy it is, so that a downpour has the wettest road and the shortest view."""
    heaviness = rng.random()
    ranges = weather_ranges(time, weather, farthest_m)
    return Weather(**{name: low + heaviness * (high - low) for name, (low, high) in ranges.items()})
