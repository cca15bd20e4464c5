"""Free ground in the primary sensor's view, by zone."""

from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.bands import Band
from pedspec.model.geometry import project, vehicle_from_sensor
from pedspec.model.spec import Camera, Lidar
from pedspec.model.street import Street
from pedspec.placement.rectangles import Rectangles
from pedspec.placement.zones import SPILL_M

_SAMPLES = 3000  # which leaves a few dozen in a gap between two cars
_BEARINGS = 1440  # a quarter of a degree apart
_CLEARANCE_M = 0.2  # from a zone's edge and from obstacles; the posed body is checked again
_GRAZE_M = 0.25  # half a body's width, so that cover hides anything from a little of them to all
_BODY_HEIGHTS_M = (0.4, 1.0, 1.6)  # knees, waist and head
_TALLEST_M = 2.0  # of a pedestrian


@dataclass(frozen=True, eq=False)
class Spots:
    points_m: Floats  # (N, 2)
    zones: Ints  # (N,) indices into `Ground.zones`


class Ground:
    def __init__(self, street: Street, names: Container[str], sensor: Camera | Lidar, rng: np.random.Generator) -> None:
        self.zones = [zone for zone in street.zones if zone.name in names]
        self._areas, self._obstacles = (
            Rectangles.of([zone.area for zone in self.zones]),
            Rectangles.of(street.obstacles),
        )
        self._heights_m = np.array([zone.ground_m for zone in self.zones], float)
        self._names = np.array([zone.name for zone in self.zones])
        self._sensor, self._rng = sensor, rng
        self._scattered: dict[Band, dict[str, Spots]] = {}

    def scattered(self, distance_m: Band) -> dict[str, Spots]:
        """Random spots for each zone that has any.

        They are even in bearing and distance rather than in area, which would put most people far away.
        """
        if distance_m not in self._scattered:
            bearings = _bearings_in_view(self._sensor, distance_m)
            count = _SAMPLES if len(bearings) else 0
            bearing = self._rng.choice(bearings, count) + self._rng.uniform(-np.pi, np.pi, count) / _BEARINGS
            self._scattered[distance_m] = self._free(_polar(bearing, self._rng.uniform(*distance_m, count)))
        return self._scattered[distance_m]

    def under_cover(self, people_m: Floats, distance_m: Band) -> dict[str, Spots]:
        """Spots on the lines of sight that graze these people and the street's obstacles, or pass through them."""
        eye = np.array(self._sensor.mount.position_m[:2])
        corners = self._obstacles.corners().reshape(-1, 2)
        lines = []
        for points in (people_m, np.vstack([corners[_in_view(self._sensor, corners)], self._obstacles.centers])):
            near = points[(np.linalg.norm(points, axis=1) < distance_m[1]) & _in_view(self._sensor, points)]
            if len(near):
                lines.append(self._rng.choice(near, _SAMPLES // 2) - eye)
        if not lines:
            return {}
        cover = np.vstack(lines)
        cover_m = np.linalg.norm(cover, axis=1, keepdims=True)
        range_m = self._rng.uniform(np.clip(cover_m, *distance_m), distance_m[1])
        points = eye + cover / cover_m * range_m + self._rng.normal(0, _GRAZE_M, cover.shape)
        return self._free(points[_within(points, distance_m)])

    def throughout(self, distance_m: Band) -> dict[str, Spots]:
        """New spots, as many in a small zone as in a large one. `scattered` has only a few in a gap between cars."""
        zones, areas = self._rng.integers(len(self.zones), size=_SAMPLES), self._areas
        local = self._rng.uniform(-1, 1, (_SAMPLES, 2)) * areas.halves[zones]
        points = areas.centers[zones] + np.einsum("ni,nij->nj", local, areas.axes[zones])
        return self._free(points[_within(points, distance_m)])

    def holds(self, points_m: Floats, zones: Ints, distance_m: Band) -> Bools:
        """(C,) whether all of (C, members, 2) points are free, in range, and in their choice's zone, at its level."""
        flat = points_m.reshape(-1, 2)
        own = np.repeat(zones, points_m.shape[1])
        alike = (self._heights_m[:, None] == self._heights_m[own]) & (self._names[:, None] == self._names[own])
        free = (self._areas.hold(flat, SPILL_M) & alike).any(axis=0) & _within(flat, distance_m)
        free[free] = ~self._obstacles.any_holds(flat[free], _CLEARANCE_M)
        return free.reshape(points_m.shape[:2]).all(axis=1)

    def _free(self, points: Floats) -> dict[str, Spots]:
        points = points[_in_view(self._sensor, points)]
        in_zone = self._areas.hold(points, -_CLEARANCE_M)
        free = np.logical_or.reduce(in_zone)
        free[free] = ~self._obstacles.any_holds(points[free], _CLEARANCE_M)
        zones, chosen = np.nonzero(in_zone & free)
        names = self._names[zones]
        return {name: Spots(points[chosen[names == name]], zones[names == name]) for name in np.unique(names).tolist()}


def _within(points: Floats, distance_m: Band) -> Bools:
    measured_m = np.linalg.norm(points, axis=1)
    return (measured_m >= distance_m[0] - 1e-6) & (measured_m <= distance_m[1] + 1e-6)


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
        return _in_beams(sensor, points)
    seen = np.zeros(len(points), bool)
    for height_m in _BODY_HEIGHTS_M:
        pixels, depth = project(sensor, np.c_[points, np.full(len(points), height_m)])
        seen |= (depth > 0) & (pixels >= 0).all(axis=1) & (pixels <= sensor.size_px).all(axis=1)
    return seen


def _in_beams(lidar: Lidar, points: Floats) -> Bools:
    """Whether someone at each point would be within range, and reach between the lowest and the highest beam."""
    pose = vehicle_from_sensor(lidar.mount)
    ends = np.array([np.c_[points, np.full(len(points), height_m)] for height_m in (0, _TALLEST_M)])
    local = (ends - pose[:3, 3]) @ pose[:3, :3] - (0, 0, lidar.beam_origin_m)
    level_m = np.hypot(local[..., 0], local[..., 1])
    elevations_deg = np.degrees(np.arctan2(local[..., 2], level_m))
    return (
        (elevations_deg.max(axis=0) >= min(lidar.elevations_deg))
        & (elevations_deg.min(axis=0) <= max(lidar.elevations_deg))
        & (level_m.min(axis=0) <= lidar.range_m[1])
    )
