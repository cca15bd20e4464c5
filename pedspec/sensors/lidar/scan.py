"""A LiDAR's returns from a world: geometry first, then intensity, losses and noise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
from safetensors import numpy as safetensors

from pedspec.model.arrays import Floats, Ints
from pedspec.model.light import Weather
from pedspec.model.materials import MATERIALS, ROAD
from pedspec.model.spec import FADING_FROM_M, Lidar
from pedspec.model.world import Pedestrian
from pedspec.sensors.lidar.surfaces import Surfaces, surfaces
from pedspec.sensors.lidar.weather import coated, false_echoes, reach_gain
from pedspec.sensors.occlusion import NOBODY
from pedspec.sensors.tracing import Tracer
from pedspec.sensors.views import lidar_view

_DEPTH_M = np.array([material.lidar_depth_m for material in MATERIALS], np.float32)
_LOSS = np.array([material.lidar_loss for material in MATERIALS], np.float32)
# The intensity at a grazing angle, as a share of that head on. Gloss sends nothing back well before that.
_AT_A_SLANT = np.array([0.65 if each.roughness > 0.3 or each.retro else -0.5 for each in MATERIALS], np.float32)
_RIM_ECHO = 0.5  # the most that is left of an echo when only the beam's rim meets the surface
_RIM_DELAY = 4  # the faintest of those trip the detector late, by this many standard deviations of the noise
_OUTLINE_LOSS = 0.5  # of the beams on a body's outline, where real scans have their only gaps in a person
_FULL_RANGE_REFLECTANCE = 0.5  # a surface this bright, met head on, returns from the sensor's whole range
_NOISE_LIMIT = 3  # standard deviations
_LEFT_BY_WEATHER = 5  # of a person's returns, so that no label is emptied by it
_FALSE_INTENSITY = 0.06  # at most
_LOWEST_LEAF_M = 0.15  # over the road, so that no beam goes through a hedge into the pavement
_DRY_NIGHT = Weather()

Heights = Callable[[Floats], Floats]  # of (N, 3) points in the vehicle's frame, over the ground


class Firings(NamedTuple):
    origin: Floats  # (3,) in the vehicle's frame
    beams: Floats  # (R, 3) likewise
    own_beams: Floats  # (R, 3) in the LiDAR's frame
    rings: Ints  # (R,) counted from the top


@dataclass(frozen=True, eq=False)
class Scan:
    points: Floats  # (N, 4) float32: x, y, z in the LiDAR's frame, and intensity
    owners: Ints  # (N,) int16: the index of the person hit, or NOBODY
    triangles: Ints  # (N,) int32: which of the street's was hit, or less than 0 as in `Surfaces`
    labels: Ints | None = None  # as in `model.points`, where the spec asks for them
    times_s: Floats | None = None  # (N,) float32, after the frame's time; None for a scan that took an instant

    def to_bytes(self) -> bytes:
        return safetensors.save({name: array for name, array in vars(self).items() if array is not None})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**safetensors.load(data))


def _over_level_ground(points_m: Floats) -> Floats:
    return points_m[:, 2]


def scan(
    tracer: Tracer,
    people: Sequence[Pedestrian],
    lidar: Lidar,
    rng: np.random.Generator,
    keep: int = 0,
    weather: Weather = _DRY_NIGHT,
    heights_m: Heights = _over_level_ground,
) -> Scan:
    """One turn of the sensor. Losses leave each person at least `keep` of their returns."""
    view = lidar_view(lidar)
    fired = Firings(view.origin, view.beams, view.own_beams, view.rings)
    return returns(surfaces(tracer, people, view), fired, lidar, rng, keep, weather, heights_m)


def returns(
    met: Surfaces,
    fired: Firings,
    lidar: Lidar,
    rng: np.random.Generator,
    keep: int = 0,
    weather: Weather = _DRY_NIGHT,
    heights_m: Heights = _over_level_ground,
) -> Scan:
    """What the sensor reports of the surfaces that its beams met."""
    count = len(fired.rings)
    # A draw for every ray, hit or not, so that a change in one place leaves the rest of the scan as it was.
    chance, fading = rng.random((2, count), np.float32)
    jitter, speckle = _two_normals(count, rng)
    errors_m = _range_errors_m(lidar, fired.rings, jitter, rng)

    near, far = lidar.range_m
    facing = np.abs(reduce(np.add, (met.normals * fired.beams).T))  # quicker than a sum along rows of three
    in_range = (met.distance_m >= near) & (met.distance_m <= far)
    # The echo falls with the square of the range. Rough surfaces lose less at a slant than Lambert's law says.
    reach_m = far * reach_gain(weather) / _FULL_RANGE_REFLECTANCE**0.5 * np.sqrt(np.cbrt(facing)) * (0.7 + 0.6 * fading)
    surviving = (1 - lidar.dropout) * (1 - _LOSS).take(met.materials)
    surviving[met.grazed & (met.triangles < 0)] *= 1 - _OUTLINE_LOSS
    echo = met.reflectance
    in_dry_air = returned = in_range & (met.distance_m < reach_m * np.sqrt(echo)) & (chance < surviving)
    if weather.extinction_per_m:
        distance_m = np.minimum(met.distance_m, far)
        upward = met.normals[:, 2] * (met.owners == NOBODY)  # people shed water and snow
        echo, mirrored = coated(echo, upward, ROAD.take(met.materials), facing, weather, rng)
        echo = echo * np.exp(-2 * weather.extinction_per_m * distance_m)  # there and back
        returned = in_range & (distance_m < reach_m * np.sqrt(echo)) & (chance < surviving * (1 - mirrored))

    kept = np.zeros(count, bool)
    of_people = np.flatnonzero(in_range & (met.owners != NOBODY))
    for index in np.unique(met.owners[of_people]).tolist():
        own = of_people[met.owners[of_people] == index]
        least = max(keep, min(int(in_dry_air[own].sum()), _LEFT_BY_WEATHER))
        kept[own[np.lexsort((chance[own], ~in_dry_air[own], ~returned[own]))[:least]]] = True
    returned = returned | kept

    measured_m = met.distance_m + errors_m
    leafy = np.flatnonzero((_DEPTH_M > 0).take(met.materials) & returned)
    beams = fired.beams.take(leafy, axis=0)
    over_m = heights_m(fired.origin + beams * met.distance_m[leafy, None]) - _LOWEST_LEAF_M
    above_road_m = over_m / np.maximum(-beams[:, 2], 1e-6)
    inward_m = 3 * _DEPTH_M[met.materials[leafy]] * (1 - fading[leafy]) ** 2
    measured_m[leafy] += np.minimum(inward_m, above_road_m.clip(0, far - met.distance_m[leafy]))
    shaded = echo * (facing + _AT_A_SLANT.take(met.materials) * (1 - facing)) * (1 + lidar.intensity_speckle * speckle)
    rims = np.flatnonzero(met.grazed)
    shaded[rims] *= _RIM_ECHO * fading[rims]
    measured_m[rims] += _RIM_DELAY * lidar.noise_m * (1 - fading[rims])
    intensity = _readings(lidar, fired.rings, shaded, met.distance_m)
    met.distance_m[kept] = 0  # so that nothing comes before them
    false, false_m = false_echoes(met.distance_m, returned, lidar.range_m, weather, rng)
    returned[false], measured_m[false], met.owners[false] = True, false_m, NOBODY
    met.triangles[false] = -1
    intensity[false] = _FALSE_INTENSITY * fading[false]

    rays = np.flatnonzero(returned)
    points = np.empty((len(rays), 4), np.float32)
    measured_m = measured_m[rays]
    for axis, along in enumerate(fired.own_beams.T):  # numpy is slow on rows of three
        points[:, axis] = along[rays] * measured_m
    points[:, 2] += lidar.beam_origin_m
    points[:, 3] = np.clip(np.round(intensity[rays], 2), 0, 0.99)
    return Scan(points, met.owners[rays], met.triangles[rays])


def _two_normals(count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Independent standard normal draws by Box and Muller's method, which is twice as quick as numpy's own."""
    size, turn = rng.random((2, count), np.float32)
    size, turn = np.sqrt(-2 * np.log(1 - size)), 2 * np.pi * turn
    return size * np.cos(turn), size * np.sin(turn)


def _range_errors_m(lidar: Lidar, rings: Ints, jitter: Floats, rng: np.random.Generator) -> Floats:
    """(R,) from a standard normal draw for each ray. A beam that is out of calibration is so for the whole turn."""
    shared = rng.uniform(-1, 1, len(lidar.elevations_deg)).astype(np.float32) * (3 * lidar.ring_noise) ** 0.5
    errors = jitter * (1 - lidar.ring_noise) ** 0.5 + shared.take(rings)
    return lidar.noise_m * np.clip(errors, -_NOISE_LIMIT, _NOISE_LIMIT)


def _readings(lidar: Lidar, rings: Ints, echo: Floats, distance_m: Floats) -> Floats:
    """(R,) intensities. A sensor makes up for the range only so far, and no two of its beams agree."""
    readings = lidar.intensity_gain * echo
    readings -= lidar.intensity_fading * np.clip(distance_m - FADING_FROM_M, 0, lidar.range_m[1])
    if lidar.intensity_offsets:
        readings += np.array(lidar.intensity_offsets[::-1], np.float32).take(rings)
    return np.where(readings > lidar.intensity_floor, readings, 0)
