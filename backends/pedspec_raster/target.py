"""Where a picture is drawn: larger than asked for, averaged down, and blurred by what moves.

On llvmpipe this is quicker than multisampling, which shades hidden surfaces too. It also smooths highlights and
shadows, and keeps slanted textures sharper.
"""

import math

import numpy as np

from pedspec_raster.device import Device
from pedspec_raster.programs import UNITS, Canvas, Uniforms, shrunk

_FLOW_PX = 6  # a texel of the map of motion
_LEAST_BLURS_PX = (2.0, 7.0)  # that are worth one pass of three taps, and two


class Target:
    def __init__(self, device: Device, size_px: tuple[int, int], supersampling: float) -> None:
        width, height = (round(side * supersampling) for side in size_px)
        what = f"A camera of {size_px[0]} by {size_px[1]} pixels is drawn at"
        device.require_size((width, height), what, "Lower the camera's size or render.supersampling.")
        self._device, self._size_px, self._supersampling = device, size_px, supersampling
        self._pixel = 1 / np.array(size_px)
        self.samples = Canvas(device.context, (width, height), deep=True)  # a sample's alpha is its group's number
        self._flow = Canvas(device.context, shrunk(size_px, _FLOW_PX))

    def resolve(self, as_light: bool) -> Canvas:
        """Averaging as light keeps a small lamp's strength. Averaging the codes is quicker."""
        self.samples.bind("source")
        # Up to two samples a side, linear interpolation reaches them all.
        taps = f"TAPS {math.ceil(self._supersampling / 2)}"
        uniforms = {"pixel": self._pixel, "samples": np.array(self.samples.size)}
        return self._drawn("resolve.frag", uniforms, taps, *["AS_LIGHT"] * as_light)

    def blur(self, picture: Canvas, motion: Uniforms, longest_px: float) -> Canvas:
        """Smear each pixel along its path during the exposure. A second pass fills in between the first one's taps."""
        passes = sum(longest_px > least_px for least_px in _LEAST_BLURS_PX)
        if not passes:
            return picture
        assert self.samples.depths
        self.samples.depths.use(UNITS["depths"])
        self._flow.begin()
        self._device.programs.cover("flow.frag", {**motion, "pixel": self._pixel})
        self._flow.bind("flow_map")
        for done in range(passes):
            picture.bind("source")
            picture = self._drawn("blur.frag", {"tap_step": self._pixel / 3 ** (done + 1)})
        return picture

    def _drawn(self, shader: str, uniforms: Uniforms, *defines: str) -> Canvas:
        picture = self._device.canvas(self._size_px)
        picture.begin()
        self._device.programs.cover(shader, uniforms, *defines)
        return picture
