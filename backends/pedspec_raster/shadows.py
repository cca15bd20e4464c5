"""The sun's shadow map: a sharp cascade near the camera and a coarse one for the rest, side by side in one texture."""

from collections.abc import Sequence
from typing import Any
from weakref import ref

import moderngl
import numpy as np

from pedspec.model.arrays import Bools, Floats
from pedspec.model.geometry import transform
from pedspec.model.spec import Vec3
from pedspec.model.world import World
from pedspec_raster.geometry import Geometry
from pedspec_raster.programs import UNITS, Programs
from pedspec_raster.views import View, clip_from_box, frustum_corners, in_view, moved_boxes

_SIZE, _SIZE_ALL_ROUND = 1024, 1664  # which give texels of about one size
_REACH_M = (20.0, 90.0)
_TALLEST_M = (6.0, 16.0)  # of the surfaces that each cascade must cover
_BENDING = 0.06  # how far in a metre the ground may fall from the plane on which the vehicle stands
_MARGIN_M = 0.5
_DEPTH_M = (300.0, 150.0)  # along the rays: to sunward of the rig, and beyond it
# A cascade follows the rig in steps of this many to its side. Edges then keep still in a clip.
_STEPS = 8
_OVERLAP_M = 0.6  # of the two cascades, for the filter and the edge that the near one leaves unread
_BIAS = (2.0, 600.0)  # in texels along a slope, and in steps of depth: or a surface would shade itself in stripes
_AROUND = np.array([(np.cos(turn), np.sin(turn), up) for turn in np.arange(16) * np.pi / 8 for up in (-0.3, 0.3)])


class ShadowMap:
    """It covers one camera's views, or, `all_round`, the surroundings of the whole rig."""

    def __init__(self, programs: Programs, all_round: bool) -> None:
        self._context, self._program = programs.context, programs.get("depth.vert", "depth.frag")
        self._all_round, self._size = all_round, _SIZE_ALL_ROUND if all_round else _SIZE
        self._texture = self._context.depth_texture((2 * self._size, self._size))
        self._texture.filter = moderngl.LINEAR, moderngl.LINEAR
        self._texture.repeat_x = self._texture.repeat_y = False
        self._target = self._context.framebuffer(depth_attachment=self._texture)
        self._drawn: object = None

    def draw(self, geometry: Geometry, world: World, views: Sequence[View], sun_direction: Vec3) -> dict[str, Any]:
        """Fill the map unless it is as wanted already, and return the uniforms that read it."""
        sun_from_world = _sun_from_world(sun_direction)
        boxes = moved_boxes(sun_from_world, geometry.boxes)
        windows = np.array([_window(self._seen(each, world, views), sun_from_world, boxes) for each in range(2)])
        near, far = (clip_from_box(*window) @ sun_from_world for window in windows)
        casters = _casters(windows, boxes)
        if not self._all_round:
            casters &= _shade_a_view(geometry.boxes, views, sun_direction)
        if self._drawn != (wanted := (ref(world), sun_direction, windows.tobytes(), casters.tobytes())):
            self._drawn = None
            self._fill(geometry, (near, far), casters)
            self._drawn = wanted
        self._texture.use(UNITS["shadow_map"])
        between = far @ np.linalg.inv(near)
        return {"near_from_world": near, "far_from_near": np.append(between.diagonal()[:2], between[:2, 3] / 2)}

    def _seen(self, cascade: int, world: World, views: Sequence[View]) -> Floats:
        """(N, 3) points around the surfaces that a cascade is for."""
        up, origin = world.world_from_vehicle[:3, 2:].T
        if self._all_round:
            corners = transform(world.world_from_vehicle, np.vstack([np.zeros(3), _REACH_M[cascade] * _AROUND]))
        else:
            corners = frustum_corners(views, _REACH_M[cascade])
        heights_m, lowest_m = (corners - origin) @ up, -_BENDING * np.linalg.norm(corners - origin, axis=1)
        return corners + (heights_m.clip(lowest_m, _TALLEST_M[cascade]) - heights_m)[:, None] * up

    def _fill(self, geometry: Geometry, matrices: Sequence[Floats], casters: Bools) -> None:
        self._target.viewport = 0, 0, 2 * self._size, self._size
        self._target.use()
        self._target.clear()
        self._context.polygon_offset = _BIAS
        for cascade, (clip_from_world, chosen) in enumerate(zip(matrices, casters, strict=True)):
            self._target.viewport = cascade * self._size, 0, self._size, self._size
            self._program.set({"clip_from_world": clip_from_world})
            geometry.draw(self._program, chosen & ~geometry.ground)
            # The ground shades only where a kerb or a slope faces away from the sun. Its top would fill the map.
            self._context.cull_face = "front"
            geometry.draw(self._program, chosen & geometry.ground)
            self._context.cull_face = "back"
        self._context.polygon_offset = 0, 0


def _window(seen: Floats, sun_from_world: Floats, boxes: Floats) -> Floats:
    """(2, 3) what a cascade covers, along the sun's axes. Both cascades are equally deep."""
    # No wider than the world, so that a close-up of one figure has the whole cascade to itself.
    corners = transform(sun_from_world, seen).clip(boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0))
    low, high = corners.min(axis=0) - _MARGIN_M, corners.max(axis=0) + _MARGIN_M
    step_m = 2 ** (np.ceil(8 * np.log2((high - low)[:2] / (_STEPS - 1))) / 8)
    corner_m, depth_m = step_m * np.floor(low[:2] / step_m), 50 * np.rint(corners[0, 2] / 50)
    return np.array([[*corner_m, depth_m - _DEPTH_M[0]], [*corner_m + _STEPS * step_m, depth_m + _DEPTH_M[1]]])


def _casters(windows: Floats, boxes: Floats) -> Bools:
    """(2, pieces). Surfaces read the first cascade that covers them, so the next needs no piece well inside that."""
    casters = np.array([((boxes[:, 1] > low) & (boxes[:, 0] < high)).all(axis=1) for low, high in windows])
    casters[1] &= ~((boxes > windows[0, 0] + _OVERLAP_M) & (boxes < windows[0, 1] - _OVERLAP_M)).all(axis=(1, 2))
    return casters


def _shade_a_view(boxes: Floats, views: Sequence[View], sun_direction: Vec3) -> Bools:
    """(pieces,) whether a piece's shadow crosses any view on its way down to the lowest ground."""
    lengths_m = (boxes[:, 1, 2] - boxes[:, 0, 2].min()) / max(sun_direction[2], 0.01)
    wider = boxes + np.array([[-_OVERLAP_M], [_OVERLAP_M]])
    return np.any([in_view(view.clip_from_world, wider, -np.outer(lengths_m, sun_direction)) for view in views], axis=0)


def _sun_from_world(sun_direction: Vec3) -> Floats:
    """(4, 4) to axes like a camera's: x level, and z along the sun's rays."""
    along = -np.array(sun_direction)
    azimuth_rad = np.arctan2(along[1], along[0])
    across = np.array([np.sin(azimuth_rad), -np.cos(azimuth_rad), 0])
    matrix = np.eye(4)
    matrix[:3, :3] = across, np.cross(along, across), along
    return matrix
