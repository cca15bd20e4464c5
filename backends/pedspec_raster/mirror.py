"""What a wet road reflects: the street drawn upside down at half size, and smeared towards the eye."""

import cv2
import moderngl
import numpy as np

from pedspec.backend.rendering import code_light
from pedspec.model.spec import Camera
from pedspec_raster.programs import UNITS
from pedspec_raster.target import Target

UPSIDE_DOWN = np.diag([1.0, 1.0, -1.0, 1.0])
_SMEARS_RAD = ((0.003, 0.012), (0.006, 0.06))  # across and down: by the water on rough ground, and by its grit


class Mirror:
    def __init__(self, context: moderngl.Context, size_px: tuple[int, int]) -> None:
        width, height = (-(-side // 2) for side in size_px)
        self.target = Target(context, (width, height), 1)
        self._texture = context.texture((width, 2 * height), 4)
        self._texture.repeat_x = self._texture.repeat_y = False

    def finish(self, camera: Camera) -> None:
        """Smear what has been drawn on the target, in linear light so that lamps leave streaks, and bind it."""
        light = self.target.light()
        smears = []
        for spread_rad in _SMEARS_RAD:
            # Two boxes make a tent, and cost the same at any size.
            across, down = 2 * np.rint(0.6 * np.multiply(spread_rad, camera.focal_px)).astype(int) + 1
            smears.append(cv2.blur(cv2.blur(light, (across, down)), (across, down)))
        both = np.vstack([cv2.addWeighted(smears[0], 0.5, smears[1], 0.5, 0), cv2.GaussianBlur(light, (1, 5), 0)])
        self._texture.write(cv2.cvtColor(code_light(both), cv2.COLOR_RGB2RGBA))
        self._texture.use(UNITS["mirror"])
