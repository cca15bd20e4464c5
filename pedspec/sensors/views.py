"""A sensor as a numbered bundle of rays from one point, so that cameras and LiDARs share their occlusion logic."""

from functools import lru_cache

import numpy as np

from pedspec.arrays import Floats, Ints
from pedspec.sensors.geometry import pixel_directions, project, transform, vehicle_from_sensor
from pedspec.spec.model import Camera, Lidar

_NO_RAYS = np.empty(0, np.int64)


class CameraView:
    """A ray through each pixel's centre, numbered down each column in turn, as COCO's masks are."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.origin = np.array(camera.mount.position_m, float)
        self.width, self.height = camera.size_px
        self.count = self.width * self.height
        self.range_m = (0.0, np.inf)

    def directions(self, rays: Ints) -> Floats:
        return pixel_directions(self.camera, np.stack(np.divmod(rays, self.height), axis=1) + 0.5)

    def rays_toward(self, points: Floats) -> Ints:
        """In rising order, every ray that may hit a shape with these (N, 3) corners."""
        pixels, depth = project(self.camera, points)
        low, high = pixels.min(axis=0), pixels.max(axis=0)
        size = np.array(self.camera.size_px)
        if depth.max() <= 0 or (high < 0).any() or (low > size).any():
            return _NO_RAYS
        if depth.min() <= 0:  # it reaches behind the camera, so its projection has no bounds
            return np.arange(self.count)
        (left, top), (right, bottom) = np.clip([np.floor(low), np.ceil(high)], 0, size).astype(int)
        return (np.arange(left, right)[:, None] * self.height + np.arange(top, bottom)).ravel()

    def box(self, rays: Ints) -> tuple[float, float, float, float]:
        """The tight box around some pixels."""
        columns, rows = np.divmod(rays, self.height)
        return float(columns.min()), float(rows.min()), float(columns.max() + 1), float(rows.max() + 1)

    def truncation(self, points: Floats) -> float:
        """The share of the box around (N, 3) points that lies outside the image."""
        pixels, _ = project(self.camera, points)
        box = np.array([pixels.min(axis=0), pixels.max(axis=0)])
        inside = np.clip(box, 0, self.camera.size_px)
        return float(1 - np.diff(inside, axis=0).prod() / np.diff(box, axis=0).prod())


class LidarView:
    """A ray for each firing, numbered as KITTI stores them: the top ring first, each turning left from ahead."""

    def __init__(self, lidar: Lidar) -> None:
        self.lidar = lidar
        self.vehicle_from_lidar = vehicle_from_sensor(lidar.mount)
        self.origin = self.vehicle_from_lidar[:3, 3]
        self.range_m = lidar.range_m
        self._elevations_rad = np.radians(lidar.elevations_deg[::-1])
        self._step_rad = 2 * np.pi / lidar.columns
        elevation, azimuth = np.meshgrid(self._elevations_rad, np.arange(lidar.columns) * self._step_rad, indexing="ij")
        level = np.cos(elevation)
        beams = np.stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], axis=-1).reshape(-1, 3)
        self.own_beams = beams.astype(np.float32)  # (count, 3) in the LiDAR's frame
        self.beams = (beams @ self.vehicle_from_lidar[:3, :3].T).astype(np.float32)  # in the vehicle's
        self.count = len(beams)

    def directions(self, rays: Ints) -> Floats:
        return self.beams[rays]

    def rays_toward(self, points: Floats) -> Ints:
        """In rising order, every ray that may hit a shape with these (N, 3) corners."""
        x, y, z = transform(np.linalg.inv(self.vehicle_from_lidar), points).T
        middle = np.arctan2(y.mean(), x.mean())
        turn = (np.arctan2(y, x) - middle + np.pi) % (2 * np.pi) - np.pi
        if np.ptp(turn) >= np.pi:  # it surrounds the axis of spin
            return np.arange(self.count)
        first, last = (middle + np.array([turn.min(), turn.max()])) / self._step_rad
        columns = np.unique(np.arange(np.floor(first), np.ceil(last) + 1).astype(int) % self.lidar.columns)
        elevation = np.arctan2(z, np.hypot(x, y))
        bulge = 0.02  # a straight edge rises a little above both its ends
        rings = np.flatnonzero(
            (self._elevations_rad >= elevation.min() - bulge) & (self._elevations_rad <= elevation.max() + bulge)
        )
        return (rings[:, None] * self.lidar.columns + columns).ravel()


View = CameraView | LidarView


@lru_cache(maxsize=32)
def camera_view(camera: Camera) -> CameraView:
    return CameraView(camera)


@lru_cache(maxsize=32)
def lidar_view(lidar: Lidar) -> LidarView:
    return LidarView(lidar)


def view_of(sensor: Camera | Lidar) -> View:
    return camera_view(sensor) if isinstance(sensor, Camera) else lidar_view(sensor)
