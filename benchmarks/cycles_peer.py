"""What `cycles.py` runs in a Python that has bpy: its scenes rendered by BlenderProc, or to convergence.

The backend's own code builds the scenes, so that meshes, materials and lights are the same. Building is not timed, and
BlenderProc draws no masks, both of which favour it.
"""

import importlib
import os
import sys
import time
from pathlib import Path
from typing import Any

import bpy

from benchmarks.peers.time_blenderproc import import_blenderproc

sys.path.append(str(Path(__file__).parents[1] / "backends" / "pedspec_cycles"))
cameras, meshes, session, settings, wire = (
    importlib.import_module(f"inside.{name}") for name in ("cameras", "meshes", "session", "settings", "wire")
)
CONVERGED = {"device": "cpu", "samples": 512, "bounces": 12, "denoise": "none"}


def stage(blender: Any, street: Any, people: Any, light: Any) -> None:
    blender.build(street, people)
    blender.light(light)
    if bpy.app.version < (4, 5):  # BlenderProc's Blender does not read normals from an attribute
        for mesh in bpy.data.meshes:
            if normals := mesh.attributes.get("custom_normal"):
                mesh.normals_split_custom_set_from_vertices([each.vector for each in normals.data])


def by_blenderproc(bproc: Any, view: Any, folder: Path) -> tuple[Any, float]:
    bproc.renderer.toggle_light_tree(False)
    cameras.aim(bpy.context.scene.camera, view)
    bproc.utility.reset_keyframes()
    bproc.camera.add_camera_pose(view["pose"])
    start = time.process_time()
    bproc.renderer.render(str(folder), return_data=False)
    seconds = time.process_time() - start
    return meshes.read_image(str(folder / "rgb_0000.exr")), seconds


def main(mode: str, folder: Path) -> None:
    with (folder / "job").open("rb") as file:
        materials, layers, scenes, view, sparse_view, stride = wire.receive(file)
    if mode == "blenderproc":
        bproc = import_blenderproc(str(folder))
        settings.configure = lambda *_: None  # type: ignore[attr-defined]
    blender = session.Session()
    blender.start(CONVERGED, 1, materials, layers)
    scene = bpy.context.scene
    if mode == "blenderproc":
        scene.render.engine = "CYCLES"
        scene.camera = meshes.new_object("Camera", bpy.data.cameras.new("Camera"))
        sys.modules["blenderproc.python.utility.Initializer"]._Initializer.set_default_parameters()
        bproc.renderer.set_cpu_threads(1)
        bproc.renderer.set_max_amount_of_samples(16)
        bproc.renderer.set_output_format("OPEN_EXR", color_depth=32)
        stage(blender, *scenes[-1])
        by_blenderproc(bproc, sparse_view, folder)
    else:
        scene.cycles.pixel_filter_type = "BLACKMAN_HARRIS"  # Blender's own, and so BlenderProc's
        scene.cycles.filter_width /= stride
        scene.cycles.sample_clamp_indirect = 0
    pictures = []
    for described in scenes:
        stage(blender, *described)
        if mode == "blenderproc":
            pictures.append(by_blenderproc(bproc, view, folder))
        else:
            scene.cycles.seed += 1  # or the reference would share the backend's noise
            pictures.append((blender.render(sparse_view, str(folder / "converged.exr")), 0))
    with (folder / "pictures").open("wb") as file:
        wire.send(file, pictures)
    os._exit(0)  # bpy crashes as Python shuts down


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
