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

from pedspec.arrays import Floats
from pedspec.scoring.curves import interval

Draws = Sequence[Sequence[float]]  # for each seed: the score on the test set, then on each resample of it
Verdict = Literal["gain", "loss", "within interval", "higher, one seed", "lower, one seed", "too few frames"]


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Difference(Estimate):
    verdict: Verdict


def estimate(draws: Draws) -> Estimate:
    """Of a score from 0 to 1."""
    table = np.array(draws)
    value, low, high = _widened(table.mean(axis=0), _seed_margin(table[:, 0]))
    return Estimate(value, (max(low, 0.0), min(high, 1.0)))


def difference(draws: Draws, baseline: Draws, enough_frames: bool) -> Difference:
    """Both were scored on the same resamples, so what makes a frame hard for both cancels."""
    own, other = np.array(draws), np.array(baseline)
    value, low, high = _widened(own.mean(axis=0) - other.mean(axis=0), _seed_margin(own[:, 0], other[:, 0]))
    verdict: Verdict
    if not enough_frames:
        verdict = "too few frames"
    elif low <= 0 <= high:
        verdict = "within interval"
    elif min(len(own), len(other)) == 1:
        # It holds for these two models. Another seed might undo it.
        verdict = "higher, one seed" if value > 0 else "lower, one seed"
    else:
        verdict = "gain" if value > 0 else "loss"
    return Difference(value, (max(low, -1.0), min(high, 1.0)), verdict)


def _widened(draws: Floats, margin: float) -> tuple[float, float, float]:
    value, (low, high) = float(draws[0]), interval(draws[1:])
    return value, value - math.hypot(max(value - low, 0), margin), value + math.hypot(max(high - value, 0), margin)


def _seed_margin(*groups: Floats) -> float:
    """Half the width of Welch's interval for a sum or difference of the groups' means."""
    spreads = [(float(np.var(group, ddof=1)) / len(group), len(group) - 1) for group in groups if len(group) > 1]
    if not (variance := sum(spread for spread, _ in spreads)):
        return 0.0
    freedom = 1 / sum((spread / variance) ** 2 / degrees for spread, degrees in spreads)
    return float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
