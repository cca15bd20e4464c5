"""What a lens costs, and how well its pictures agree with OpenCV: `python -m benchmarks.lenses`."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2

import pedspec
from pedspec.backend.protocols import Setup
from pedspec.backend.still import take_picture
from pedspec.model.spec import Camera
from pedspec.model.world import World
from pedspec.sensors.camera.picture import tiles
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting
from pedspec.world.roads.street_mesh import street_world
from pedspec.world.roads.street_rules import lay_street
from pedspec_raster.renderer import Renderer
from tests.lenses import edge_width_px, marker_errors_px

CAMERAS = {
    "webcam": "{size: [640, 480], focal: 438, distortion: [-0.362, 0.111, 0.001, 0.0005]}",
    "fisheye_190": "{size: [1280, 800], lens: fisheye, fov: 190}",
    "fisheye_240": "{size: [900, 900], lens: fisheye, fov: 240}",
}
SHOWN = ("front_center", "side_left", *CAMERAS)


def seconds(renderer: Renderer, worlds: list[World], camera: Camera) -> float:
    lighting = draw_lighting("day", "clear", stream(0))
    take_picture(renderer, worlds[0], lighting, camera, stream(0))
    start = time.process_time()
    for world in worlds:
        take_picture(renderer, world, lighting, camera, stream(0))
    return (time.process_time() - start) / len(worlds)


def main() -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spec.yaml")
        path.write_text("pedspec: 1\nsplits: {train: {frames: 1}}\nrig: a2d2\n")
        spec = pedspec.load_spec(path, [f"rig.cameras.{name}={keys}" for name, keys in CAMERAS.items()])
    rules = spec.splits[0].scenarios[0].street
    worlds = [street_world(lay_street(rules, stream(seed))) for seed in range(6)]
    renderer = Renderer(Setup({}, Path()))
    print("| camera | views | ms | cost | mean error, px | worst, px | edge width |")
    for camera in (each for each in spec.rig.cameras if each.name in SHOWN):
        pinhole = replace(camera, lens="pinhole", distortion=())
        own, plain = (seconds(renderer, worlds, each) for each in (camera, pinhole))
        errors = marker_errors_px(renderer, camera)
        width = edge_width_px(renderer, camera) / edge_width_px(renderer, pinhole)
        print(
            f"| {camera.name} | {len(tiles(camera))} | {own * 1000:.0f} | {own / plain:.1f} "
            f"| {errors.mean():.2f} | {errors.max():.2f} | {width:.2f} |"
        )


if __name__ == "__main__":
    main()
