"""What one of the rig's cameras records of a scene."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from pedspec.backend.protocols import CameraBackend
from pedspec.model.arrays import Image
from pedspec.model.light import Lighting
from pedspec.model.scene import Scene
from pedspec.model.spec import Camera, Rig
from pedspec.sensors.camera.imaging import draw_settings, metered_gain, with_shutter
from pedspec.sensors.camera.picture import finish_picture, light_at_sensor
from pedspec.sensors.timing import through_shutter
from pedspec.streams import stream
from pedspec.world.light.imported_sky import under_imported_sky
from pedspec.world.light.lighting import draw_lighting, scaled

T = TypeVar("T")
_IN_FLIGHT = 2  # pictures: enough to keep a GPU busy, and each takes memory on its device
_CAMERAS_ALL_ROUND = 4  # from this many, shadows for the whole circle cost less than each camera's own
_WIPE_S = 1.2  # from one pass of the wiper to the next


class Photograph(NamedTuple):
    image: Image
    gain: float  # that the light meter chose


Finishing = Callable[[float | None], Photograph]  # once, with any gain that takes the place of the light meter's


def lighting_of(scene: Scene) -> Lighting:
    plan, scenario = scene.plan, scene.plan.scenario
    lighting = draw_lighting(plan.time, plan.weather, stream(*scene.clip_key, "light"), scenario.distance_m[1])
    rng = stream(*scene.clip_key, "lamps")
    lamps_on, high_beams = (rng.random() < chance for chance in (scenario.street_lamps, scenario.high_beams))
    lighting = replace(lighting, street_lamp=scaled(lighting.street_lamp, lamps_on), high_beams=high_beams)
    return under_imported_sky(lighting, plan.time, plan.weather, stream(*scene.clip_key, "hdri"), scene.assets)


def photograph(scene: Scene, rig: Rig, camera: Camera, renderer: CameraBackend) -> Finishing:
    """Set the device drawing. Other work may be done before the photograph is finished."""
    lighting = replace(lighting_of(scene), all_round=len(rig.cameras) >= _CAMERAS_ALL_ROUND)
    rng = stream(*scene.key, "camera", camera.name)
    # A rig's cameras are one product, so they draw alike. Only their metering, noise and dirt are their own.
    settings = draw_settings(camera, stream(*scene.clip_key, "response"))
    if clip := scene.plan.clip:
        settings = replace(settings, wipe=int(clip.step / clip.rules.rate_hz / _WIPE_S))
    coded = light_at_sensor(
        renderer, through_shutter(scene.world, camera), with_shutter(lighting, settings), camera, rng
    )

    def finish(gain: float | None) -> Photograph:
        gain = gain or metered_gain(coded, lighting)
        return Photograph(finish_picture(coded, lighting, camera, settings, rng, gain), gain)

    return finish


def in_flight(begun: Iterable[Callable[[], T]]) -> Callable[[], list[T]]:
    """Begin each picture, and finish all but the last few. The result finishes those, and lists them all."""
    finished, waiting = list[T](), deque[Callable[[], T]]()
    for finish in begun:
        waiting.append(finish)
        if len(waiting) > _IN_FLIGHT:
            finished.append(waiting.popleft()())
    return lambda: [*finished, *(finish() for finish in waiting)]
