import numpy as np
import pytest
from scipy import stats

from pedspec.evaluation.bench.statistics import difference


def without_frame_noise(scores):
    return [score + np.r_[0, np.random.default_rng(seed).normal(0, 1e-6, 50)] for seed, score in enumerate(scores)]


def test_the_seeds_part_is_welchs_interval():
    own, other = [0.61, 0.66, 0.58], [0.50, 0.52, 0.51, 0.49]
    found = difference(without_frame_noise(own), without_frame_noise(other), 50)
    assert found.interval == pytest.approx(stats.ttest_ind(own, other, equal_var=False).confidence_interval())


def test_equal_mixes_are_seldom_called_different():
    rng, called = np.random.default_rng(0), 0
    for _ in range(300):
        hardness = rng.normal(0, 0.2, 60)
        weights = np.vstack([np.ones(60), rng.multinomial(60, np.full(60, 1 / 60), 200)]) / 60
        # Two mixes, three seeds each: each seed has its own noise, and so has each mix in each frame.
        scores = 0.5 + hardness + rng.normal(0, 0.02, (2, 3, 1)) + rng.normal(0, 0.1, (2, 1, 60))
        called += difference(*(scores @ weights.T), 60).verdict != "within interval"
    assert called / 300 <= 0.06


def test_pairing_shows_a_small_gain_on_frames_of_very_different_hardness():
    resamples = np.r_[0.5, np.random.default_rng(1).normal(0.5, 0.1, 400)]
    better = resamples + np.random.default_rng(2).normal(0.011, 0.001, 401)
    assert difference([better, better + 0.0001], [resamples, resamples], 50).verdict == "gain"


def test_one_seed_or_a_few_frames_never_make_a_gain():
    high, low = without_frame_noise([0.9, 0.9]), without_frame_noise([0.1, 0.1])
    assert difference(high, low[:1], 50).verdict == "higher, one seed"
    assert difference(high, low, 0).verdict == "too few frames"
