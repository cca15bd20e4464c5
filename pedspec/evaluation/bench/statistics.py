"""Means over seeds, with 95% intervals that cover both the test frames and the seeds.

The frames' part is the bootstrap's. The seeds' part is Student's, since resampling two or three seeds would give far
too narrow an interval. The two are independent, so they add in squares.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from pedspec.evaluation.bootstrap import TAIL, Interval, interval
from pedspec.model.arrays import Floats

Draws = Sequence[Sequence[float]]  # for each seed: the score on the test set, then on each resample of it
Verdict = Literal["gain", "loss", "within interval", "higher, one seed", "lower, one seed", "too few frames"]


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: Interval | None  # None where too few groups hold the people


@dataclass(frozen=True)
class Difference(Estimate):
    verdict: Verdict


def estimate(draws: Draws, groups: float) -> Estimate:
    """Of a score from 0 to 1."""
    table = np.array(draws)
    return _over_seeds(table.mean(axis=0), groups, _seed_margin(table[:, 0]), difference=False)


def difference(draws: Draws, baseline: Draws, groups: float) -> Difference:
    """Both were scored on the same resamples, so what makes a frame hard for both cancels."""
    own, other = np.array(draws), np.array(baseline)
    margin = _seed_margin(own[:, 0], other[:, 0])
    found = _over_seeds(own.mean(axis=0) - other.mean(axis=0), groups, margin, difference=True)
    value, ends = found.value, found.interval
    verdict: Verdict
    if ends is None:
        verdict = "too few frames"
    elif ends[0] <= 0 <= ends[1]:
        verdict = "within interval"
    elif min(len(own), len(other)) == 1:
        # It holds for these two models. Another seed might undo it.
        verdict = "higher, one seed" if value > 0 else "lower, one seed"
    else:
        verdict = "gain" if value > 0 else "loss"
    return Difference(value, ends, verdict)


def _over_seeds(draws: Floats, groups: float, margin: float, difference: bool) -> Estimate:
    value = float(draws[0])
    if (ends := interval(value, draws[1:], groups, difference=difference)) is None:
        return Estimate(value, None)
    below, above = (math.hypot(end - value, margin) for end in ends)
    return Estimate(value, (max(value - below, -1.0 if difference else 0.0), min(value + above, 1.0)))


def _seed_margin(*rows: Floats) -> float:
    """Half the width of Welch's interval for a sum or difference of the rows' means over their seeds."""
    spreads = [(float(np.var(seeds, ddof=1)) / len(seeds), len(seeds) - 1) for seeds in rows if len(seeds) > 1]
    if not (variance := sum(spread for spread, _ in spreads)):
        return 0.0
    freedom = 1 / sum((spread / variance) ** 2 / degrees for spread, degrees in spreads)
    return float(stdtrit(freedom, 1 - TAIL)) * math.sqrt(variance)
