"""A spec draws evenly from a range, and real values are seldom even."""

import numpy as np

from pedspec.model.arrays import Floats


def even_range(values: Floats, trimmed: float = 0.01) -> tuple[float, float]:
    """The range whose even draws are most like these: a straight line through their quantiles.

    It reaches no further than the values do, once the share `trimmed` is cut from each end.
    """
    shares = (np.arange(len(values)) + 0.5) / len(values)
    ends = np.quantile(values, [trimmed, 1 - trimmed])
    slope, start = np.polyfit(shares, np.sort(values).clip(*ends), 1)
    low, high = np.clip([start, start + max(slope, 0)], *ends).tolist()
    return low, high
