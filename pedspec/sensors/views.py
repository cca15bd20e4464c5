"""A sensor as a numbered bundle of rays from one point, so that cameras and LiDARs share their occlusion logic."""

import math
from functools import cached_property, lru_cache

import numpy as np

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.geometry import optical_from_vehicle, pixel_rays, project, transform, vehicle_from_sensor
from pedspec.model.spec import Camera, Lidar

_NO_RAYS = np.empty(0, np.int64)
_RAYS_A_BATCH = 1 << 15  # small enough to stay in the processor's cache
_OUTLINE_STEPS = np.linspace(0, 1, 32)[:, None, None]


class CameraView:
    """A ray through each pixel's centre, numbered down each column in turn, as COCO's masks are."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.origin = np.array(camera.mount.position_m, float)
        self.width, self.height = camera.size_px
        self.count = self.width * self.height
        self.range_m = (0.0, np.inf)

    def directions(self, rays: Ints) -> Floats:
        return self._traced(rays)[0]

    @property
    def table(self) -> Floats:
        """(count, 3) float32, every ray's direction."""
        return self._whole[0]

    @property
    def lit(self) -> Bools:
        """(height, width), false outside the circle that the lens covers."""
        return self._whole[1].reshape(self.width, self.height).T

    @cached_property
    def _whole(self) -> tuple[Floats, Bools]:
        table, lit = np.empty((self.count, 3), np.float32), np.empty(self.count, bool)
        for start in range(0, self.count, _RAYS_A_BATCH):
            stop = min(start + _RAYS_A_BATCH, self.count)
            table[start:stop], lit[start:stop] = self._traced(np.arange(start, stop))
        return table, lit

    def _traced(self, rays: Ints) -> tuple[Floats, Bools]:
        return pixel_rays(self.camera, np.stack(np.divmod(rays, self.height), axis=1) + 0.5)

    def rays_toward(self, points: Floats) -> Ints:
        """In rising order, every ray that may hit a shape with these (N, 3) corners."""
        pixels, depth = project(self.camera, points)
        low, high = pixels.min(axis=0), pixels.max(axis=0)
        size = np.array(self.camera.size_px)
        if depth.max() <= 0 or (high < 0).any() or (low > size).any():
            return _NO_RAYS
        if depth.min() <= 0:  # it reaches behind the camera, so its projection has no bounds
            return np.arange(self.count)
        return self._rays_between(low, high)

    def _rays_between(self, low: Floats, high: Floats) -> Ints:
        (left, top), (right, bottom) = np.clip([np.floor(low), np.ceil(high)], 0, self.camera.size_px).astype(int)
        return (np.arange(left, right)[:, None] * self.height + np.arange(top, bottom)).ravel()

    def box(self, rays: Ints) -> tuple[float, float, float, float]:
        """The tight box around some pixels."""
        columns, rows = np.divmod(rays, self.height)
        return float(columns.min()), float(rows.min()), float(columns.max() + 1), float(rows.max() + 1)

    def truncation(self, points: Floats) -> float:
        """The share of the box around (N, 3) points that lies outside the image."""
        pixels, _ = project(self.camera, points)
        return self._share_cut(pixels, pixels)

    def _share_cut(self, pixels: Floats, reached: Floats) -> float:
        box = np.array([pixels.min(axis=0), pixels.max(axis=0)])
        inside = box if reached is pixels else np.array([reached.min(axis=0), reached.max(axis=0)])
        inside = np.clip(inside, 0, self.camera.size_px)
        return float(1 - np.diff(inside, axis=0).prod() / np.diff(box, axis=0).prod())


class LensView(CameraView):
    """The same for a camera that bends straight lines, and may leave its corners unlit."""

    def directions(self, rays: Ints) -> Floats:
        return self.table.take(rays, axis=0)

    def rays_toward(self, points: Floats) -> Ints:
        pyramid = _pyramid_around(points - self.origin)
        if pyramid is None:
            return np.flatnonzero(self._whole[1])
        # Edges bow, so the pyramid's whole outline is projected, and not only its corners.
        outline = (pyramid + _OUTLINE_STEPS * (np.roll(pyramid, 1, axis=0) - pyramid)).reshape(-1, 3)
        pixels, depth = project(self.camera, self.origin + outline)
        sides = np.cross(np.roll(pyramid, 1, axis=0), pyramid) @ optical_from_vehicle(self.camera)[2, :3]
        if depth.max() <= 0 and not (sides > 0).all():  # out of reach, and not for being all around the axis
            return _NO_RAYS
        if (sides < 0).all():  # it covers the point straight behind, so its picture lies outside its outline
            return np.flatnonzero(self._whole[1])
        low, high = pixels.min(axis=0), pixels.max(axis=0)
        margin = 1 + 0.01 * (high - low).max()
        rays = self._rays_between(low - margin, high + margin)
        return rays[self._whole[1][rays]]

    def truncation(self, points: Floats) -> float:
        pixels, depth = project(self.camera, points)
        return self._share_cut(pixels, pixels[depth > 0]) if depth.max() > 0 else 1.0


