"""The sun's shadow map: a sharp cascade near the camera and a coarse one for the rest, side by side in one texture."""

from collections.abc import Sequence
from typing import Any

import moderngl
import numpy as np

from pedspec.model.arrays import Floats, Ints
from pedspec.model.geometry import transform
from pedspec.model.spec import Camera, Vec3
from pedspec_raster.geometry import Geometry
from pedspec_raster.programs import UNITS, load_program, set_uniforms
from pedspec_raster.views import box_corners, clip_from_box, frustum_corners, in_view

_SIZE = 1024
_REACH_M = (20.0, 90.0)
_TALLEST_M = (6.0, 16.0)  # of the surfaces that each cascade must cover
_MARGINS_M = np.array([[0.5, 0.5, 150], [0.5, 0.5, 30]])  # around what the camera sees; casters may be far to sunward
_OVERLAP_M = 0.6  # of the two cascades, for the filter and the edge that the near one leaves unread


class ShadowMap:
    def __init__(self, context: moderngl.Context) -> None:
        self._program = load_program(context, "depth.vert", "depth.frag")
        self._texture = context.depth_texture((2 * _SIZE, _SIZE))
        self._texture.filter = moderngl.LINEAR, moderngl.LINEAR
        self._texture.repeat_x = self._texture.repeat_y = False
        self._target = context.framebuffer(depth_attachment=self._texture)
        self._context = context

    def draw(self, geometry: Geometry, views: Sequence[Camera], sun_direction: Vec3) -> dict[str, Any]:
        """Fill the map for one camera's views, and return the uniforms that read it."""
        sun_from_vehicle = _sun_from_vehicle(sun_direction)
        pieces = transform(sun_from_vehicle, box_corners(geometry.boxes))
        world = pieces.reshape(-1, 3)
        self._target.use()
        self._target.clear()
        uniforms: dict[str, Any] = {"shadow_texels_m": np.empty(2)}
        wanted = np.ones(len(geometry.boxes), bool)
        for cascade, name in enumerate(("near", "far")):
            corners = frustum_corners(views, _REACH_M[cascade])
            corners[:, 2] = corners[:, 2].clip(0, _TALLEST_M[cascade])
            # No wider than the world, so that a close-up of one figure has the whole cascade to itself.
            corners = transform(sun_from_vehicle, corners).clip(world.min(axis=0), world.max(axis=0))
            low, high = corners.min(axis=0) - _MARGINS_M[0], corners.max(axis=0) + _MARGINS_M[1]
            clip_from_vehicle = clip_from_box(low, high) @ sun_from_vehicle
            self._target.viewport = cascade * _SIZE, 0, _SIZE, _SIZE
            set_uniforms(self._program, {"clip_from_vehicle": clip_from_vehicle})
            self._draw_casters(geometry, np.flatnonzero(wanted & in_view(clip_from_vehicle, geometry.boxes)))
            # Surfaces read the first cascade that covers them, so the next needs no piece that is well inside this.
            inside = (pieces > low + _OVERLAP_M) & (pieces < high - _OVERLAP_M)
            wanted = ~inside[..., :2].all(axis=(1, 2))
            uniforms[f"{name}_from_vehicle"] = clip_from_vehicle
            uniforms["shadow_texels_m"][cascade] = (high - low)[:2].max() / _SIZE
        self._texture.use(UNITS["shadow_map"])
        return uniforms

    def _draw_casters(self, geometry: Geometry, pieces: Ints) -> None:
        flat = geometry.flat[pieces]
        geometry.draw(self._program, pieces[~flat].tolist())
        # The ground's only shadows are those of the kerbs that face away from the sun. Its top would fill the map.
        self._context.cull_face = "front"
        geometry.draw(self._program, pieces[flat].tolist())
        self._context.cull_face = "back"


def _sun_from_vehicle(sun_direction: Vec3) -> Floats:
    """(4, 4) to axes like a camera's: x level, and z along the sun's rays."""
    along = -np.array(sun_direction)
    azimuth_rad = np.arctan2(along[1], along[0])
    across = np.array([np.sin(azimuth_rad), -np.cos(azimuth_rad), 0])
    matrix = np.eye(4)
    matrix[:3, :3] = across, np.cross(along, across), along
    return matrix
