"""The tasks that make a frame: into the cache, stage by stage, or into memory."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import cv2
import msgspec

from pedspec.backend.codecs import decode_image, encode_image, encode_photograph
from pedspec.engine.cache.store import Address
from pedspec.engine.costs.totals import Cost
from pedspec.engine.keys.context import TaskContext
from pedspec.engine.tasks.backends import backend, pixel_backend
from pedspec.engine.tasks.fetching import Fetcher
from pedspec.engine.tasks.results import pack_picture, picture_gain
from pedspec.engine.tasks.scenes import SceneMaker, stored_layout
from pedspec.model.arrays import Array, Image
from pedspec.model.frame import Blob, Frame
from pedspec.model.light import Lighting
from pedspec.model.plan import FramePlan
from pedspec.model.scene import Scene
from pedspec.model.spec import DENSE_EXPORTS, Camera, Lidar
from pedspec.model.world import World
from pedspec.sensors.camera.photograph import in_flight, lighting_of, photograph
from pedspec.sensors.dense.images import dense_of
from pedspec.sensors.frame import Backends, make_frame
from pedspec.sensors.labels.scene import label_scene
from pedspec.sensors.lidar.scan import Scan
from pedspec.sensors.lidar.scene import scan_scene
from pedspec.sensors.tracing import Tracer

_ENCODERS: dict[str, Callable[[Image], bytes]] = {
    "png": encode_photograph,
    "jpeg": lambda image: encode_image(image, ".jpg", cv2.IMWRITE_JPEG_QUALITY, 95),  # OpenCV's default, kept fixed
}


def cache_frame(context: TaskContext, plan: FramePlan, made: dict[Address, bytes] | None = None) -> list[Cost]:
    """The steps of `make_frame` whose results the cache lacks, while the triangles are in memory. `made` gets them."""
    spec, addresses, fetcher = context.spec, context.frame(plan), Fetcher(context)
    scenes = SceneMaker(fetcher)
    built = cache(partial(scenes.scene, plan))
    fetcher.fetch(addresses.scene, lambda: stored_layout(built()[0]))
    scene, tracer = built()
    gains = cache(partial(_base_gains, scenes, plan))

    def picture(camera: Camera) -> Callable[[], bytes]:
        finish = photograph(scene, spec.rig, camera, pixel_backend(context, "camera"))

        def encoded() -> bytes:
            image, gain = finish(gains().get(camera.name))
            return pack_picture(_ENCODERS[spec.image_format](image), gain)

        return encoded

    def scan(lidar: Lidar) -> bytes:
        return scan_scene(scene, spec.rig, lidar, tracer).to_bytes()

    def labels() -> bytes:
        stored = {one.name: fetcher.fetch(addresses.lidars[one.name], partial(scan, one)) for one in spec.rig.lidars}
        scans = {name: Scan.from_bytes(result) for name, result in stored.items()}
        return msgspec.msgpack.encode(label_scene(scene, spec.rig, scans, tracer))

    def dense(camera: Camera) -> bytes:
        images = dense_of(scene, tracer, camera)
        return msgspec.msgpack.encode({name: cv2.imencode(".png", each)[1].tobytes() for name, each in images.items()})

    # The device draws while the rays are cast.
    finish = in_flight(fetcher.begin(addresses.cameras[one.name], partial(picture, one)) for one in spec.rig.cameras)
    for lidar in spec.rig.lidars:
        fetcher.ensure(addresses.lidars[lidar.name], partial(scan, lidar))
    fetcher.fetch(addresses.labels, labels)
    for camera in spec.dense_cameras:
        fetcher.ensure(addresses.dense[camera.name], partial(dense, camera))
    finish()
    if made is not None:
        made |= fetcher.made
    return fetcher.costs


def stream_frame(context: TaskContext, plan: FramePlan) -> Frame[Array]:
    """As a compile would write it. Nothing of it is stored."""
    scenes = SceneMaker(Fetcher(context), shares_clips=False)
    return _streamed(context, *scenes.scene(plan), _base_gains(scenes, plan))


def stream_with_base(context: TaskContext, plan: FramePlan) -> list[Frame[Array]]:
    """A still, after its base frame if it is a copy. The street is laid out once, and each meters its own exposure."""
    scenes = SceneMaker(Fetcher(context))
    scene, tracer = scenes.scene(plan.base or plan)
    first = _streamed(context, scene, tracer, {})
    scenes = replace(scenes, laid_out={first.number: scene.layout})
    return [first, _streamed(context, *scenes.scene(plan), {})] if plan.base else [first]


def _streamed(context: TaskContext, scene: Scene, tracer: Tracer, gains: dict[str, float]) -> Frame[Array]:
    spec = context.spec
    backends = Backends(backend(context, "rays"), pixel_backend(context, "camera") if spec.rig.cameras else None)
    dense = [name for name in DENSE_EXPORTS if name in spec.exports]
    frame = make_frame(scene, spec.rig, backends, gains=gains, dense=dense, tracer=tracer)
    if spec.image_format == "png":
        return frame
    lossy = {name: Blob("", ".jpg", partial(_ENCODERS["jpeg"], image)) for name, image in frame.images.items()}
    return replace(frame, images={name: decode_image(blob) for name, blob in lossy.items()})


def lit_world(context: TaskContext, plan: FramePlan) -> tuple[World, Lighting]:
    """What a frame's cameras are given."""
    scene, _ = SceneMaker(Fetcher(context)).scene(plan)
    return scene.world, lighting_of(scene)


def _base_gains(scenes: SceneMaker, plan: FramePlan) -> dict[str, float]:
    """Other people would move the exposure, and with it every pixel, so their copy keeps its base frame's."""
    if not (plan.base and plan.change and plan.change.of_people):
        return {}
    context, base = scenes.context, cache(partial(scenes.scene, plan.base))
    pictures = context.frame(plan.base).cameras
    return {
        camera.name: picture_gain(stored)
        if (stored := context.store.get(pictures[camera.name]))
        else photograph(base()[0], context.spec.rig, camera, pixel_backend(context, "camera"))(None).gain
        for camera in context.spec.rig.cameras
    }
