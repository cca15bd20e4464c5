"""A map of the street from above, for the light that no single triangle can know about.

Its channels are contact shade (under people and cars), the share of the sky that is open, and the large stains that
hide a texture's repeats.
"""

from collections.abc import Sequence
from typing import Any

import cv2
import moderngl
import numpy as np

from pedspec.model.arrays import Floats, Image
from pedspec.model.light import Lighting
from pedspec.model.spec import Camera
from pedspec.model.world import World
from pedspec_raster.geometry import Geometry
from pedspec_raster.noise import fractal_noise
from pedspec_raster.programs import UNITS, load_program, set_uniforms
from pedspec_raster.views import clip_from_box, clip_from_vehicle, frustum_corners, in_view

_SIZE = 640
_TEXEL_M = 0.125
_COARSE = 8  # texels to one cell of the channels that vary slowly
_HEIGHTS_M = (0.35, 25.85)  # from above kerbs and lawns, in 255 steps of 0.1 m
_SPREAD_M = np.array([[-5, -5, -_HEIGHTS_M[1]], [5, 5, 7]])  # how far beyond its box a roof's shade shows
_ANKLES = [15, 16]  # among COCO's keypoints

_HEIGHT_OF_CODE_M = np.linspace(*_HEIGHTS_M, 256)
_CONTACT = np.interp(_HEIGHT_OF_CODE_M, [0.35, 0.8, 1.9, 2.6], [160, 255, 255, 0]).astype(np.uint8)
_COVER = np.interp(_HEIGHT_OF_CODE_M, [0.35, 3, 25.75, 25.85], [40, 255, 255, 0]).astype(np.uint8)


class GroundMap:
    def __init__(self, context: moderngl.Context) -> None:
        self._program = load_program(context, "depth.vert", "height.frag")
        self._target = context.framebuffer(
            context.texture((_SIZE, _SIZE), 1), context.depth_renderbuffer((_SIZE, _SIZE))
        )
        self._texture = context.texture((_SIZE, _SIZE), 4)
        self._texture.repeat_x = self._texture.repeat_y = False
        self._stains = fractal_noise("stains", 256, largest=16, roughness=0.85)
        self._context = context

    def draw(self, geometry: Geometry, world: World, lighting: Lighting, views: Sequence[Camera]) -> dict[str, Any]:
        """Fill the map for one camera's views, and return the uniforms that read it."""
        side_m = _SIZE * _TEXEL_M
        seen = frustum_corners(views, 0.95 * side_m)[:, :2]
        eye = seen[0]
        center = ((seen.min(axis=0) + seen.max(axis=0)) / 2).clip(eye - 0.45 * side_m, eye + 0.45 * side_m)
        # In whole metres, so that the cameras of a rig see the same stains.
        corner_m = np.rint(center - side_m / 2)

        heights = self._lowest_roofs(geometry, views, corner_m, side_m)
        contact = np.asarray(cv2.blur(cv2.blur(cv2.LUT(heights, _CONTACT), (3, 3)), (5, 5)), np.uint8)
        for pedestrian in world.pedestrians:
            _shade_spot(contact, np.array(pedestrian.position_m[:2]) - corner_m, 0.32, 0.42)
            for ankle in pedestrian.keypoints[_ANKLES]:
                lift_m = max(ankle[2] - pedestrian.position_m[2] - 0.1, 0)
                _shade_spot(contact, ankle[:2] - corner_m, 0.13, 0.7 * np.exp(-lift_m / 0.12))

        cover = cv2.resize(cv2.LUT(heights, _COVER), None, fx=1 / _COARSE, fy=1 / _COARSE, interpolation=cv2.INTER_AREA)
        cover = cv2.resize(cv2.GaussianBlur(cover, (0, 0), 2.2), (_SIZE, _SIZE))
        first_x, first_y = (
            np.rint((corner_m - anchor_m(world)) / _TEXEL_M + 256 * np.array(lighting.pattern)).astype(int) % 256
        )
        stains = np.tile(self._stains, (4, 4))[first_y : first_y + _SIZE, first_x : first_x + _SIZE]
        self._texture.write(cv2.merge([contact, cover, stains, stains]))
        self._texture.use(UNITS["ground_map"])
        return {"ground_corner": corner_m, "ground_scale": 1 / side_m}

    def _lowest_roofs(self, geometry: Geometry, views: Sequence[Camera], corner_m: Floats, side_m: float) -> Image:
        """(size, size) codes of the height of the lowest surface that faces up; 255 under the open sky."""
        view = clip_from_box(np.append(corner_m, _HEIGHTS_M[0]), np.append(corner_m + side_m, _HEIGHTS_M[1]))
        self._target.use()
        self._target.clear(1.0)
        set_uniforms(self._program, {"clip_from_vehicle": view})
        near = geometry.boxes + _SPREAD_M
        seen = np.any([in_view(clip_from_vehicle(each), near) for each in views], axis=0)
        wanted = seen & in_view(view, geometry.boxes) & (geometry.boxes[:, 1, 2] >= _HEIGHTS_M[0])
        wanted[: geometry.people] = False
        # Seen from below, tops are back faces. They are drawn because many models have no underside.
        self._context.cull_face = "front"
        geometry.draw(self._program, np.flatnonzero(wanted).tolist())
        self._context.cull_face = "back"
        return np.frombuffer(self._target.read(components=1), np.uint8).reshape(_SIZE, _SIZE)


def anchor_m(world: World) -> Floats:
    """(2,) a point that moves with the street, to which stains, puddles and snow are tied."""
    return next((mesh.positions[0, :2] for mesh in world.street if len(mesh.positions)), np.zeros(2))


def _shade_spot(contact: Image, spot_m: Floats, radius_m: float, strength: float) -> None:
    center = spot_m / _TEXEL_M - 0.5
    (left, top), (right, bottom) = (np.rint([center - 7, center + 8]).clip(0, _SIZE)).astype(int)
    rows, columns = np.ogrid[top:bottom, left:right]
    shade = strength * np.exp(-((columns - center[0]) ** 2 + (rows - center[1]) ** 2) * (_TEXEL_M / radius_m) ** 2 / 2)
    patch = contact[top:bottom, left:right]
    patch += ((255 - patch) * shade).astype(np.uint8)
