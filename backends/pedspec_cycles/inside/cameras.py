"""OpenCV's pinhole as a Blender camera."""

from collections.abc import Mapping
from typing import Any

import bpy

_SENSOR_MM = 36  # any width would do; with a full frame's, the focal length reads as on a lens
_NEAR_M, _FAR_M = 0.1, 1e5


def aim(camera: Any, view: Mapping[str, Any]) -> None:
    (width, height), (focal_x, focal_y), (center_x, center_y) = view["size_px"], view["focal_px"], view["center_px"]
    camera.matrix_world = view["pose"].T.tolist()  # Blender takes a list by columns
    lens = camera.data
    lens.sensor_fit, lens.sensor_width = "HORIZONTAL", _SENSOR_MM
    lens.lens = focal_x * _SENSOR_MM / width
    # Shifts are in widths of the picture, and pixels are taller than wide where the vertical focal length is shorter.
    tallness = focal_x / focal_y
    lens.shift_x = (width / 2 - center_x - 0.5) / width
    lens.shift_y = (center_y + 0.5 - height / 2) * tallness / width
    lens.clip_start, lens.clip_end = _NEAR_M, _FAR_M
    scene = bpy.context.scene
    scene.camera = camera
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.render.pixel_aspect_x, scene.render.pixel_aspect_y = max(1 / tallness, 1), max(tallness, 1)
