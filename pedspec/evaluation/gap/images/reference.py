"""pedspec's own streets as the light at a camera, to be developed under any settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from pedspec.backend import registry
from pedspec.backend.cache import cache_root
from pedspec.backend.exposure import Exposure
from pedspec.engine.tasks.backends import share_props
from pedspec.evaluation.gap.images.traits import thumbnail
from pedspec.model.arrays import Image
from pedspec.model.light import Lighting
from pedspec.model.spec import UNCOMPRESSED, Camera, Spec
from pedspec.sensors.camera.capturing import capturing
from pedspec.sensors.camera.imaging import Settings, develop, metered_gain
from pedspec.sensors.camera.precipitation import add_precipitation
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting
from pedspec.world.roads.rig_footprint import exposed_sensors
from pedspec.world.roads.street_mesh import street_world
from pedspec.world.roads.street_rules import lay_street

SCENARIOS = ("school_zone", "crosswalk", "residential", "intersection", "parked_cars", "bus_stop")
_MOST_PX = 480_000


@dataclass(frozen=True, eq=False)
class RawPicture:
    number: int
    coded: Exposure
    small: Exposure  # its thumbnail
    lighting: Lighting
    gain: float  # that the meter chooses

    def developed(self, settings: Mapping[str, float], small: bool) -> Image:
        """A thumbnail is too coarse for what works on single pixels, so it is spared those."""
        chosen = replace(Settings(glass=self.number), **settings)  # type: ignore[arg-type]
        if small:
            chosen = replace(chosen, blur=0, motion_blur=0, noise=0, jpeg_quality=UNCOMPRESSED)
        coded, rng = self.small if small else self.coded, stream("negative", self.number)
        return develop(coded, self.lighting, chosen, rng, metered=self.gain)


def expose(spec: Spec, conditions: Sequence[tuple[str, str]]) -> list[RawPicture]:
    """One of the spec's streets, without people, for each time and weather, from where its first camera is."""
    camera = _plain(spec.rig.cameras[0])
    share_props(cache_root())
    renderer = capturing(registry.create_default(registry.find("camera", spec.render.backend), cache_root()))
    raws = []
    for number, ((time, weather), scenario) in enumerate(zip(conditions, cycle(spec.splits[0].scenarios))):
        rng = stream("reference", number)
        world = street_world(lay_street(scenario.street, rng, exposed_sensors(spec.rig)))
        lighting = draw_lighting(time, weather, rng)
        coded = add_precipitation(renderer.capture(world, lighting, [camera])[0], lighting, camera.focal_px[0], rng)
        gain = metered_gain(coded, lighting)
        raws.append(RawPicture(number, coded, renderer.hold(thumbnail(coded.read())), lighting, gain))
    return raws


def _plain(camera: Camera) -> Camera:
    """A pinhole, small enough to be developed hundreds of times. An edge is as sharp at any size."""
    scale = min(float(np.sqrt(_MOST_PX / np.prod(camera.size_px))), 1)
    width, height = (max(round(side * scale), 16) for side in camera.size_px)
    (focal_x, focal_y), (center_x, center_y) = np.multiply([camera.focal_px, camera.center_px], scale).tolist()
    return Camera(camera.name, camera.mount, (width, height), (focal_x, focal_y), (center_x, center_y))
