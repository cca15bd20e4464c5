from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pedspec.model.spec import ATTRIBUTES
from pedspec.planner.apportionment import apportion
from pedspec.planner.kinds import KINDS, assign_kinds

WEIGHT = st.integers(0, 4) | st.integers(0, 100) | st.integers(0, 10**9) | st.integers(0, 10**20)


def shares(least, most):
    weights = st.lists(WEIGHT, min_size=least, max_size=most).filter(any)
    return weights.map(lambda weights: [Fraction(weight, sum(weights)) for weight in weights])


def assert_every_prefix_is_within_one(has_value, share):
    counts, slots = np.cumsum(has_value).astype(object), np.arange(1, len(has_value) + 1).astype(object)
    assert (abs(counts * share.denominator - slots * share.numerator) < share.denominator).all()


@settings(max_examples=100, derandomize=True, deadline=None)
@given(shares(1, 12))
def test_every_prefix_meets_every_share(wanted):
    values = apportion(wanted, 2500, ("test",))
    for value, share in enumerate(wanted):
        assert_every_prefix_is_within_one(values == value, share)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(shares(4, 4), shares(2, 2), shares(6, 6), shares(2, 2))
def test_every_prefix_meets_every_quota_and_only_grown_males_have_beards(age, sex, skin_tone, of_eligible):
    bearded = (age[2] + age[3]) * sex[1] * of_eligible[0]
    columns = (age, sex, skin_tone, [1 - bearded, bearded])
    quotas = {name: dict(zip(ATTRIBUTES[name], c, strict=True)) for name, c in zip(ATTRIBUTES, columns, strict=True)}
    people = np.array(KINDS)[assign_kinds(quotas, 2500, ("test",))]
    for column, attribute in enumerate(ATTRIBUTES):
        for value, share in quotas[attribute].items():
            assert_every_prefix_is_within_one(people[:, column] == value, share)
    assert {tuple(person[:2]) for person in people[people[:, 3] == "yes"]} <= {("adult", "male"), ("old", "male")}


def test_a_long_sequence_holds_across_its_blocks_and_starts_with_the_short_one():
    wanted = [Fraction(1, 70_001), Fraction(37, 100), Fraction(13, 100), Fraction(1, 2) - Fraction(1, 70_001)]
    values = apportion(wanted, 200_000, ("test",))
    for value, share in enumerate(wanted):
        assert_every_prefix_is_within_one(values == value, share)
    assert (values[:1500] == apportion(wanted, 1500, ("test",))).all()


def test_two_sequences_of_the_same_shares_do_not_lock_in_phase():
    for share in (Fraction(1, 2), Fraction(3, 10), Fraction(1, 10)):
        first, second = (apportion([1 - share, share], 50_000, (key,)) for key in "ab")
        assert abs(np.mean(first & second) / share**2 - 1) < 0.12
