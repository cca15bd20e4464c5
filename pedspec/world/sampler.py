"""Single random draws, which numpy's own `choice` and `uniform` are too slow for."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from numpy.random import Generator

from pedspec.world.tables import table

T = TypeVar("T")


class Sampler:
    def __init__(self, rng: Generator) -> None:
        self.rng = rng

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def whole(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + int((high - low + 1) * self.rng.random())

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick(self, options: Sequence[T]) -> T:
        return options[int(len(options) * self.rng.random())]

    def weighted(self, weights: Mapping[T, float]) -> T:
        """One key, by its weight. With every weight 0, the last."""
        left = sum(weights.values()) * self.rng.random()
        for option, weight in weights.items():
            left -= weight
            if left < 0:
                return option
        return next(reversed(list(weights)))

    def color(self, palette: str) -> int:
        """An sRGB colour from `data/palettes.yaml`."""
        return int(self.weighted(table("palettes")[palette]))
