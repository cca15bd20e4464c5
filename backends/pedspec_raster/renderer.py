"""The passes of one picture."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from weakref import ref

import moderngl
import numpy as np

from pedspec.backend.exposure import Exposure
from pedspec.backend.lamps import lamps_of
from pedspec.backend.protocols import Setup
from pedspec.backend.registry import default_options
from pedspec.backend.rendering import base_exposure, exposed
from pedspec.model.arrays import Image
from pedspec.model.light import Lighting
from pedspec.model.spec import Camera
from pedspec.model.world import World
from pedspec_raster import BACKEND
from pedspec_raster.device import Device
from pedspec_raster.exposure import DeviceExposure
from pedspec_raster.geometry import Geometry
from pedspec_raster.ground import GroundMap, Relief
from pedspec_raster.lamp_map import LampMap
from pedspec_raster.lamps import LampTable
from pedspec_raster.mirror import Mirror
from pedspec_raster.motion import Motion
from pedspec_raster.shadows import ShadowMap
from pedspec_raster.sky import Sky
from pedspec_raster.surfaces import Shot, Surfaces
from pedspec_raster.target import Target
from pedspec_raster.views import View

_UPSIDE_DOWN = np.diag([1.0, 1.0, -1.0])


class Renderer:
    """The `CameraBackend`, and a `CapturingBackend`."""

    def __init__(self, setup: Setup) -> None:
        self._options = default_options(BACKEND) | dict(setup.options)
        self._device = Device(self._options["device"], setup.threads)
        self.device = self._device.name
        with self._device.current() as context:
            # The picture's top row is drawn first, which mirrors every triangle.
            context.front_face = "cw"
            context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
            self._programs = programs = self._device.programs
            self._geometry, self._motion = Geometry(context), Motion(context)
            self._relief, self._ground, self._lamps = Relief(programs), GroundMap(programs), LampMap(programs)
            self._sky, self._surfaces = Sky(programs), Surfaces(programs, self._geometry)
        self._lit: tuple[ref[World], Lighting, Shot] | None = None
        self._shadows: dict[bool, ShadowMap] = {}
        self._targets: dict[tuple[int, int], Target] = {}
        self._mirrors: dict[tuple[int, int], Mirror] = {}

    def expose(self, world: World, lighting: Lighting, views: Sequence[Camera]) -> list[Image]:
        return [each.read() for each in self.capture(world, lighting, views)]

    def capture(self, world: World, lighting: Lighting, views: Sequence[Camera]) -> list[Exposure]:
        placed = [View(view, world.world_from_vehicle) for view in views]
        with self._device.current():
            shot = self._shade(self._light(world, lighting), world, lighting, placed)
            return [self._draw(shot, world, view) for view in placed]

    def hold(self, coded: Image) -> Exposure:
        return DeviceExposure.of(self._device, coded)

    def _light(self, world: World, lighting: Lighting) -> Shot:
        """Fill the maps that depend on no view. A rig's cameras come one after another, and share them."""
        if self._lit and self._lit[:2] == (ref(world), lighting):
            return self._lit[2]
        self._lit = None
        geometry, weather, exposure = self._geometry, lighting.weather, base_exposure(lighting)
        geometry.load(world)
        self._motion.load(geometry, world, lighting.shutter_s)
        self._surfaces.light(lighting, exposure)
        uniforms = vars(exposed(lighting)) | asdict(weather)
        uniforms |= self._relief.draw(geometry, world.world_from_vehicle[:3, 3])
        self._sky.draw_surroundings(lighting, uniforms)
        lamps = lamps_of(world, lighting)
        table = LampTable(lamps, world.world_from_vehicle, exposure) if lamps else None
        sunny = self._options["shadows"] and not lighting.overcast and max(lighting.sun) > 0 and len(geometry.boxes)
        cases = {"SUNNY": sunny, "FOG": weather.extinction_per_m, "WET": weather.wetness, "SNOW": weather.snow_cover}
        shot = Shot(uniforms, tuple(name for name, wanted in cases.items() if wanted), table, self._motion.numbers)
        self._lit = ref(world), lighting, shot
        return shot

    def _shade(self, shot: Shot, world: World, lighting: Lighting, views: Sequence[View]) -> Shot:
        """Fill the maps that one camera's views share."""
        uniforms = shot.uniforms | {"eye": views[0].eye}
        if "SUNNY" in shot.defines:
            if lighting.all_round not in self._shadows:
                self._shadows[lighting.all_round] = ShadowMap(self._programs, lighting.all_round)
            uniforms |= self._shadows[lighting.all_round].draw(self._geometry, world, views, lighting.sun_direction)
        uniforms |= self._ground.draw(self._geometry, world, lighting, views, uniforms)
        if shot.lamps:
            uniforms |= self._lamps.draw(shot.lamps, world, views, uniforms)
        return replace(shot, uniforms=uniforms)

    def _draw(self, shot: Shot, world: World, view: View) -> Exposure:
        size_px, supersampling = view.camera.size_px, self._options["supersampling"]
        if size_px not in self._targets:
            self._targets[size_px] = Target(self._device, size_px, supersampling)
        target = self._targets[size_px]
        own = {"clip_from_world": view.clip_from_world, "direction_from_clip": view.direction_from_clip}
        shot = replace(shot, uniforms=shot.uniforms | own | {"mirror_scale": 1 / np.array(target.samples.size)})
        if "WET" in shot.defines:
            self._draw_mirror(shot, view)
        target.samples.begin(0.0)
        self._surfaces.draw(shot, view, supersampling)
        self._sky.draw_backdrop(shot.uniforms, "FOG" in shot.defines)
        picture = target.resolve(as_light=shot.lamps is not None)
        picture = target.blur(
            picture, self._motion.uniforms(view, world), self._motion.longest_px(self._geometry, view)
        )
        return DeviceExposure(self._device, picture)

    def _draw_mirror(self, shot: Shot, view: View) -> None:
        """Each thing is turned over on the ground where it stands, so that its reflection starts at its foot."""
        if (size_px := view.camera.size_px) not in self._mirrors:
            self._mirrors[size_px] = Mirror(self._programs, size_px)
        mirror = self._mirrors[size_px]
        mirror.canvas.begin(0.0)
        self._device.context.front_face = "ccw"
        self._surfaces.draw(shot, view, self._options["supersampling"], mirrored=True)
        self._device.context.front_face = "cw"
        upward = {"direction_from_clip": _UPSIDE_DOWN @ view.direction_from_clip}
        self._sky.draw_backdrop(shot.uniforms | upward, "FOG" in shot.defines)
        mirror.finish(view.camera)
