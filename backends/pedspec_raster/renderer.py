"""The passes of one picture."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import moderngl
import numpy as np

from pedspec.arrays import Image
from pedspec.backend.protocols import Setup
from pedspec.scene.lighting import Lighting
from pedspec.scene.world import World
from pedspec.sensors.imaging import base_exposure
from pedspec.spec.model import Camera
from pedspec_raster import BACKEND
from pedspec_raster.context import open_context
from pedspec_raster.geometry import Geometry
from pedspec_raster.ground import GroundMap
from pedspec_raster.programs import UNITS, load_program, set_uniforms
from pedspec_raster.shadows import ShadowMap
from pedspec_raster.sky import Sky
from pedspec_raster.target import Target
from pedspec_raster.textures import Atlases, street_texture
from pedspec_raster.views import clip_from_vehicle, direction_from_clip


class Renderer:
    """The `CameraBackend`."""

    def __init__(self, setup: Setup) -> None:
        self._options = {name: schema["default"] for name, schema in BACKEND.options.items()} | dict(setup.options)
        self._context, self.device = open_context(self._options["device"], setup.threads)
        with self._context as context:
            # The picture's top row is drawn first, which mirrors every triangle.
            context.front_face = "cw"
            context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
            self._geometry = Geometry(context)
            self._shadows = ShadowMap(context)
            self._ground = GroundMap(context)
            self._sky = Sky(context)
            self._atlases = Atlases(context)
            self._street = street_texture(context)
        self._programs: dict[tuple[str, ...], moderngl.Program] = {}
        self._targets: dict[tuple[int, int], Target] = {}

    def expose(self, world: World, lighting: Lighting, views: Sequence[Camera]) -> list[Image]:
        # Entering makes this context the current one, so that a process may hold several renderers.
        with self._context:
            uniforms, defines = self._light(world, lighting, views)
            return [self._draw(world, view, uniforms, defines) for view in views]

    def _light(
        self, world: World, lighting: Lighting, views: Sequence[Camera]
    ) -> tuple[dict[str, Any], tuple[str, ...]]:
        """Fill the maps that the views share, and return the shaders' uniforms and defines."""
        uniforms = asdict(lighting) | {"eye": views[0].mount.position_m, "exposure": base_exposure(lighting)}
        self._geometry.load(world)
        # Under full cloud the sun is a bright patch, which casts no shadow with an edge.
        sunny = self._options["shadows"] and lighting.cloud_cover < 0.8 and len(self._geometry.boxes) > 0
        if sunny:
            uniforms |= self._shadows.draw(self._geometry, views, lighting.sun_direction)
        uniforms |= self._ground.draw(self._geometry, world, lighting, views)
        self._sky.draw_surroundings(uniforms)
        return uniforms, ("SUNNY",) * sunny + ("LAMPS",) * (lighting.lamp_level > 0)

    def _draw(self, world: World, camera: Camera, shared: dict[str, Any], defines: tuple[str, ...]) -> Image:
        uniforms = shared | {
            "clip_from_vehicle": clip_from_vehicle(camera),
            "direction_from_clip": direction_from_clip(camera),
        }
        if camera.size_px not in self._targets:
            self._targets[camera.size_px] = Target(self._context, camera.size_px, self._options["supersampling"])
        target = self._targets[camera.size_px]
        target.begin()
        self._draw_surfaces(world, uniforms, defines)
        self._sky.draw_backdrop(uniforms)
        return target.read()

    def _draw_surfaces(self, world: World, uniforms: dict[str, Any], defines: tuple[str, ...]) -> None:
        geometry = self._geometry
        person, glossy, matt = (self._program(uniforms, (*defines, case)) for case in ("PERSON", "GLOSSY", "MATT"))
        pieces = geometry.visible(uniforms["clip_from_vehicle"])
        for piece in pieces[pieces < geometry.people]:
            self._atlases.of(world.pedestrians[piece]).use(UNITS["layers"])
            geometry.draw(person, [piece])
        # Near things first and the ground last, so that little is shaded and then hidden.
        pieces = pieces[pieces >= geometry.people]
        boxes = geometry.boxes[pieces]
        pieces = pieces[
            np.lexsort([np.linalg.norm(boxes.mean(axis=1) - uniforms["eye"], axis=1), boxes[:, 1, 2] < 0.5])
        ]
        self._street.use(UNITS["layers"])
        for piece in pieces:
            geometry.draw(glossy, [piece], "glossy")
            geometry.draw(matt, [piece], "matt")

    def _program(self, uniforms: dict[str, Any], defines: tuple[str, ...]) -> moderngl.Program:
        if defines not in self._programs:
            self._programs[defines] = load_program(self._context, "surface.vert", "surface.frag", defines=defines)
        set_uniforms(self._programs[defines], uniforms)
        return self._programs[defines]
