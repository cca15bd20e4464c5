import numpy as np
import pytest
from scipy import stats

from pedspec.evaluation.bootstrap import effective_groups, interval, resample

TRIALS = 400


def mean_interval(totals, sizes, weights=None, **options):
    """Of the mean over everyone, from each group's total and size."""
    weights = resample(len(sizes)) if weights is None else weights
    groups = effective_groups(np.repeat(np.arange(len(sizes)), sizes))
    return interval(sum(totals) / sum(sizes), weights @ totals / (weights @ sizes), groups, **options)


@pytest.mark.parametrize("groups", [5, 10, 40])
@pytest.mark.parametrize("recall", [0.5, 0.95])
@pytest.mark.parametrize("unevenness", [0, 1])
def test_intervals_cover_the_true_recall_when_a_groups_people_fare_alike(groups, recall, unevenness):
    rng, weights, found = np.random.default_rng(0), resample(groups), []
    for _ in range(TRIALS):
        sizes = np.ceil(rng.lognormal(2, unevenness, groups)).astype(int)
        found.append(mean_interval(rng.binomial(sizes, rng.beta(recall, 1 - recall, groups)), sizes, weights))
    assert np.mean([low <= recall <= high for low, high in filter(None, found)]) >= 0.93


@pytest.mark.parametrize("groups", [5, 10, 40])
@pytest.mark.parametrize("unevenness", [0, 1])
def test_equal_detectors_are_seldom_told_apart(groups, unevenness):
    rng, weights, found = np.random.default_rng(0), resample(groups), []
    for _ in range(TRIALS):
        sizes = np.ceil(rng.lognormal(2, unevenness, groups)).astype(int)
        first, second = rng.binomial(sizes, rng.beta(2, 1, (2, groups)))
        found.append(mean_interval(first - second, sizes, weights, difference=True))
    assert np.mean([low <= 0 <= high for low, high in filter(None, found)]) >= 0.93


@pytest.mark.parametrize("found", [0, 60, 180, 200])
def test_independent_people_get_the_binomial_interval_even_when_all_are_found_or_missed(found):
    exact = stats.binomtest(found, 200).proportion_ci()
    assert mean_interval(np.arange(200) < found, np.ones(200, int)) == pytest.approx(exact, abs=0.008)


@pytest.mark.parametrize("sizes", [[500], [50] * 4, [500] + [2] * 20])
def test_too_few_groups_or_one_that_holds_nearly_everyone_get_no_interval(sizes):
    assert mean_interval(np.array(sizes) // 2, np.array(sizes)) is None
