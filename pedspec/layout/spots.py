"""Free ground in the primary sensor's view, by zone."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pedspec.arrays import Bools, Floats
from pedspec.layout.rectangles import Rectangles
from pedspec.scene.street import Street, Zone
from pedspec.sensors.geometry import project
from pedspec.spec.model import Camera, Lidar, Scenario

_SAMPLES = 3000
_BEARINGS = 1440
_CLEARANCE_M = 0.2  # from a zone's edge and from obstacles; the posed body is checked again
_BODY_HEIGHTS_M = (0.4, 1.0, 1.6)


@dataclass(frozen=True)
class Spot:
    x_m: float
    y_m: float
    zone: Zone


def find_spots(
    street: Street, scenario: Scenario, sensor: Camera | Lidar, rng: np.random.Generator
) -> dict[str, list[Spot]]:
    """Random spots for each of the scenario's zones that has any.

    They are even in bearing and distance rather than in area, which would put most people far away.
    """
    bearings = _bearings_in_view(sensor, scenario.distance_m)
    zones = [zone for zone in street.zones if scenario.zones.get(zone.name)]
    if not len(bearings) or not zones:
        return {}
    bearing = rng.choice(bearings, _SAMPLES) + rng.uniform(-np.pi, np.pi, _SAMPLES) / _BEARINGS
    points = _polar(bearing, rng.uniform(*scenario.distance_m, _SAMPLES))
    points = points[_in_view(sensor, points)]
    in_zone = Rectangles.of([zone.area for zone in zones]).hold(points, -_CLEARANCE_M)
    free = np.logical_or.reduce(in_zone)
    free[free] = ~Rectangles.of(street.obstacles).hold(points[free], _CLEARANCE_M).any(axis=0)
    spots: dict[str, list[Spot]] = {}
    for zone, inside in zip(zones, in_zone & free, strict=True):
        if inside.any():
            spots.setdefault(zone.name, []).extend(Spot(x, y, zone) for x, y in points[inside].tolist())
    return spots


@lru_cache(maxsize=64)
def _bearings_in_view(sensor: Camera | Lidar, distance_m: tuple[float, float]) -> Floats:
    bearings = np.linspace(-np.pi, np.pi, _BEARINGS, endpoint=False)
    near, far = np.maximum(distance_m, 0.1).tolist()
    seen = [_in_view(sensor, _polar(bearings, distance)) for distance in np.geomspace(near, far, 12)]
    return bearings[np.any(seen, axis=0)]


def _polar(bearing_rad: Floats, distance_m: Floats) -> Floats:
    return np.stack([distance_m * np.cos(bearing_rad), distance_m * np.sin(bearing_rad)], axis=1)


def _in_view(sensor: Camera | Lidar, points: Floats) -> Bools:
    if isinstance(sensor, Lidar):
        return np.ones(len(points), bool)
    seen = np.zeros(len(points), bool)
    for height_m in _BODY_HEIGHTS_M:
        pixels, depth = project(sensor, np.c_[points, np.full(len(points), height_m)])
        seen |= (depth > 0) & (pixels >= 0).all(axis=1) & (pixels <= sensor.size_px).all(axis=1)
    return seen
