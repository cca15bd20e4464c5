"""The passes of one picture."""

from dataclasses import asdict

import cv2
import moderngl
import numpy as np

from pedspec.arrays import Image
from pedspec.backend.protocols import Setup
from pedspec.scene.lighting import Lighting
from pedspec.scene.world import World
from pedspec.sensors.imaging import base_exposure, develop
from pedspec.spec.model import Camera
from pedspec_raster import BACKEND
from pedspec_raster.context import open_context
from pedspec_raster.geometry import Geometry
from pedspec_raster.programs import load_program, set_uniforms
from pedspec_raster.shadows import ShadowMap
from pedspec_raster.textures import Atlases, street_texture
from pedspec_raster.views import clip_from_vehicle, direction_from_clip


class Renderer:
    def __init__(self, setup: Setup) -> None:
        self._options = {name: schema["default"] for name, schema in BACKEND.options.items()} | dict(setup.options)
        self._context, self.device = open_context(self._options["device"], setup.threads)
        context = self._context
        self._geometry = Geometry(context)
        self._shadows = ShadowMap(context)
        self._atlases = Atlases(context)
        self._street = street_texture(context)
        self._surface = load_program(context, "surface.vert", "common", "surface.frag")
        self._sky = load_program(context, "screen.vert", "common", "sky.frag")
        self._screen = context.vertex_array(self._sky, [])
        self._targets = {}
        context.front_face = "cw"

    def render(self, world: World, lighting: Lighting, camera: Camera, rng: np.random.Generator) -> Image:
        context, geometry = self._context, self._geometry
        street = [mesh for mesh in world.street if len(mesh.triangles)]
        geometry.load([*(person.mesh for person in world.pedestrians), *street])
        context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        uniforms = asdict(lighting) | self._shadows.draw(geometry, camera, lighting.sun_direction)
        view = clip_from_vehicle(camera)
        uniforms |= {
            "clip_from_vehicle": view,
            "direction_from_clip": direction_from_clip(camera),
            "eye": camera.mount.position_m,
            "exposure": base_exposure(lighting),
            "shadow_map": 1,
        }
        size = camera.size_px
        if size not in self._targets:
            self._targets[size] = context.simple_framebuffer(size, samples=4), context.simple_framebuffer(size)
        multi, single = self._targets[size]
        multi.use()
        multi.clear()
        set_uniforms(self._surface, uniforms)
        set_uniforms(self._sky, uniforms)
        self._shadows.texture.use(1)
        for number in geometry.visible(view):
            (self._atlases.of(world.pedestrians[number]) if number < len(world.pedestrians) else self._street).use(0)
            geometry.draw(self._surface, [number])
        context.disable(moderngl.CULL_FACE)
        self._screen.render(vertices=3)
        context.copy_framebuffer(single, multi)
        coded = np.frombuffer(single.read(components=4), np.uint8).reshape(size[1], size[0], 4)
        return develop(cv2.cvtColor(coded, cv2.COLOR_RGBA2RGB), lighting, camera.noise, rng)
