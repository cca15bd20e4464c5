from types import SimpleNamespace

import numpy as np
import pytest

from pedspec.sensors.occlusion import Occlusion, Silhouette

VIEW = SimpleNamespace(count=5000)


def someone(rng):
    start = rng.integers(VIEW.count)
    rays = np.unique(rng.integers(start, min(start + 900, VIEW.count), rng.integers(400)))
    distance_m = rng.integers(1, 5, len(rays)).astype(np.float32)  # with ties, which the earlier wins
    return Silhouette(rays, distance_m, np.zeros(len(rays), np.uint32), rng.random(len(rays)) < 0.8)


def depths(people):
    whole = np.full((len(people), VIEW.count), np.inf)
    for row, one in zip(whole, people, strict=True):
        row[one.rays[one.clear]] = one.distance_m[one.clear]
    return whole


@pytest.mark.parametrize("seed", range(5))
def test_it_agrees_with_comparing_everyone_at_every_ray_through_trials_that_are_undone(seed):
    rng = np.random.default_rng(seed)
    people = [someone(rng) for _ in range(3)]
    occlusion = Occlusion(VIEW, people)
    for _ in range(15):
        newcomers, before = [someone(rng) for _ in range(rng.integers(1, 3))], depths(people)
        first = newcomers[0]
        assert np.array_equal(occlusion.in_front(first), first.clear & (first.distance_m < before.min(0)[first.rays]))
        overlapped, undo = occlusion.add_on_trial(newcomers)
        met = before[:, np.concatenate([one.rays for one in newcomers])]
        assert overlapped == sorted(set(met.argmin(0)[np.isfinite(met.min(0))]))
        if rng.random() < 0.5:
            undo()
        else:
            people += newcomers
        for index, one in enumerate(people):
            assert np.array_equal(occlusion.shown(index), one.clear & (depths(people).argmin(0)[one.rays] == index))
