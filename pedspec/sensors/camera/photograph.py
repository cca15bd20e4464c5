"""What one of the rig's cameras records of a scene."""

from typing import NamedTuple

from pedspec.backend.protocols import CameraBackend
from pedspec.model.arrays import Image
from pedspec.model.light import Lighting
from pedspec.model.scene import Scene
from pedspec.model.spec import Camera
from pedspec.sensors.camera.imaging import draw_settings, metered_gain
from pedspec.sensors.camera.picture import finish_picture, light_at_sensor
from pedspec.streams import stream
from pedspec.world.light.imported_sky import under_imported_sky
from pedspec.world.light.lighting import draw_lighting


class Photograph(NamedTuple):
    image: Image
    gain: float  # that the light meter chose


def lighting_of(scene: Scene) -> Lighting:
    plan = scene.plan
    lighting = draw_lighting(plan.time, plan.weather, stream(*scene.clip_key, "light"), plan.scenario.distance_m[1])
    return under_imported_sky(lighting, plan.time, plan.weather, stream(*scene.clip_key, "hdri"), scene.assets)


def photograph(scene: Scene, camera: Camera, renderer: CameraBackend, gain: float | None = None) -> Photograph:
    """`gain` takes the place of the light meter's reading."""
    lighting, rng = lighting_of(scene), stream(*scene.key, "camera", camera.name)
    # A rig's cameras are one product, so they draw alike. Only their metering, noise and dirt are their own.
    settings = draw_settings(camera, stream(*scene.clip_key, "response"))
    coded = light_at_sensor(renderer, scene.world, lighting, camera, rng)
    gain = gain or metered_gain(coded, lighting)
    return Photograph(finish_picture(coded, lighting, camera, settings, rng, gain), gain)
