"""The passes of one picture."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import moderngl
import numpy as np

from pedspec.backend.lamps import lamps_of
from pedspec.backend.protocols import Setup
from pedspec.backend.registry import default_options
from pedspec.backend.rendering import base_exposure, code_light
from pedspec.model.arrays import Image
from pedspec.model.light import ROAD_LEVEL_M, Lighting
from pedspec.model.spec import Camera
from pedspec.model.world import World
from pedspec_raster import BACKEND
from pedspec_raster.context import open_context
from pedspec_raster.geometry import Geometry, Part
from pedspec_raster.ground import GroundMap, anchor_m
from pedspec_raster.lamps import LampTable
from pedspec_raster.mirror import UPSIDE_DOWN, Mirror
from pedspec_raster.programs import UNITS, load_program, set_uniforms
from pedspec_raster.shadows import ShadowMap
from pedspec_raster.sky import Sky
from pedspec_raster.target import Target
from pedspec_raster.textures import Atlases, street_texture
from pedspec_raster.views import clip_from_vehicle, direction_from_clip

_ON_THE_STREET = ("WET", "SNOW")  # weather that neither people nor reflections show


@dataclass(frozen=True, eq=False)
class _Shot:
    """What the passes of a picture share."""

    world: World
    uniforms: dict[str, Any]
    defines: tuple[str, ...]
    lamps: LampTable | None


class Renderer:
    """The `CameraBackend`."""

    def __init__(self, setup: Setup) -> None:
        self._options = default_options(BACKEND) | dict(setup.options)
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
        self._mirrors: dict[tuple[int, int], Mirror] = {}

    def expose(self, world: World, lighting: Lighting, views: Sequence[Camera]) -> list[Image]:
        # Entering makes this context the current one, so that a process may hold several renderers.
        with self._context:
            shot = self._light(world, lighting, views)
            return [self._draw(shot, view) for view in views]

    def _light(self, world: World, lighting: Lighting, views: Sequence[Camera]) -> _Shot:
        """Fill the maps that the views share."""
        weather, eye = lighting.weather, np.array(views[0].mount.position_m)
        uniforms = vars(lighting) | asdict(weather) | {"eye": eye, "exposure": base_exposure(lighting)}
        uniforms |= {"anchor": anchor_m(world) - eye[:2], "road_level_m": ROAD_LEVEL_M}
        self._geometry.load(world)
        sunny = self._options["shadows"] and not lighting.overcast and max(lighting.sun) > 0
        if sunny := sunny and len(self._geometry.boxes) > 0:
            uniforms |= self._shadows.draw(self._geometry, views, lighting.sun_direction)
        uniforms |= self._ground.draw(self._geometry, world, lighting, views)
        self._sky.draw_surroundings(uniforms)
        cases = {"SUNNY": sunny, "FOG": weather.extinction_per_m, "WET": weather.wetness, "SNOW": weather.snow_cover}
        lamps = lamps_of(world, lighting)
        table = LampTable(lamps, views, lighting) if lamps else None
        return _Shot(world, uniforms, tuple(name for name, wanted in cases.items() if wanted), table)

    def _draw(self, shot: _Shot, camera: Camera) -> Image:
        if camera.size_px not in self._targets:
            self._targets[camera.size_px] = Target(self._context, camera.size_px, self._options["supersampling"])
        target = self._targets[camera.size_px]
        view = {
            "clip_from_vehicle": clip_from_vehicle(camera),
            "direction_from_clip": direction_from_clip(camera),
            "mirror_scale": 1 / np.array(target.samples_px),
        }
        shot = replace(shot, uniforms=shot.uniforms | view)
        if "WET" in shot.defines:
            self._draw_mirror(shot, camera)
        target.begin()
        self._draw_surfaces(shot)
        self._sky.draw_backdrop(shot.uniforms, shot.defines)
        return code_light(target.light()) if shot.lamps else target.read()

    def _draw_mirror(self, shot: _Shot, camera: Camera) -> None:
        """The view of an eye as far under the road as the camera is above it."""
        if camera.size_px not in self._mirrors:
            self._mirrors[camera.size_px] = Mirror(self._context, camera.size_px)
        mirror = self._mirrors[camera.size_px]
        turned = {name: UPSIDE_DOWN[:3, :3] @ shot.uniforms[name] for name in ("eye", "direction_from_clip")}
        uniforms = shot.uniforms | turned | {"clip_from_vehicle": shot.uniforms["clip_from_vehicle"] @ UPSIDE_DOWN}
        defines = tuple(name for name in shot.defines if name not in _ON_THE_STREET)
        mirror.target.begin()
        self._context.front_face = "ccw"
        self._draw_surfaces(replace(shot, uniforms=uniforms, defines=defines), ground=False)
        self._context.front_face = "cw"
        self._sky.draw_backdrop(uniforms, defines)
        mirror.finish(camera)

    def _draw_surfaces(self, shot: _Shot, ground: bool = True) -> None:
        geometry, eye = self._geometry, shot.uniforms["eye"]
        ready: set[tuple[str, ...]] = set()

        def draw(pieces: list[int], case: str, part: Part, wide: bool = False) -> None:
            """These pieces of one mesh."""
            if not geometry.indices(pieces, part):
                return
            defines = [name for name in shot.defines if case != "PERSON" or name not in _ON_THE_STREET]
            lamps = (shot.lamps.on_ground if wide else shot.lamps.on_others) if shot.lamps else 0
            key = (*defines, case, *[f"LAMPS {lamps}"] * (lamps > 0))
            program = self._program(key)
            if key not in ready:
                set_uniforms(program, shot.uniforms)
                ready.add(key)
            if shot.lamps:
                set_uniforms(program, shot.lamps.uniforms(lamps, geometry.mesh_boxes[geometry.meshes[pieces[0]]], eye))
            geometry.draw(program, pieces, part)

        pieces = geometry.visible(shot.uniforms["clip_from_vehicle"])
        for piece in pieces[pieces < geometry.people]:
            self._atlases.of(shot.world.pedestrians[piece]).use(UNITS["layers"])
            draw([piece], "PERSON", "opaque")
        # Near things first and the ground last, so that little is shaded and then hidden.
        pieces = pieces[(pieces >= geometry.people) & (ground | ~geometry.flat[pieces])]
        boxes = geometry.boxes[pieces]
        apart_m = np.linalg.norm(eye.clip(boxes[:, 0], boxes[:, 1]) - eye, axis=1)
        by_mesh: dict[int, list[int]] = {}
        for piece in pieces[np.lexsort([apart_m, geometry.flat[pieces]])].tolist():
            by_mesh.setdefault(geometry.meshes[piece], []).append(piece)
        for mesh, its_pieces in by_mesh.items():
            own = geometry.textures[mesh]
            (self._atlases.of_model(own.key, own.pixels) if own else self._street).use(UNITS["layers"])
            draw(its_pieces, "GLOSSY", "glossy")
            draw(its_pieces, "MATT", "matt", wide=geometry.flat[its_pieces[0]])
        # Glass comes last, over what it shows.
        self._street.use(UNITS["layers"])
        self._context.enable(moderngl.BLEND)
        for its_pieces in by_mesh.values():
            draw(its_pieces, "CLEAR", "clear")
        self._context.disable(moderngl.BLEND)

    def _program(self, defines: tuple[str, ...]) -> moderngl.Program:
        if defines not in self._programs:
            shaders = "surface.vert", "lamps", "weather", "surface.frag"
            self._programs[defines] = load_program(self._context, *shaders, defines=defines)
        return self._programs[defines]
