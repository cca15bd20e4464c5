"""What a wet road reflects: the street drawn upside down at half size, and smeared towards the eye."""

import numpy as np

from pedspec.model.spec import Camera
from pedspec_raster.programs import Canvas, Programs, shrunk

# From one tap to the next, across and down: by the water on rough ground, and by its grit.
_STEPS_RAD = np.array([(0.0012, 0.0028), (-0.0007, 0.0125)])


class Mirror:
    def __init__(self, programs: Programs, size_px: tuple[int, int]) -> None:
        width, height = shrunk(size_px, 2)
        self._programs = programs
        self.canvas = Canvas(programs.context, (width, height), deep=True)
        self._soft, self._smeared = (Canvas(programs.context, (width, -(-height // part))) for part in (1, 2))

    def finish(self, camera: Camera) -> None:
        """Smear what has been drawn on the canvas, in linear light so that lamps leave streaks, and bind it."""
        steps = _STEPS_RAD * camera.focal_px / camera.size_px
        for source, target, step, taps in zip(
            (self.canvas, self._soft), (self._soft, self._smeared), steps, (4, 9), strict=True
        ):
            source.bind("source")
            target.begin()
            self._programs.cover("smear.frag", {"tap_step": step}, f"TAPS {taps}")
        self._smeared.bind("mirror")
        self.canvas.bind("source")
