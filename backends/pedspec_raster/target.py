"""Where a picture is drawn: larger than asked for, and averaged down.

On llvmpipe this is quicker than multisampling, which shades hidden surfaces too. It also smooths highlights and
shadows, and keeps slanted textures sharper.
"""

import cv2
import moderngl
import numpy as np
from cv2.typing import MatLike

from pedspec.backend.rendering import LIGHT_OF_CODE
from pedspec.errors import PedspecError
from pedspec.model.arrays import Image


class Target:
    def __init__(self, context: moderngl.Context, size_px: tuple[int, int], supersampling: float) -> None:
        width, height = (round(side * supersampling) for side in size_px)
        limit = min(context.info["GL_MAX_RENDERBUFFER_SIZE"], *context.info["GL_MAX_VIEWPORT_DIMS"])
        if max(width, height) > limit:
            raise PedspecError(
                f"A camera of {size_px[0]} by {size_px[1]} pixels is drawn at {width} by {height}, but this device "
                f"draws at most {limit} a side.\nLower the camera's size or render.supersampling."
            )
        self._size_px, self.samples_px = size_px, (width, height)
        # Up to two samples a side, linear interpolation reaches them all, and is quicker.
        self._filter = cv2.INTER_LINEAR if supersampling <= 2 else cv2.INTER_AREA
        self._framebuffer = context.simple_framebuffer((width, height))
        self._samples = np.empty((height, width, 4), np.uint8)

    def begin(self) -> None:
        self._framebuffer.use()
        self._framebuffer.clear()

    def light(self) -> MatLike:
        """(height, width, 3) float32 exposed light, averaged as light so that a small lamp keeps its strength."""
        self._framebuffer.read_into(self._samples, components=4)
        light = cv2.LUT(cv2.cvtColor(self._samples, cv2.COLOR_RGBA2RGB), LIGHT_OF_CODE.astype(np.float32))
        return cv2.resize(light, self._size_px, interpolation=self._filter)

    def read(self) -> Image:
        """Averaged as codes, which is quicker."""
        self._framebuffer.read_into(self._samples, components=4)
        pixels = cv2.resize(self._samples, self._size_px, interpolation=self._filter)
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), np.uint8)
