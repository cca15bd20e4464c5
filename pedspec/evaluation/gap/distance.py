"""How far apart two sides' values of one measure are, on a scale that all measures share."""

from dataclasses import dataclass

import numpy as np

from pedspec.evaluation.bootstrap import effective_groups, resample
from pedspec.evaluation.gap.measure import Measure
from pedspec.model.arrays import Floats
from pedspec.streams import stream

_FEWEST_VALUES = 5
_THRESHOLDS = 200
_KOLMOGOROV_95 = 1.36


@dataclass(frozen=True)
class Summary:
    count: int
    mean: float
    quartiles: tuple[float, float, float]


@dataclass(frozen=True)
class Difference:
    name: str
    unit: str
    key: str  # the spec key that moves it; * stands for a sensor's name or a scenario's place
    about: str
    a: Summary
    b: Summary
    distance: float  # Kolmogorov and Smirnov's: 0 for the same values, 1 where they do not overlap
    # The distance that one in twenty samples of these sizes would reach without any gap. None, as is `size`, where a
    # side has too few groups to tell.
    chance: float | None
    size: float | None  # what is left of `distance` beyond `chance`
    yes_or_no: bool  # whether every value is 0 or 100, so that only the mean says anything


def enough(measure: Measure) -> bool:
    return len(measure.values) >= _FEWEST_VALUES


def difference(a: Measure, b: Measure, seed: int) -> Difference:
    shares = np.linspace(0, 1, _THRESHOLDS // 2)
    thresholds = np.unique([np.quantile(side.values, shares, method="inverted_cdf") for side in (a, b)])
    rng = stream(seed, "difference", a.name)
    (below_a, errors_a), (below_b, errors_b) = (_shares_below(side, thresholds, rng) for side in (a, b))
    distance = float(np.abs(below_a - below_b).max())
    # Resampling groups allows for values that go together. It misses chance in a few values, which the formula has.
    resampled = np.quantile(np.abs(errors_a - errors_b).max(axis=1), 0.95)
    counts = len(a.values), len(b.values)
    pooled = np.average([below_a, below_b], axis=0, weights=counts)
    independent = _KOLMOGOROV_95 * np.sqrt(4 * (pooled * (1 - pooled)).max() * (1 / counts[0] + 1 / counts[1]))
    known = all(effective_groups(np.unique(side.groups, return_inverse=True)[1]) for side in (a, b))
    chance = float(max(resampled, independent)) if known else None
    size = None if chance is None else max(distance - chance, 0)
    yes_or_no = a.unit == "%" and set(thresholds.tolist()) <= {0, 100}
    sides = _summary(a.values), _summary(b.values)
    return Difference(a.name, a.unit, a.key, a.about, *sides, distance, chance, size, yes_or_no)


def _summary(values: Floats) -> Summary:
    low, middle, high = np.percentile(values, [25, 50, 75]).tolist()
    return Summary(len(values), float(values.mean()), (low, middle, high))


def _shares_below(measure: Measure, thresholds: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """(T,) the share of values at or below each threshold, and (resamples, T) how resampling moves it."""
    names, groups = np.unique(measure.groups, return_inverse=True)
    counts = np.zeros((len(names), len(thresholds)), np.float32)
    np.add.at(counts, (groups, np.searchsorted(thresholds, measure.values)), 1)
    below = counts.sum(axis=0, dtype=float).cumsum() / len(groups)
    drawn = (resample(len(names), rng) @ counts).cumsum(axis=1)
    return below, drawn / drawn[:, -1:] - below
