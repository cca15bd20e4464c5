"""Maps of the street from above: the ground's height, and the light that no single triangle can know about.

The second map's channels are contact shade (under people and cars), the share of the sky that is open, and the large
stains that hide a texture's repeats.
"""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from pedspec.model.arrays import Floats, Image
from pedspec.model.geometry import transform
from pedspec.model.light import Lighting
from pedspec.model.world import World
from pedspec_raster.geometry import Geometry
from pedspec_raster.noise import fractal_noise
from pedspec_raster.programs import UNITS, Canvas, Programs, Uniforms, new_map
from pedspec_raster.views import View, clip_from_box, frustum_corners, in_view

_SIZE = 640
_TEXEL_M = 0.125
_SPOT = 15  # texels across the shade of a person or a foot
_SPOT_RADII_M, _SPOT_STRENGTHS = np.array([(0.32, 0.13, 0.13), (0.42, 0.7, 0.7)])
_COARSE = 8  # texels to one cell of the channels that vary slowly
_HEIGHTS_M = (0.35, 25.85)  # over the ground: from above kerbs and lawns, in 255 steps of 0.1 m
_SPREAD_M = np.array([[-5, -5, -_HEIGHTS_M[1]], [5, 5, 7]])  # how far beyond its box a roof's shade shows
_ANKLES = [15, 16]  # among COCO's keypoints
_RELIEF_SIZE, _RELIEF_M, _RELIEF_STEP_M = 256, 320.0, 20.0  # texels a side, metres a side, and how it follows the rig

_HEIGHT_OF_CODE_M = np.linspace(*_HEIGHTS_M, 256)
_CONTACT = np.interp(_HEIGHT_OF_CODE_M, [0.35, 0.8, 1.9, 2.6], [160, 255, 255, 0]).astype(np.uint8)
_COVER = np.interp(_HEIGHT_OF_CODE_M, [0.35, 3, 25.75, 25.85], [40, 255, 255, 0]).astype(np.uint8)


class Relief:
    """The ground's height around the rig. Where one road passes over another, it is that of the nearer in height."""

    def __init__(self, programs: Programs) -> None:
        self._program = programs.get("relief relief.vert", "relief.frag")
        self._canvas = Canvas(programs.context, (_RELIEF_SIZE, _RELIEF_SIZE), 1, "f4", deep=True)
        self._context = programs.context

    def draw(self, geometry: Geometry, origin_m: Floats) -> dict[str, Any]:
        """Fill it, and return the uniforms that read it."""
        middle_m = _RELIEF_STEP_M * np.rint(origin_m[:2] / _RELIEF_STEP_M)
        uniforms = {"relief_window": np.append(0.5 - middle_m / _RELIEF_M, 1 / _RELIEF_M), "rig_m": origin_m[2]}
        self._canvas.begin(origin_m[2])
        self._program.set(uniforms)
        self._context.cull_face = "front"  # seen from below, as the roofs are
        geometry.draw(self._program, geometry.ground)
        self._context.cull_face = "back"
        self._canvas.bind("ground_heights")
        return uniforms


class GroundMap:
    def __init__(self, programs: Programs) -> None:
        self._program = programs.get("relief roofs.vert", "roofs.frag")
        self._roofs = Canvas(programs.context, (_SIZE, _SIZE), 1, deep=True)
        self._texture = new_map(programs.context, (_SIZE, _SIZE))
        self._stains = np.tile(fractal_noise("stains", 256, largest=16, roughness=0.85), (4, 4))
        self._context = programs.context

    def draw(
        self, geometry: Geometry, world: World, lighting: Lighting, views: Sequence[View], relief: Uniforms
    ) -> dict[str, Any]:
        """Fill the map for one camera's views, and return the uniforms that read it."""
        side_m = _SIZE * _TEXEL_M
        seen = frustum_corners(views, 0.95 * side_m)[:, :2]
        eye = seen[0]
        center = ((seen.min(axis=0) + seen.max(axis=0)) / 2).clip(eye - 0.45 * side_m, eye + 0.45 * side_m)
        # In whole metres, so that a rig's cameras and a clip's frames see the same stains.
        corner_m = np.rint(center - side_m / 2)

        self._program.set(relief)
        heights = self._lowest_roofs(geometry, views, corner_m, side_m)
        contact = np.asarray(cv2.blur(cv2.blur(cv2.LUT(heights, _CONTACT), (3, 3)), (5, 5)), np.uint8)
        _shade_feet(contact, world, corner_m)

        cover = cv2.resize(cv2.LUT(heights, _COVER), None, fx=1 / _COARSE, fy=1 / _COARSE, interpolation=cv2.INTER_AREA)
        cover = cv2.resize(cv2.GaussianBlur(cover, (0, 0), 2.2), (_SIZE, _SIZE))
        first_x, first_y = np.rint(corner_m / _TEXEL_M + 256 * np.array(lighting.pattern)).astype(int) % 256
        stains = self._stains[first_y : first_y + _SIZE, first_x : first_x + _SIZE]
        self._texture.write(cv2.merge([contact, cover, stains, stains]))
        self._texture.use(UNITS["ground_map"])
        return {"ground_corner": corner_m, "ground_scale": 1 / side_m}

    def _lowest_roofs(self, geometry: Geometry, views: Sequence[View], corner_m: Floats, side_m: float) -> Image:
        """(size, size) codes of the height of the lowest surface that faces up; 255 under the open sky."""
        low, high = np.append(corner_m, _HEIGHTS_M[0]), np.append(corner_m + side_m, _HEIGHTS_M[1])
        self._roofs.begin(1.0)
        self._program.set({"clip_from_flattened": clip_from_box(low, high)})
        near = geometry.boxes + _SPREAD_M
        seen = np.any([in_view(view.clip_from_world, near) for view in views], axis=0)
        inside = ((geometry.boxes[:, 1] > low) & (geometry.boxes[:, 0] < high))[:, :2].all(axis=1)
        # Seen from below, tops are back faces. They are drawn because many models have no underside.
        self._context.cull_face = "front"
        geometry.draw(self._program, seen & inside & ~geometry.ground & ~geometry.person)
        self._context.cull_face = "back"
        return self._roofs.read()[..., 0]


def _shade_feet(contact: Image, world: World, corner_m: Floats) -> None:
    """A wide spot under each person, and a dark one under each ankle, which fades as the foot is lifted."""
    spots = [(person.position_m, *person.keypoints[_ANKLES]) for person in world.pedestrians]
    spots_m = transform(world.world_from_vehicle, np.reshape(spots, (-1, 3))).reshape(-1, 3, 3)
    lifts_m = (spots_m[..., 2] - spots_m[:, :1, 2] - 0.1).clip(0)
    centers = (spots_m[..., :2] - corner_m) / _TEXEL_M - 0.5
    corners = np.rint(centers).astype(int) - _SPOT // 2
    apart_m = _TEXEL_M * ((corners - centers)[..., None] + np.arange(_SPOT))
    across, down = np.moveaxis(np.exp(-((apart_m / _SPOT_RADII_M[:, None, None]) ** 2) / 2), 2, 0)
    shades = ((_SPOT_STRENGTHS * np.exp(-lifts_m / 0.12))[..., None] * down)[..., None] * across[..., None, :]
    inside = ((corners >= 0) & (corners <= _SIZE - _SPOT)).all(axis=2)
    for (left, top), shade in zip(corners[inside].tolist(), shades[inside], strict=True):
        patch = contact[top : top + _SPOT, left : left + _SPOT]
        patch += ((255 - patch) * shade).astype(np.uint8)
