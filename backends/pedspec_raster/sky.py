"""The sky behind the street, and the surroundings that glossy surfaces reflect."""

from collections.abc import Mapping
from typing import Any

import moderngl

from pedspec_raster.noise import fractal_noise
from pedspec_raster.programs import UNITS, load_program, set_uniforms

_NOISE_SIZE = 512
_SURROUNDINGS_SIZE = 192


class Sky:
    def __init__(self, context: moderngl.Context) -> None:
        noise = fractal_noise("clouds", _NOISE_SIZE, largest=9, roughness=0.56)
        self._noise = context.texture(noise.shape, 1, noise)
        self._surroundings = context.texture((_SURROUNDINGS_SIZE, _SURROUNDINGS_SIZE), 4)
        self._surroundings.repeat_x = self._surroundings.repeat_y = False
        self._target = context.framebuffer(self._surroundings)
        self._backdrop, self._reflection = (
            context.vertex_array(load_program(context, "screen.vert", "sky", name), [])
            for name in ("sky.frag", "surroundings.frag")
        )

    def draw_surroundings(self, uniforms: Mapping[str, Any]) -> None:
        self._target.use()
        self._cover(self._reflection, uniforms)
        self._surroundings.use(UNITS["surroundings"])

    def draw_backdrop(self, uniforms: Mapping[str, Any]) -> None:
        """Fill what is still empty of the current target."""
        self._cover(self._backdrop, uniforms)

    def _cover(self, screen: moderngl.VertexArray, uniforms: Mapping[str, Any]) -> None:
        self._noise.use(UNITS["cloud_noise"])
        set_uniforms(screen.program, uniforms)
        screen.render(vertices=3)
