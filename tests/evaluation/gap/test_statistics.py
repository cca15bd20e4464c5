import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ks_2samp, norm

from pedspec.evaluation.gap.distance import difference
from pedspec.evaluation.gap.measure import Measure
from pedspec.evaluation.gap.page import _columns
from pedspec.evaluation.gap.ranges import even_range
from pedspec.evaluation.gap.separability import Rows, halves, separability


def rows(features, side, size=1):
    return Rows(features, [f"{side}{index // size}" for index in range(len(features))])


def measure(values, size=1):
    return Measure.of("it", "", "seed", ((str(index // size), value) for index, value in enumerate(values)))


def test_the_auc_is_near_the_best_there_is_for_one_shifted_feature_among_many():
    a, b = np.random.default_rng(0).normal(size=(2, 250, 12))
    b[:, 0] += 1.5
    score = separability(rows(a, "a"), rows(b, "b"))
    assert score.auc == pytest.approx(norm.cdf(1.5 / 2**0.5), abs=0.06)
    low, high = halves(rows(a, "a")).interval
    assert low < 0.5 < high < score.interval[0]


def test_sides_that_differ_only_in_how_two_features_go_together_are_told_apart():
    x, y = np.random.default_rng(1).normal(size=(2, 300))
    a, b = (np.column_stack([x, sign * x + 0.3 * y]) for sign in (1, -1))
    assert separability(rows(a[:150], "a"), rows(b[150:], "b")).auc > 0.8


def test_near_copies_within_a_drive_do_not_raise_the_auc():
    rng = np.random.default_rng(2)
    a, b = np.repeat(rng.normal(size=(2, 30, 8)), 6, axis=1) + rng.normal(0, 0.01, (2, 180, 8))
    assert separability(rows(a, "a"), rows(b, "b")).auc > 0.9
    assert separability(rows(a, "a", 6), rows(b, "b", 6)).interval[0] < 0.5


def test_too_few_rows_or_groups_give_no_auc():
    many = np.random.default_rng(3).normal(size=(40, 3))
    assert separability(rows(many[:9], "a"), rows(many, "b")) is None
    assert separability(rows(many, "a", 20), rows(many, "b")) is None


def test_the_distance_is_kolmogorov_and_smirnovs():
    a, b = np.random.default_rng(4).normal([[0], [0.6]], size=(2, 700))
    assert difference(measure(a), measure(b), 0).distance == pytest.approx(ks_2samp(a, b).statistic, abs=0.012)


@pytest.mark.parametrize("size", [1, 20])
def test_chance_alone_seldom_makes_a_gap_even_where_values_come_in_groups(size):
    draws = np.repeat(np.random.default_rng(5).normal(size=(40, 2, 25)), size, axis=2)
    assert sum(difference(measure(a, size), measure(b, size), 0).size > 0 for a, b in draws) <= 5


def test_a_range_that_was_drawn_evenly_is_recovered():
    assert even_range(np.random.default_rng(6).uniform(5, 40, 2000)) == pytest.approx((5, 40), abs=1)


VALUES = st.lists(st.floats(-1e4, 1e4) | st.integers(-3, 3), min_size=1, max_size=20)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(VALUES, VALUES)
def test_a_chart_holds_every_value_of_both_sides_in_a_few_bars(a, b):
    columns = _columns(measure(a), measure(b))
    assert len(columns) <= 26
    assert np.sum([column.shares for column in columns], axis=0) == pytest.approx([1, 1])
    assert columns[0].start <= min(a + b) + 1e-4


def test_few_groups_give_a_distance_and_an_auc_but_no_claim_about_chance():
    a, b = np.random.default_rng(7).normal(size=(2, 80))
    found = difference(measure(a, 20), measure(b + 9), 0)
    assert (found.distance, found.chance, found.size) == (1, None, None)
    score = separability(rows(a[:, None], "a", 20), rows(b[:, None] + 9, "b"))
    assert (score.auc, score.interval) == (1, None)
