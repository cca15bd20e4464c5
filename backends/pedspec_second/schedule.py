"""What each optimiser step takes: its frames and its learning rate. All follows from the step's number."""

import math
from dataclasses import dataclass

import numpy as np

from pedspec.streams import stream
from pedspec_second.options import Options

_RISING = 0.4  # the share of one cycle in which the learning rate rises


@dataclass(frozen=True)
class Schedule:
    options: Options
    frames: int
    seed: int

    @property
    def batch(self) -> int:
        return min(self.options.batch, self.frames)

    @property
    def steps_in_pass(self) -> int:
        return math.ceil(self.frames / self.batch)

    @property
    def steps(self) -> int:
        return self.options.steps or self.options.epochs * self.steps_in_pass

    @property
    def epochs(self) -> int:
        return min(self.options.epochs, self.steps)

    @property
    def norm_momentum(self) -> float:
        """0.01 in a full run. In a short one, that would leave statistics of weights that are long gone."""
        updates = self.steps * math.ceil(self.batch / self.options.frames_at_once)
        return min(max(30 / updates, 0.01), 0.5)

    def steps_of(self, epoch: int) -> range:
        return range(epoch * self.steps // self.epochs, (epoch + 1) * self.steps // self.epochs)

    def frames_of(self, step: int) -> list[int]:
        """Each pass takes every frame once, in batches that are as even as can be."""
        turn, part = divmod(step, self.steps_in_pass)
        order = stream(self.seed, "second", "order", turn).permutation(self.frames)
        return np.array_split(order, self.steps_in_pass)[part].tolist()

    def rates(self, epoch: int, step: int) -> tuple[float, tuple[float, float]]:
        """The learning rate and Adam's betas."""
        peak = self.options.lr
        if self.options.schedule == "step":
            return peak * self.options.gamma ** (epoch // self.options.step_size), (0.9, 0.999)
        done = step / self.steps
        phase, floor = (done / _RISING, peak / 10) if done < _RISING else ((1 - done) / (1 - _RISING), peak / 1e5)
        height = (1 - math.cos(math.pi * phase)) / 2
        return floor + (peak - floor) * height, (0.95 - 0.1 * height, 0.99)
