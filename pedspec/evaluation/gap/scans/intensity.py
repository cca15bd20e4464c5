"""A LiDAR's intensity response, from streets whose materials are not known."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from pedspec.evaluation.gap.scans.clusters import FEWEST_POINTS, Cluster
from pedspec.evaluation.gap.scans.sweep import UPRIGHT_M, Sweep
from pedspec.model.arrays import Floats
from pedspec.model.spec import FADING_FROM_M

_PERSON_ECHO = 0.275  # the mean over pedspec's pedestrians, at a gain of 1
_FEWEST = 200  # returns, for a mean
_BANDS_M = (10, FADING_FROM_M, 25, 32, 40, 50)
_LEAST_OFFSET = 0.015  # the spread of rings' means that a street gives them by itself


def near_people(clusters: Sequence[Cluster]) -> list[Cluster]:
    """Those whose intensity has hardly faded."""
    return [one for one in clusters if len(one) >= FEWEST_POINTS and one.range_m < 1.5 * FADING_FROM_M]


def gain(people: Sequence[Cluster], fading: float) -> float:
    """That which makes pedspec's pedestrians as bright as these."""
    unfaded = [one.intensity.mean() + fading * max(one.range_m - FADING_FROM_M, 0) for one in people]
    return float(np.mean(unfaded)) / _PERSON_ECHO


def fading(sweeps: Sequence[Sweep]) -> float | None:
    """How fast the median falls on what stands up, which is much the same stuff near and far."""
    range_m = np.concatenate([sweep.range_m[sweep.height_m > UPRIGHT_M] for sweep in sweeps])
    intensity = np.concatenate([sweep.intensity[sweep.height_m > UPRIGHT_M] for sweep in sweeps])
    bands = [held for near, far in pairwise(_BANDS_M) if (held := (range_m >= near) & (range_m < far)).sum() >= _FEWEST]
    if len(bands) < 3:
        return None
    beyond_m = [max(np.median(range_m[band]) - FADING_FROM_M, 0) for band in bands]
    return max(-float(np.polyfit(beyond_m, [np.median(intensity[band]) for band in bands], 1)[0]), 0.0)


def floor(sweeps: Sequence[Sweep]) -> float:
    """Where the gap between 0 and the faintest readings ends."""
    intensity = np.concatenate([sweep.intensity for sweep in sweeps])
    if (intensity == 0).mean() < 0.01 or not intensity.any():
        return 0.0
    return float(np.percentile(intensity[intensity > 0], 1))


def offsets(sweeps: Sequence[Sweep]) -> Floats | None:
    """(B,) how much brighter each ring is than those around it, which see nearly the same. None if hardly at all."""
    sums, counts = np.zeros((2, sweeps[0].beams))
    for sweep in sweeps:
        near = sweep.range_m < 1.5 * FADING_FROM_M
        sums += np.bincount(sweep.rings[near], sweep.intensity[near], sweep.beams)
        counts += np.bincount(sweep.rings[near], minlength=sweep.beams)
    seen = counts >= _FEWEST
    means = sums[seen] / counts[seen]
    excess = means - median_filter(means, 7, mode="mirror")
    if not seen.any() or excess.std() < _LEAST_OFFSET:
        return None
    found = np.zeros(len(seen))
    found[seen] = excess - excess.mean()
    return found
