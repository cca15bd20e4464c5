"""pedspec's LiDAR beside an Open3D scene that is rebuilt for each frame, on the same triangles and beams.

    python -m benchmarks.lidar [--frames N] [--set KEY=VALUE ...]

Each side gets a frame's posed meshes and nothing else, so pedspec builds again the indexes that a compile shares with
layout and labels. Times are CPU milliseconds a frame on one thread, the least of three turns.

    open3d      join the meshes, build one RaycastingScene, and cast every beam
    first_hits  the same answer from pedspec: each beam's distance
    scan        pedspec's finished points, with the beams' width, intensity, losses and noise
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import open3d

from pedspec.backend.protocols import RayBackend
from pedspec.backend.workers import worker_pool
from pedspec.engine.keys.context import context_for
from pedspec.engine.tasks.backends import backend
from pedspec.engine.tasks.frames import lit_world
from pedspec.model.arrays import Floats
from pedspec.model.world import World
from pedspec.planner.plan import make_plan
from pedspec.sensors.lidar.scan import Scan, scan
from pedspec.sensors.occlusion import Occlusion
from pedspec.sensors.tracing import Tracer
from pedspec.sensors.views import LidarView, lidar_view
from pedspec.spec.load import load_spec
from pedspec.streams import stream

TURNS = 3
SAME_M = 0.001


def with_open3d(world: World, view: LidarView) -> Floats:
    meshes = [*world.street, *(person.mesh for person in world.pedestrians)]
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])], dtype=np.uint32)
    scene = open3d.t.geometry.RaycastingScene(nthreads=1)
    scene.add_triangles(
        open3d.core.Tensor.from_numpy(np.concatenate([mesh.positions for mesh in meshes])),
        open3d.core.Tensor.from_numpy(np.concatenate([m.triangles + at for m, at in zip(meshes, starts, strict=True)])),
    )
    beams = np.empty((view.count, 6), np.float32)
    beams[:, :3], beams[:, 3:] = view.origin, view.beams
    return scene.cast_rays(open3d.core.Tensor.from_numpy(beams), nthreads=1)["t_hit"].numpy()


def first_hits(world: World, view: LidarView, rays: RayBackend) -> Floats:
    tracer = Tracer(rays, world.street)
    distance_m, _ = tracer.street_target.cast(view.origin, view.beams)
    occlusion = Occlusion(view, (tracer.silhouette(person, view) for person in world.pedestrians))
    for _, silhouette, shown, _ in occlusion.surfaces():
        distance_m[silhouette.rays[shown]] = silhouette.distance_m[shown]
    return distance_m


def whole_scan(world: World, view: LidarView, rays: RayBackend) -> Scan:
    return scan(Tracer(rays, world.street), world.pedestrians, view.lidar, stream("benchmark"))


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def compare(frames: int, settings: list[str]) -> dict[str, Any]:
    plan = make_plan(load_spec(Path(__file__).with_name("frames.yaml"), settings))
    context, view = context_for(plan.spec), lidar_view(plan.spec.rig.lidars[0])
    rays = backend(context, "rays")
    found = defaultdict(list)
    for frame in plan.splits[0].frames_in(0, frames):
        world, _ = lit_world(context, frame)
        sides: dict[str, Callable[[], Any]] = {
            "open3d": partial(with_open3d, world, view),
            "first_hits": partial(first_hits, world, view, rays),
            "scan": partial(whole_scan, world, view, rays),
        }
        turns = [list(map(milliseconds, sides.values())) for _ in range(TURNS)]
        for name, least in zip(sides, np.min(turns, axis=0), strict=True):
            found[f"{name}_ms"].append(least)
        agree = np.isclose(sides["open3d"](), sides["first_hits"](), rtol=0, atol=SAME_M)
        found["beams_that_differ"].append((~agree).sum())
        found["triangles"].append(sum(len(m.triangles) for m in (*world.street, *(p.mesh for p in world.pedestrians))))
    means = {name: float(np.mean(values)) for name, values in found.items()}
    ratios = {f"{name}_ratio": means["open3d_ms"] / means[f"{name}_ms"] for name in ("first_hits", "scan")}
    return {"beams": view.count} | {name: round(value, 2) for name, value in (means | ratios).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=30)
    parser.add_argument("--set", action="append", default=[])
    arguments = parser.parse_args()
    with worker_pool(1) as pool:  # for a worker's settings of threads and memory
        print(json.dumps(pool.submit(compare, arguments.frames, arguments.set).result(), indent=2))


if __name__ == "__main__":
    main()
