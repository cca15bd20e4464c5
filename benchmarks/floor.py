"""Each stage of a default frame beside the least that its library could do it in, in CPU milliseconds.

    python -m benchmarks.floor [--frames N] [KEY=VALUE ...]

The picture's floor is llvmpipe filling the same pixels with the same triangles in one colour. The rows under it add
what a picture cannot do without, and show what other designs would pay before they shaded anything.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import moderngl
import numpy as np
from zlib_ng import zlib_ng

from benchmarks.scenes import scenes_of
from pedspec.backend.codecs import encode_photograph
from pedspec.backend.protocols import Setup
from pedspec.backend.rendering import texture_layers
from pedspec.model.materials import MATERIALS
from pedspec.model.mesh import Mesh, joined_meshes
from pedspec.model.scene import Scene
from pedspec.model.spec import Camera, Rig
from pedspec.sensors.camera.imaging import develop, draw_settings
from pedspec.sensors.camera.photograph import lighting_of
from pedspec.sensors.lidar.scene import scan_scene
from pedspec.sensors.tracing import Tracer
from pedspec.sensors.views import lidar_view
from pedspec.streams import stream
from pedspec_numba.rays import NumbaRays
from pedspec_raster.context import open_context
from pedspec_raster.renderer import Renderer
from pedspec_raster.views import View

_VERTEX = """#version 330
uniform mat4 clip; in vec3 position, place; out vec3 at;
void main() { at = place; gl_Position = clip * vec4(position, 1.0); }"""
_FRAGMENT = "#version 330\nuniform sampler2DArray layers; in vec3 at; out vec4 color; void main() {{ color = {}; }}"
# By name: the size of the target in pictures, its samples, and what is shaded.
_BARE = {
    "floor: one colour": (1, 0, "vec4(1.0)"),
    "  at 1.5 samples a side": (1.5, 0, "vec4(1.0)"),
    "  with 4 multisamples": (1, 4, "vec4(1.0)"),
    "  one texture": (1, 0, "texture(layers, at)"),
    "  one texture at 1.5 samples a side": (1.5, 0, "texture(layers, at)"),
}


class Bare:
    """llvmpipe with nothing of pedspec's between it and the triangles. They are sent before the clock starts."""

    def __init__(self, camera: Camera) -> None:
        self._camera, self._context = camera, open_context("cpu", 1)[0]
        with self._context as context:
            context.front_face = "cw"
            context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
            layers = np.pad(texture_layers(), [(0, 0)] * 3 + [(0, 1)])
            texture = context.texture_array(layers.shape[2::-1], 4, layers)
            texture.build_mipmaps()
            texture.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
            texture.use()
            self._cases = {
                name: (
                    context.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT.format(color)),
                    context.simple_framebuffer([round(scale * side) for side in camera.size_px], samples=samples),
                )
                for name, (scale, samples, color) in _BARE.items()
            }

    def times(self, mesh: Mesh) -> dict[str, float]:
        places = np.column_stack([mesh.uvs, np.array([each.layer for each in MATERIALS])[mesh.materials]])
        clip, found = View(self._camera, np.eye(4)).clip_from_world, {}
        with self._context as context:
            positions, uvs, indices = map(context.buffer, (mesh.positions, places.astype("f4"), mesh.triangles))
            for name, (program, target) in self._cases.items():
                program["clip"].write(clip.astype("f4").tobytes(order="F"))
                content = [(positions, "3f", "position"), (uvs, "3f", "place")]
                array = context.vertex_array(program, content, indices, skip_errors=True)
                target.use()
                found[name] = milliseconds(target.clear, array.render, context.finish)
        return found


def milliseconds(*steps: Callable[[], object]) -> float:
    start = time.process_time()
    for step in steps:
        step()
    return 1000 * (time.process_time() - start)


def stage_times(scene: Scene, rig: Rig, renderer: Renderer, bare: Bare) -> dict[str, float]:
    [camera], [lidar], rays = rig.cameras, rig.lidars, NumbaRays(Setup({}, Path()))
    world, lighting, view = scene.world, lighting_of(scene), lidar_view(lidar)
    everything = joined_meshes([*(person.mesh for person in world.pedestrians), *world.street[::-1]])
    made = []
    found = {"picture": milliseconds(lambda: made.extend(renderer.expose(world, lighting, [camera])))}
    found |= bare.times(everything)
    settings, held = draw_settings(camera, stream(0)), renderer.hold(made[0])
    found["camera model"] = milliseconds(lambda: made.append(develop(held, lighting, settings, stream(0))))
    found["floor: one table look-up"] = milliseconds(partial(cv2.LUT, made[0], np.arange(256, dtype=np.uint8)))
    found["PNG"] = milliseconds(partial(encode_photograph, made[1]))
    deflate = zlib_ng.compressobj(1, strategy=zlib_ng.Z_HUFFMAN_ONLY)
    found["floor: deflate alone"] = milliseconds(partial(deflate.compress, np.diff(made[1], axis=1)), deflate.flush)
    found["scan"] = milliseconds(partial(scan_scene, scene, rig, lidar, Tracer(rays, world.street)))
    found["floor: one ray cast"] = milliseconds(
        lambda: rays.target(everything.positions, everything.triangles).cast(view.origin, view.beams)
    )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=12)
    parser.add_argument("overrides", nargs="*")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    spec, scenes = scenes_of(arguments.frames, arguments.overrides)
    renderer, bare = Renderer(Setup({"device": "cpu"}, Path())), Bare(spec.rig.cameras[0])
    rounds = defaultdict(list)
    for _ in range(2):  # the first also links the shaders
        for scene, _ in scenes:
            for name, spent in stage_times(scene, spec.rig, renderer, bare).items():
                rounds[name].append(spent)
    for name, times in rounds.items():
        print(f"{name:40}{np.mean(times[len(scenes) :]):7.1f}")


if __name__ == "__main__":
    main()
