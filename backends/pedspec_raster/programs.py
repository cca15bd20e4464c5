"""Shader programs, assembled from the files in `shaders/`."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import moderngl
import numpy as np

# The texture unit of each sampler in the shaders.
_SAMPLERS = ("layers", "shadow_map", "ground_map", "surroundings", "cloud_noise", "mirror", "panorama_map")
UNITS = {name: unit for unit, name in enumerate(_SAMPLERS)}


def load_program(
    context: moderngl.Context, vertex: str, *fragment: str, defines: tuple[str, ...] = ()
) -> moderngl.Program:
    """Link one vertex file with the fragment files, which are joined in order. Both stages get `common`."""

    def source(*names: str) -> str:
        texts = (files(__package__).joinpath("shaders", f"{name}.glsl").read_text("utf-8") for name in names)
        return "\n".join(["#version 330 core", *(f"#define {name}" for name in defines), *texts])

    program = context.program(vertex_shader=source("common", vertex), fragment_shader=source("common", *fragment))
    set_uniforms(program, UNITS)
    return program


def set_uniforms(program: moderngl.Program, values: Mapping[str, Any]) -> None:
    """Set those of `values` that the program uses. Compilers drop the uniforms that it does not."""
    for name, value in values.items():
        uniform = program.get(name, None)
        if not isinstance(uniform, moderngl.Uniform):
            continue
        if isinstance(value, np.ndarray):
            uniform.write(value.astype(np.float32).tobytes(order="F"))
        else:
            uniform.value = value
