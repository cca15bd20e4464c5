"""A distribution, counted in fine bins and charted in as many as suit its range."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, field

_MOST_BARS = 25
_TAIL = 0.02  # the share that the last bar may gather, so that a few outliers do not squeeze the rest


@dataclass(frozen=True)
class Bar:
    start: float
    stop: float | None  # None for a last bar that holds everything from `start` up
    count: int
    marked: bool  # whether the axis names its start


@dataclass
class Histogram:
    title: str
    unit: str
    resolution: float
    whole: bool = False  # whether the values are counts
    most: float = math.inf  # the top of the scale, which belongs to the last bar
    count: int = 0
    _bins: Counter[int] = field(default_factory=Counter)

    def add(self, value: float) -> None:
        self.count += 1
        self._bins[int(min(value, self.most - self.resolution) / self.resolution + 1e-6)] += 1

    def quantile(self, share: float) -> float:
        """To within the resolution."""
        value = self._bin_at(share) * self.resolution
        return self.most if value == self.most - self.resolution else round(value, 6)

    def bars(self) -> list[Bar]:
        first, last, top = min(self._bins), self._bin_at(1 - _TAIL), max(self._bins)
        if top - first < max(1.25 * (last - first), _MOST_BARS):
            last = top
        widths = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
        width = next(width for width in widths if last // width - first // width < _MOST_BARS)
        counts: Counter[int] = Counter()
        for index, count in self._bins.items():
            counts[min(index, last) // width] += count

        def edge(bar: int) -> float:
            return round(bar * width * self.resolution, 6)

        shown = range(first // width, last // width + 1)
        open_ended = top // width > shown[-1]
        every = next(step for step in (1, 2, 5) if len(shown) <= 9 * step)
        # Round numbers, clear of the mark that an open end gets.
        marked = {bar for bar in shown if bar % every == 0 and not (open_ended and shown[-1] - bar < min(every, 2))}
        return [
            Bar(edge(bar), None if open_ended and bar == shown[-1] else edge(bar + 1), counts[bar], bar in marked)
            for bar in shown
        ]

    def _bin_at(self, share: float) -> int:
        indexes = sorted(self._bins)
        totals = itertools.accumulate(self._bins[index] for index in indexes)
        return next(index for index, total in zip(indexes, totals, strict=True) if total >= share * self.count)
