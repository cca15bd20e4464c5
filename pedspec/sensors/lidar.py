"""A LiDAR's returns from a world: geometry first, then intensity, losses and noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from safetensors import numpy as safetensors

from pedspec.arrays import Floats, Ints
from pedspec.scene.materials import MATERIALS
from pedspec.scene.weather import Weather
from pedspec.scene.world import Pedestrian
from pedspec.sensors.lidar_weather import coated, false_echoes, reach_gain
from pedspec.sensors.tracing import NOBODY, Occlusion, Tracer
from pedspec.sensors.views import LidarView, lidar_view
from pedspec.spec.model import Lidar

_REFLECTANCE = np.array([material.reflectance for material in MATERIALS], np.float32)
_LOSS = np.array([material.lidar_loss for material in MATERIALS], np.float32)
_FULL_RANGE_REFLECTANCE = 0.5  # a surface this bright, met head on, returns from the sensor's whole range
_SPECKLE = 0.12  # relative spread of the intensity
_NOISE_LIMIT = 3  # standard deviations
_LEFT_BY_WEATHER = 5  # of a person's returns, so that no label is emptied by it
_FALSE_INTENSITY = 0.06  # at most
_DRY_NIGHT = Weather()


@dataclass(frozen=True, eq=False)
class Scan:
    points: Floats  # (N, 4) float32: x, y, z in the LiDAR's frame, and intensity
    owners: Ints  # (N,) int16: the index of the person hit, or NOBODY

    def to_bytes(self) -> bytes:
        return safetensors.save({"points": self.points, "owners": self.owners})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**safetensors.load(data))


@dataclass(frozen=True, eq=False)
class _Surfaces:
    """What each ray meets first."""

    distance_m: Floats  # (R,) infinite for the sky
    normals: Floats  # (R, 3)
    reflectance: Floats  # (R,)
    loss: Floats  # (R,)
    owners: Ints  # (R,)


def scan(
    tracer: Tracer,
    people: Sequence[Pedestrian],
    lidar: Lidar,
    rng: np.random.Generator,
    keep: int = 0,
    weather: Weather = _DRY_NIGHT,
) -> Scan:
    """One turn of the sensor. Losses leave each person at least `keep` of their returns."""
    view = lidar_view(lidar)
    met = _surfaces(tracer, people, view)
    # A draw for every ray, hit or not, so that a change in one place leaves the rest of the scan as it was.
    chance, fading = rng.random((2, view.count), np.float32)
    jitter, speckle = rng.standard_normal((2, view.count), np.float32)

    near, far = lidar.range_m
    facing = np.abs(np.einsum("ij,ij->i", met.normals, view.beams))
    in_range = (met.distance_m >= near) & (met.distance_m <= far)
    # The echo falls with the square of the range. Rough surfaces lose less at a slant than Lambert's law says.
    reach_m = far * reach_gain(weather) / _FULL_RANGE_REFLECTANCE**0.5 * np.sqrt(np.cbrt(facing)) * (0.7 + 0.6 * fading)
    surviving = (1 - lidar.dropout) * (1 - met.loss)
    echo = met.reflectance
    in_dry_air = returned = in_range & (met.distance_m < reach_m * np.sqrt(echo)) & (chance < surviving)
    if weather.extinction_per_m:
        distance_m = np.minimum(met.distance_m, far)
        height_m = view.origin[2] + distance_m * view.beams[:, 2]
        upward = met.normals[:, 2] * (met.owners == NOBODY)  # people shed water and snow
        echo, mirrored = coated(echo, upward, height_m, facing, weather, rng)
        echo = echo * np.exp(-2 * weather.extinction_per_m * distance_m)  # there and back
        returned = in_range & (distance_m < reach_m * np.sqrt(echo)) & (chance < surviving * (1 - mirrored))

    kept = np.zeros(view.count, bool)
    of_people = np.flatnonzero(in_range & (met.owners != NOBODY))
    for index in range(len(people)):
        own = of_people[met.owners[of_people] == index]
        least = max(keep, min(int(in_dry_air[own].sum()), _LEFT_BY_WEATHER))
        kept[own[np.lexsort((chance[own], ~in_dry_air[own], ~returned[own]))[:least]]] = True
    returned = returned | kept

    measured_m = met.distance_m + lidar.noise_m * np.clip(jitter, -_NOISE_LIMIT, _NOISE_LIMIT)
    # Sensors report reflectivity with the range compensated, in steps of a hundredth.
    intensity = echo * (0.65 + 0.35 * facing) * (1 + _SPECKLE * speckle)
    met.distance_m[kept] = 0  # so that nothing comes before them
    false, false_m = false_echoes(met.distance_m, returned, lidar.range_m, weather, rng)
    returned[false], measured_m[false], met.owners[false] = True, false_m, NOBODY
    intensity[false] = _FALSE_INTENSITY * fading[false]

    rays = np.flatnonzero(returned)
    points = np.empty((len(rays), 4), np.float32)
    points[:, :3] = view.own_beams.take(rays, axis=0) * measured_m[rays, None]
    points[:, 3] = np.clip(np.round(intensity[rays], 2), 0, 0.99)
    return Scan(points, met.owners[rays])


def _surfaces(tracer: Tracer, people: Sequence[Pedestrian], view: LidarView) -> _Surfaces:
    distance, triangles = tracer.street_target.cast(view.origin, view.beams)
    corners = tracer.street_triangles[:, 0].take(triangles, mode="clip")  # a miss takes any; its range drops it
    materials = np.concatenate([piece.materials for piece in tracer.street]).take(corners)
    met = _Surfaces(
        distance.copy(),
        np.concatenate([piece.normals for piece in tracer.street]).take(corners, axis=0),
        _REFLECTANCE.take(materials),
        _LOSS.take(materials),
        np.full(view.count, NOBODY, np.int16),
    )
    occlusion = Occlusion(view, (tracer.silhouette(person, view) for person in people))
    for index, silhouette, shown, owner in occlusion.surfaces():
        person = people[index]
        rays, corners = silhouette.rays[shown], person.mesh.triangles[silhouette.triangles[shown], 0]
        met.distance_m[rays] = silhouette.distance_m[shown]
        met.normals[rays] = person.mesh.normals[corners]
        met.reflectance[rays] = person.reflectance[corners]
        met.loss[rays] = _LOSS[person.mesh.materials[corners]]
        met.owners[rays] = owner
    return met
