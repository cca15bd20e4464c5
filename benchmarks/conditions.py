"""What each time and weather costs the camera and the LiDAR of KITTI's rig, on six school-zone streets.

python -m benchmarks.conditions
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2

import pedspec
from pedspec.backend.protocols import Setup
from pedspec.backend.still import take_picture
from pedspec.sensors.lidar.scan import scan
from pedspec.sensors.tracing import Tracer
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting
from pedspec.world.roads.street_mesh import street_world
from pedspec.world.roads.street_rules import lay_street
from pedspec_numba.rays import NumbaRays
from pedspec_raster import BACKEND
from pedspec_raster.renderer import Renderer


def mean_ms(jobs: list[Callable[[], object]]) -> int:
    jobs[0]()  # compiles the shaders
    start = time.process_time()
    for job in jobs:
        job()
    return round(1000 * (time.process_time() - start) / len(jobs))


def main() -> None:
    cv2.setNumThreads(1)
    spec = pedspec.load_spec(Path(__file__).with_name("frames.yaml"))
    [camera], [lidar], rules = spec.rig.cameras, spec.rig.lidars, spec.splits[0].scenarios[0].street
    renderer, rays = Renderer(Setup({}, Path())), NumbaRays(Setup({}, Path()))
    worlds = [street_world(lay_street(rules, stream(seed))) for seed in range(6)]
    tracers = [Tracer(rays, world.street) for world in worlds]
    for tracer in tracers:
        scan(tracer, (), lidar, stream(0))  # indexes the street
    print("| camera + LiDAR, ms |", " | ".join(BACKEND.capabilities["weather"]), "|")
    for hour in BACKEND.capabilities["time"]:
        cells = []
        for weather in BACKEND.capabilities["weather"]:
            pictures: list[Callable[[], object]] = []
            scans: list[Callable[[], object]] = []
            for seed, (world, tracer) in enumerate(zip(worlds, tracers, strict=True)):
                lighting = draw_lighting(hour, weather, stream(seed))
                pictures.append(partial(take_picture, renderer, world, lighting, camera, stream(seed)))
                scans.append(partial(scan, tracer, (), lidar, stream(seed), weather=lighting.weather))
            cells.append(f"{mean_ms(pictures)} + {mean_ms(scans)}")
        print(f"| {hour} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
