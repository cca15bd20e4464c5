"""Which frames make each batch, and which batches end in an optimiser step."""

import math
from dataclasses import dataclass

import numpy as np

from pedspec.streams import stream
from pedspec_yolo.options import Options


@dataclass(frozen=True)
class Schedule:
    options: Options
    images: int
    seed: int

    @property
    def batches(self) -> int:
        """In an epoch. With `steps`, the last epoch may have fewer."""
        if self.options.steps:
            return math.ceil(self.options.steps / self.options.epochs) * self.options.accumulate
        return math.ceil(self.images / self.options.batch)

    @property
    def epochs(self) -> int:
        if self.options.steps:
            return math.ceil(self.options.steps * self.options.accumulate / self.batches)
        return self.options.epochs

    @property
    def warmup(self) -> int:
        """In batches. As in Ultralytics, `warmup_epochs` leaves the last epoch alone."""
        return max(round(min(self.options.warmup_epochs, self.epochs - 1) * self.batches), self.options.min_warmup)

    def epoch(self, epoch: int) -> list[list[int]]:
        """The images of each batch, from one shuffled pass after another."""
        batch, steps = self.options.batch, self.options.steps
        length = self.batches * batch if steps else self.images
        end = steps * self.options.accumulate * batch if steps else math.inf
        first, stop = epoch * length, int(min((epoch + 1) * length, end))
        passes = range(first // self.images, math.ceil(stop / self.images))
        order = np.concatenate([stream(self.seed, "yolo", "order", each).permutation(self.images) for each in passes])
        chosen = order[first % self.images :][: stop - first].tolist()
        return [chosen[start : start + batch] for start in range(0, len(chosen), batch)]

    def steps_after(self, epoch: int, batch: int, gathered: int) -> bool:
        """Whether the optimiser steps after this batch of an epoch, with `gathered` batches' gradients in hand.

        Accumulation grows through the warm-up, as in both originals, unless the number of steps is fixed. No
        gradient is carried into the next epoch, so a checkpoint holds everything.
        """
        wanted = self.options.accumulate
        if self.warmup and not self.options.steps:
            wanted = round(np.interp(epoch * self.batches + batch, [0, self.warmup], [1, wanted]))
        return gathered >= wanted or batch + 1 == self.batches
