"""From a scene to a frame. Nothing here reads a cache, a file or a clock."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

from pedspec.backend.protocols import CameraBackend, RayBackend
from pedspec.model.arrays import Array
from pedspec.model.frame import Frame
from pedspec.model.plan import synthetic_frame
from pedspec.model.scene import Scene
from pedspec.model.spec import Camera, Rig
from pedspec.sensors.camera.photograph import Photograph, in_flight, photograph
from pedspec.sensors.dense.images import dense_of
from pedspec.sensors.labels.scene import label_scene
from pedspec.sensors.lidar.scene import scan_scene
from pedspec.sensors.tracing import Tracer


@dataclass(frozen=True)
class Backends:
    rays: RayBackend
    camera: CameraBackend | None = None  # a rig without cameras needs none


def make_frame(
    scene: Scene,
    rig: Rig,
    backends: Backends,
    *,
    gains: Mapping[str, float] | None = None,
    dense: Collection[str] = (),
    tracer: Tracer | None = None,
) -> Frame[Array]:
    """Every sensor's data, and the labels.

    `gains` are exposures by camera, in place of the light meter's. `dense` may ask for "depth" and "semantic".
    `tracer` is the one that laid the scene out: it saves casting the same rays again, and changes no result.
    """

    def begin(camera: Camera) -> Callable[[], Photograph]:
        assert backends.camera, "the rig has a camera"
        return partial(photograph(scene, rig, camera, backends.camera), (gains or {}).get(camera.name))

    tracer, finish = tracer or Tracer(backends.rays, scene.world.street), in_flight(map(begin, rig.cameras))
    scans = {lidar.name: scan_scene(scene, rig, lidar, tracer) for lidar in rig.lidars}
    labels = label_scene(scene, rig, scans, tracer)
    maps = {camera.name: dense_of(scene, tracer, camera) for camera in rig.cameras if dense}
    return synthetic_frame(
        scene.plan,
        rig,
        images={camera.name: taken.image for camera, taken in zip(rig.cameras, finish(), strict=True)},
        scans={name: scan.points for name, scan in scans.items()},
        labels=labels,
        dense={camera: {name: images[name] for name in dense} for camera, images in maps.items()},
        point_labels={name: scan.labels for name, scan in scans.items() if scan.labels is not None},
        point_times={name: scan.times_s for name, scan in scans.items() if scan.times_s is not None},
    )