def _pyramid_around(offsets: Floats) -> Floats | None:
    """(4, 3) the edges of a pyramid from the origin that holds (N, 3) points; None if they are too close for one."""
    ahead = offsets.mean(axis=0)
    across = np.cross(ahead, (1e-6, 0, 1))  # a little off upright, for a shape that is straight below
    axes = np.array([across, np.cross(ahead, across), ahead])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-300
    local = axes @ offsets.T
    if local[2].min() <= 0 or np.abs(flat := local[:2] / local[2]).max() > 2:
        return None
    (left, top), (right, bottom) = flat.min(axis=1), flat.max(axis=1)
    return np.array([(left, top, 1), (right, top, 1), (right, bottom, 1), (left, bottom, 1)]) @ axes


class LidarView:
    """A ray for each firing, numbered as KITTI stores them: the top ring first, each turning left from ahead."""

    def __init__(self, lidar: Lidar) -> None:
        self.lidar = lidar
        self.vehicle_from_lidar = vehicle_from_sensor(lidar.mount)
        self.origin = transform(self.vehicle_from_lidar, np.array([0, 0, lidar.beam_origin_m]))
        self.range_m = lidar.range_m
        self._elevations_rad = np.radians(lidar.elevations_deg[::-1])
        self._step_rad = 2 * np.pi / lidar.columns
        # A ring that fires aside still goes all the way round, so only what is left of whole columns moves its rays.
        aside = np.radians(lidar.azimuths_deg[::-1] or 0) / self._step_rad
        elevation, azimuth = np.meshgrid(self._elevations_rad, np.arange(lidar.columns) * self._step_rad, indexing="ij")
        if 0 < (tick_rad := np.radians(lidar.azimuth_step_deg)) < self._step_rad:
            azimuth = np.rint(azimuth / tick_rad) * tick_rad
        azimuth += np.reshape(aside - np.rint(aside), (-1, 1)) * self._step_rad
        level = np.cos(elevation)
        beams = np.stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], axis=-1).reshape(-1, 3)
        self.own_beams = beams.astype(np.float32)  # (count, 3) in the LiDAR's frame
        self.beams = (beams @ self.vehicle_from_lidar[:3, :3].T).astype(np.float32)  # in the vehicle's
        self.count = len(beams)

    def directions(self, rays: Ints) -> Floats:
        return self.beams.take(rays, axis=0)

    def rays_toward(self, points: Floats) -> Ints:
        """In rising order, every ray that may hit a shape with these (N, 3) corners."""
        x, y, z = self.vehicle_from_lidar[:3, :3].T @ (points.T - self.origin[:, None])
        middle = math.atan2(y.sum(), x.sum())
        turn = np.arctan2(y * math.cos(middle) - x * math.sin(middle), x * math.cos(middle) + y * math.sin(middle))
        right, left = turn.min(), turn.max()
        if left - right >= np.pi:  # it surrounds the axis of spin
            return np.arange(self.count)
        first, last = math.floor((middle + right) / self._step_rad), math.ceil((middle + left) / self._step_rad)
        columns = np.sort(np.arange(first, last + 1)[: self.lidar.columns] % self.lidar.columns)
        elevation = np.arctan2(z, np.sqrt(x * x + y * y))
        bulge = 0.02  # a straight edge rises a little above both its ends
        rings = np.flatnonzero(
            (self._elevations_rad >= elevation.min() - bulge) & (self._elevations_rad <= elevation.max() + bulge)
        )
        return (rings[:, None] * self.lidar.columns + columns).ravel()


View = CameraView | LidarView


@lru_cache(maxsize=32)
def camera_view(camera: Camera) -> CameraView:
    return LensView(camera) if camera.distorted else CameraView(camera)


@lru_cache(maxsize=32)
def lidar_view(lidar: Lidar) -> LidarView:
    return LidarView(lidar)


def view_of(sensor: Camera | Lidar) -> View:
    return camera_view(sensor) if isinstance(sensor, Camera) else lidar_view(sensor)
