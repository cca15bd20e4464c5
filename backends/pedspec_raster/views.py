"""The matrices that take the vehicle's frame to OpenGL's clip space."""

import itertools
from collections.abc import Sequence

import numpy as np

from pedspec.model.arrays import Bools, Floats
from pedspec.model.geometry import optical_from_vehicle, pixel_rays
from pedspec.model.spec import Camera

# A 24-bit depth buffer then tells surfaces 6 mm apart along a ray at 100 m. Seen from a car, paint 2 mm above the
# road is 120 mm in front of it there.
NEAR_M = 0.1
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


def clip_from_vehicle(camera: Camera) -> Floats:
    """(4, 4), with no far plane. The picture's top row is OpenGL's first, so it reads back upright."""
    size, focal, center = np.array(camera.size_px), np.array(camera.focal_px), np.array(camera.center_px)
    projection = np.zeros((4, 4))
    projection[[0, 1], [0, 1]] = 2 * focal / size
    projection[:2, 2] = 2 * (center + 0.5) / size - 1
    projection[2, 2:] = 1 - 1e-6, -2 * NEAR_M
    projection[3, 2] = 1
    return projection @ optical_from_vehicle(camera)


def direction_from_clip(camera: Camera) -> Floats:
    """(3, 3) from a clip-space (x, y, 1) to that pixel's ray in the vehicle's frame."""
    return np.linalg.inv(clip_from_vehicle(camera)[[0, 1, 3], :3])


def frustum_corners(views: Sequence[Camera], reach_m: float) -> Floats:
    """(N, 3) points, the eye first, whose hull holds nearly all that the views see within `reach_m`."""
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 5)] * 2), axis=-1).reshape(-1, 2)
    rays = [pixel_rays(view, grid * view.size_px)[0] for view in views]
    return reach_m * np.vstack([np.zeros(3), *rays]) + views[0].mount.position_m


def box_corners(boxes: Floats) -> Floats:
    """(N, 2, 3) lowest and highest corners to (N, 8, 3)."""
    return boxes[:, _CORNERS, [0, 1, 2]]


def in_view(clip_from_world: Floats, boxes: Floats) -> Bools:
    """(N,) false for the (N, 2, 3) boxes that lie wholly beyond one side of the view."""
    clip = box_corners(boxes) @ clip_from_world[:, :3].T + clip_from_world[:, 3]
    beyond = np.concatenate([clip[..., :3], -clip[..., :3]], axis=-1) - clip[..., 3:]  # (N, corner, side)
    return beyond.min(axis=1).max(axis=1) <= 0


def clip_from_box(low: Floats, high: Floats) -> Floats:
    """(4, 4) the orthographic view of an axis-aligned box."""
    matrix = np.diag([*(2 / (high - low)), 1])
    matrix[:3, 3] = -(high + low) / (high - low)
    return matrix
