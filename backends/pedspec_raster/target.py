"""Where a picture is drawn."""

import cv2
import moderngl
import numpy as np

from pedspec.arrays import Image
from pedspec.errors import PedspecError


class Target:
    def __init__(self, context: moderngl.Context, size_px: tuple[int, int], samples: int) -> None:
        limit = min(context.info["GL_MAX_RENDERBUFFER_SIZE"], *context.info["GL_MAX_VIEWPORT_DIMS"])
        if max(size_px) > limit:
            raise PedspecError(
                f"A camera is {size_px[0]} by {size_px[1]} pixels; this device draws at most {limit} a side."
            )
        self._context = context
        self._drawn = context.simple_framebuffer(size_px, samples=min(samples, context.max_samples))
        self._resolved = context.framebuffer(context.renderbuffer(size_px))

    def begin(self) -> None:
        self._drawn.use()
        self._drawn.clear()

    def read(self) -> Image:
        self._context.copy_framebuffer(self._resolved, self._drawn)
        pixels = np.empty((self._resolved.height, self._resolved.width, 4), np.uint8)
        self._resolved.read_into(pixels, components=4)
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), np.uint8)
