"""The road under a LiDAR, as a plane."""

from dataclasses import dataclass

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.geometry import vehicle_from_sensor
from pedspec.model.spec import Mount

_REACH_M, _LANE_M = 20.0, 3.0  # ahead or behind, and to either side
_FEWEST_POINTS, _MOST_POINTS = 100, 2000
_TRIES = 100
_THICKNESS_M = 0.04
_STEEPEST = np.cos(np.radians(10))


@dataclass(frozen=True)
class Plane:
    """In the vehicle's frame: z = height + rise_x * x + rise_y * y."""

    rise_x: float
    rise_y: float
    height_m: float

    def above(self, points_m: Floats) -> Floats:
        """(N,) how high (N, 3) points are over it."""
        return points_m[:, 2] - self.height_m - points_m[:, :2] @ (self.rise_x, self.rise_y)

    def levelled(self, mount: Mount) -> Mount:
        """The same mount, on a vehicle for which this plane is the level ground."""
        up = np.array([-self.rise_x, -self.rise_y, 1]) / np.sqrt(1 + self.rise_x**2 + self.rise_y**2)
        forward, left, upward = up @ vehicle_from_sensor(mount)[:3, :3]
        x, y, _ = mount.position_m
        height_m = float(self.above(np.array([mount.position_m]))[0] * up[2])
        pitch_deg, roll_deg = np.degrees([-np.arcsin(forward), np.arctan2(left, upward)]).tolist()
        return Mount((x, y, height_m), mount.yaw_deg, pitch_deg, roll_deg)


def find_ground(points_m: Floats, rng: np.random.Generator) -> Plane | None:
    """The nearly level plane that holds most of the points along the vehicle's path."""
    near = points_m[(np.abs(points_m[:, 0]) < _REACH_M) & (np.abs(points_m[:, 1]) < _LANE_M)].astype(float)
    if len(near) < _FEWEST_POINTS:
        return None
    near = near[rng.choice(len(near), _MOST_POINTS)]
    a, b, c = near[rng.choice(len(near), (3, _TRIES))]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    held = np.abs(normals @ near.T - (normals * a).sum(axis=1, keepdims=True)) < _THICKNESS_M
    held &= np.abs(normals[:, 2:]) > _STEEPEST
    best = near[held[held.sum(axis=1).argmax()]]
    if len(best) < _MOST_POINTS / 5:
        return None
    return Plane(*np.linalg.lstsq(np.column_stack([best[:, :2], np.ones(len(best))]), best[:, 2], rcond=None)[0])
