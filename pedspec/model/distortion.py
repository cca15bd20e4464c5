"""OpenCV's distorted and fisheye lenses, both ways. Vectors have OpenCV's axes; pixels are label coordinates."""

from functools import lru_cache

import numpy as np

from pedspec.model.arrays import Bools, Floats
from pedspec.model.lens import Lens, bend, padded, profile
from pedspec.model.spec import Camera

_MOST_ROUNDS = 30
_SETTLED_PX = 1e-3
_ASTRAY_PX = 0.02


def through_lens(camera: Camera, optical: Floats) -> tuple[Floats, Bools]:
    """(N, 3) vectors to (N, 2) pixels, and whether the lens takes each in.

    Past the lens's last angle, pixels go on moving outward, so that they still bound a shape that is partly in view.
    """
    off_axis = np.maximum(np.hypot(optical[:, 0], optical[:, 1]), 1e-300)
    angle_rad = np.arctan2(off_axis, optical[:, 2])
    last_rad = _profile(camera.lens, camera.distortion)[0][-1]
    within_rad = np.minimum(angle_rad, last_rad)
    ideal = within_rad if camera.lens == "fisheye" else np.tan(within_rad)
    outward = optical[:, :2] / off_axis[:, None]
    bent = outward * (bend(camera.lens, camera.distortion, ideal) + angle_rad - within_rad)[:, None]
    bent += _decentring(camera, outward * ideal[:, None])
    return bent * camera.focal_px + camera.center_px + 0.5, angle_rad <= last_rad


def back_through_lens(camera: Camera, pixels: Floats) -> tuple[Floats, Bools]:
    """(N, 2) pixels to (N, 3) unit vectors, and whether any light reaches each pixel."""
    angles_rad, radii = _profile(camera.lens, camera.distortion)
    bent = (pixels - 0.5 - camera.center_px) / camera.focal_px
    shift: Floats = np.zeros_like(bent)
    # The radial curve is inverted by its table. Decentring is small, so taking it off again and again converges.
    for _ in range(_MOST_ROUNDS):
        radial = bent - shift
        radius = np.maximum(np.hypot(radial[:, 0], radial[:, 1]), 1e-300)
        angle_rad, outward = np.interp(radius, radii, angles_rad), radial / radius[:, None]
        earlier, shift = shift, _decentring(camera, outward * np.tan(angle_rad)[:, None])
        moved = np.abs(shift - earlier)
        moved_px = np.maximum(moved[:, 0], moved[:, 1]) * max(camera.focal_px)
        if moved_px.max(initial=0) < _SETTLED_PX:
            break
    optical = np.column_stack([outward * np.sin(angle_rad)[:, None], np.cos(angle_rad)])
    return optical, (radius <= radii[-1]) & (moved_px < _ASTRAY_PX)


@lru_cache(maxsize=64)
def _profile(lens: Lens, distortion: tuple[float, ...]) -> Floats:
    return np.array(profile(lens, distortion))


def _decentring(camera: Camera, ideal: Floats) -> Floats:
    """(N, 2) the tangential terms."""
    p1, p2 = padded(camera.distortion)[2:4]
    if camera.lens == "fisheye" or not (p1 or p2):
        return np.zeros_like(ideal)
    x, y = ideal.T
    square, both = x * x + y * y, 2 * (p1 * y + p2 * x)
    return np.column_stack([x * both + p2 * square, y * both + p1 * square])
