"""Shader programs, assembled from the files in `shaders/`."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import moderngl
import numpy as np

from pedspec.model.arrays import Array
from pedspec_raster.relaying import relayed

Uniforms = Mapping[str, Any]

# The texture unit of each sampler in the shaders. moderngl fills textures through a later one.
_SAMPLERS = (
    *("layers", "finishes", "shadow_map", "ground_heights", "ground_map", "lamp_map", "surroundings", "cloud_noise"),
    *("mirror", "panorama_map", "source", "depths", "velocities", "flow_map", "layer", "table", "soft", "glass"),
)
UNITS = {name: unit for unit, name in enumerate(_SAMPLERS)}


class Program:
    """Each stage is some files joined in order, after `common`."""

    def __init__(self, context: moderngl.Context, vertex: str, fragment: str, defines: tuple[str, ...]) -> None:
        def source(names: str) -> str:
            paths = (files(__package__).joinpath("shaders", f"{name}.glsl") for name in ("common", *names.split()))
            texts = (path.read_text("utf-8") for path in paths)
            return "\n".join(["#version 330 core", *(f"#define {name}" for name in defines), *texts])

        stages = source(vertex), source(fragment)
        self.linked = context.program(*(relayed(*stages) if "llvmpipe" in context.info["GL_RENDERER"] else stages))
        self._uniforms = {name: used for name in self.linked if isinstance(used := self.linked[name], moderngl.Uniform)}
        self.set(UNITS)

    def set(self, values: Uniforms) -> None:
        """Those that it uses. Compilers drop the uniforms that it does not."""
        for name in self._uniforms.keys() & values.keys():
            if isinstance(value := values[name], np.ndarray):
                self._uniforms[name].write(value.astype(np.float32).tobytes(order="F"))
            else:
                self._uniforms[name].value = value


class Programs:
    """A context's programs, each linked when it is first asked for."""

    def __init__(self, context: moderngl.Context) -> None:
        self.context = context
        self._linked: dict[tuple[str, ...], Program] = {}
        self._screens: dict[Program, moderngl.VertexArray] = {}

    def get(self, vertex: str, fragment: str, *defines: str) -> Program:
        if (key := (vertex, fragment, *defines)) not in self._linked:
            self._linked[key] = Program(self.context, vertex, fragment, defines)
        return self._linked[key]

    def cover(self, fragment: str, uniforms: Uniforms, *defines: str) -> None:
        """Run a fragment shader on what is still empty of the current viewport."""
        program = self.get("screen.vert", fragment, *defines)
        if program not in self._screens:
            self._screens[program] = self.context.vertex_array(program.linked, [])
        program.set(uniforms)
        self._screens[program].render(vertices=3)


def shrunk(size: tuple[int, int], factor: int) -> tuple[int, int]:
    """The size with a texel for each `factor` by `factor`, and for what is left over."""
    return -(-size[0] // factor), -(-size[1] // factor)


def new_map(
    context: moderngl.Context, size: tuple[int, int], components: int = 4, dtype: str = "f1"
) -> moderngl.Texture:
    """A texture that does not repeat."""
    texture = context.texture(size, components, dtype=dtype)
    texture.repeat_x = texture.repeat_y = False
    return texture


class Canvas:
    """A texture that is drawn on, and then read by later passes."""

    def __init__(
        self,
        context: moderngl.Context,
        size: tuple[int, int],
        components: int = 4,
        dtype: str = "f1",
        deep: bool = False,
    ) -> None:
        self.size, self.texture = size, new_map(context, size, components, dtype)
        self.depths = context.depth_texture(size) if deep else None
        if self.depths:
            self.depths.compare_func, self.depths.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
            self.depths.repeat_x = self.depths.repeat_y = False
        self.framebuffer = context.framebuffer(self.texture, self.depths)

    def begin(self, red: float | None = None) -> None:
        """With a value for its first channel, it is cleared."""
        self.framebuffer.use()
        if red is not None:
            self.framebuffer.clear(red)

    def read(self) -> Array:
        """(height, width, components), once the device has drawn it."""
        components, dtype = self.texture.components, self.texture.dtype
        values = np.zeros((*self.size[::-1], components), np.uint8 if dtype == "f1" else np.float32)
        self.framebuffer.read_into(values, components=components, dtype=dtype)
        return values

    def bind(self, sampler: str) -> None:
        self.texture.use(UNITS[sampler])
