"""The sky behind the street, and the surroundings that glossy surfaces reflect."""

from collections.abc import Mapping
from typing import Any

import moderngl

from pedspec.model.light import Panorama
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
        self._context = context
        self._panorama: tuple[str, moderngl.Texture] | None = None
        self._screens: dict[tuple[str, tuple[str, ...]], moderngl.VertexArray] = {}

    def draw_surroundings(self, uniforms: Mapping[str, Any]) -> None:
        self._target.use()
        self._cover("surroundings.frag", uniforms, ())
        self._surroundings.use(UNITS["surroundings"])

    def draw_backdrop(self, uniforms: Mapping[str, Any], defines: tuple[str, ...]) -> None:
        """Fill what is still empty of the current target."""
        self._cover("sky.frag", uniforms, ("FOG",) * ("FOG" in defines))

    def _use(self, panorama: Panorama) -> None:
        if not self._panorama or self._panorama[0] != panorama.key:
            if self._panorama:
                self._panorama[1].release()
            rows, columns, _ = panorama.radiance.shape
            self._panorama = panorama.key, self._context.texture((columns, rows), 3, panorama.radiance, dtype="f4")
            self._panorama[1].repeat_y = False
        self._panorama[1].use(UNITS["panorama_map"])

    def _cover(self, shader: str, uniforms: Mapping[str, Any], defines: tuple[str, ...]) -> None:
        if panorama := uniforms["panorama"]:
            self._use(panorama)
            uniforms = {**uniforms, "panorama_gain": panorama.gain, "panorama_yaw_rad": panorama.yaw_rad}
            defines += ("PANORAMA",)
        if (shader, defines) not in self._screens:
            program = load_program(self._context, "screen.vert", "sky", shader, defines=defines)
            self._screens[shader, defines] = self._context.vertex_array(program, [])
        screen = self._screens[shader, defines]
        self._noise.use(UNITS["cloud_noise"])
        set_uniforms(screen.program, uniforms)
        screen.render(vertices=3)
