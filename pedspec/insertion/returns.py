"""A recorded scan, with its own rays cast again at what was inserted."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pedspec.insertion.occluders import RecordedTracer
from pedspec.insertion.rays import RecordedRays
from pedspec.model.arrays import Bools, Floats
from pedspec.model.spec import Lidar
from pedspec.model.world import Pedestrian
from pedspec.sensors.lidar.scan import Firings, Scan, returns
from pedspec.sensors.lidar.surfaces import Surfaces, add_people
from pedspec.sensors.occlusion import NOBODY

_STREET_ECHO = 0.2  # the mean intensity of a street's near returns at a gain of 1, as in KITTI's scans
_FEWEST_ON_A_RING = 100
_AROUND = 7  # rings, which see nearly the same


class Recast(NamedTuple):
    lost: Bools  # (N,) of the recorded points
    added: Scan


def recast(
    tracer: RecordedTracer, actors: Sequence[Pedestrian], rays: RecordedRays, rng: np.random.Generator, keep: int
) -> Recast:
    """A ray that meets an actor loses its old return, whether or not the sensor hears the new one."""
    count = rays.count
    whole = Surfaces(
        np.full(count, np.inf, np.float32),
        np.zeros((count, 3), np.float32),
        np.zeros(count, np.float32),
        np.zeros(count, np.uint8),
        np.full(count, NOBODY, np.int16),
        np.zeros(count, bool),
        np.full(count, -1, np.int32),
    )
    add_people(whole, tracer, actors, rays)  # type: ignore[arg-type]
    hit = np.isfinite(whole.distance_m)
    met = np.flatnonzero(hit)
    lidar = _with_response(rays)
    fired = Firings(
        rays.origin, rays.directions(met), rays.own_directions(met), len(rays.rings_rad) - 1 - rays.rings(met)
    )
    surfaces = Surfaces(*(values[met] for values in vars(whole).values()))
    return Recast(hit[: len(rays.points)], returns(surfaces, fired, lidar, rng, keep))


def _with_response(rays: RecordedRays) -> Lidar:
    """Its intensities take their scale, their floor and each ring's offset from the scan itself."""
    intensities, rings = rays.near_intensities()
    if not intensities.any():
        return replace(rays.lidar, intensity_gain=0, intensity_offsets=())
    gain, count = float(intensities.mean()) / _STREET_ECHO, len(rays.rings_rad)
    counts = np.bincount(rings, minlength=count)
    known = counts >= _FEWEST_ON_A_RING
    offsets = np.zeros(count)
    if known.sum() > _AROUND:
        offsets[known] = _excess(np.bincount(rings, intensities, count)[known] / counts[known])
    scale = gain / rays.lidar.intensity_gain
    return replace(
        rays.lidar,
        intensity_gain=gain,
        intensity_offsets=tuple(offsets.tolist()),
        intensity_fading=rays.lidar.intensity_fading * scale,
        intensity_floor=rays.lidar.intensity_floor * scale,
    )


def _excess(means: Floats) -> Floats:
    around = np.lib.stride_tricks.sliding_window_view(np.pad(means, _AROUND // 2, "reflect"), _AROUND)
    return means - np.median(around, axis=1)
