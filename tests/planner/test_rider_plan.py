from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

from pedspec.spec.diagnostics import SpecError

MANY = "scenarios.0.riders=[0, 4]"


def frames(made):
    return list(made.splits[0].frames_in())


def riders(made):
    return [(one, dict(one.look)) for frame in frames(made) for one in frame.riders]


def test_the_default_street_has_riders_and_zero_takes_them_away(plan):
    assert {len(frame.riders) for frame in frames(plan())} == {0, 1, 2}
    assert not riders(plan("every_scenario.riders=0"))


def test_riders_change_nothing_about_pedestrians(plan):
    quotas = ("population.quotas.aid={cane: 10%}", "population.quotas.group={in_group: 30%}")
    without = plan(*quotas, "scenarios.0.riders=0")
    with_riders = plan(*quotas, MANY, "population.quotas.ride=uniform")
    assert [(one.people, one.appearances) for one in frames(without)] == [
        (one.people, one.appearances) for one in frames(with_riders)
    ]
    assert without.quotas == tuple(row for row in with_riders.quotas if row.attribute != "ride")


@pytest.mark.parametrize("share", [Fraction(1, 5), Fraction(37, 100), Fraction(1)])
def test_the_ride_quota_holds_after_every_frame(plan, share):
    counts = Counter()
    for frame in frames(plan(MANY, f"population.quotas.ride={{motorcycle: {share}}}")):
        counts.update(dict(one.look)["ride"] for one in frame.riders)
        assert abs(counts["motorcycle"] - share * counts.total()) < 1
        assert frame.riders_needed == len(frame.riders)
    assert counts.total() > 500


def test_raising_frames_only_appends_riders(plan):
    short, long = (frames(plan(MANY, f"splits.train.frames={count}")) for count in (40, 3000))
    assert short == long[:40]


def test_an_empty_frame_has_no_riders(plan):
    made = frames(plan("scenarios.0.riders=1", "scenarios.0.empty=30%"))
    assert {(bool(frame.people), len(frame.riders)) for frame in made} == {(False, 0), (True, 1)}


def test_nobody_is_twice_in_a_frame_or_in_two_splits(plan):
    made = plan(MANY, "population.identities=1", "splits.val.frames=50")
    assert all(len({one.id for one in frame.everyone}) == len(frame.everyone) for frame in frames(made))
    seeds = [one.seed for split in made.splits for one in split.everyone]
    assert len(set(seeds)) == len(seeds)


def test_every_age_cycles_and_every_kind_is_ridden(plan):
    found = riders(plan(MANY, "population.identities=1000"))
    assert {one.age for one, look in found if look["ride"] == "bicycle"} == {"very_young", "young", "adult", "old"}
    assert {look["ride_kind"] for _, look in found} == {
        *("childrens", "city", "road", "mountain", "cargo", "child_seat", "passenger", "motorbike", "motor_scooter")
    }
    assert {look["helmet"] for _, look in found} == {"yes", "no"}


@pytest.mark.parametrize("ages", ["very_young", "young", "uniform"])
def test_no_child_rides_a_motorcycle(plan, ages):
    found = riders(plan(MANY, f"population.quotas.age={ages}", "population.quotas.ride=motorcycle"))
    assert min(one.age_years for one, _ in found) >= 18


def test_a_passenger_is_a_small_child_behind_an_adult_who_has_a_seat_for_them(plan):
    pairs = [
        (frame.riders[index - 1], one)
        for frame in frames(plan(MANY))
        for index, one in enumerate(frame.riders)
        if dict(one.look)["ride_kind"] == "passenger"
    ]
    assert len(pairs) > 5
    for adult, child in pairs:
        assert dict(adult.look)["ride_kind"] in ("cargo", "child_seat") and adult.age_years >= 21 > 6 > child.age_years


def test_a_copy_changes_a_riders_skin_tone_and_never_their_age(plan):
    split = plan("scenarios.0.riders=2", "splits.train.variants={age: very_young, skin_tone: dark}").splits[0]
    copies = {frame.change.attribute: frame for frame in split.with_copies(0, 1) if frame.base}
    assert copies["age"].riders == copies["age"].base.riders
    assert {one.skin_tone for one in copies["skin_tone"].riders} == {"dark"}
    assert set(copies["skin_tone"].riders) <= set(split.everyone)


def test_frames_are_alike_only_with_the_same_riders(plan):
    one, other = (plan(f"population.quotas.ride={{motorcycle: {share}}}").splits[0] for share in ("20%", "30%"))
    same = [
        replace(a, scenario=None) == replace(b, scenario=None)
        for a, b in zip(one.frames_in(), other.frames_in(), strict=True)
    ]
    assert 0 < sum(same) < len(same)
    assert len(set(zip(one.likeness(other).tolist(), same, strict=True))) == len(set(one.likeness(other).tolist()))


@pytest.mark.parametrize("shares", ["uniform", "{running: 15%}"])
def test_nobody_sits_lies_or_pushes_a_bicycle_unless_a_share_names_it(plan, shares):
    aids = shares.replace("running", "cane")
    split = plan(f"population.quotas.activity={shares}", f"population.quotas.aid={aids}").spec.splits[0]
    assert (
        split.quotas["activity"]["sitting"] == split.quotas["activity"]["lying"] == split.quotas["aid"]["bicycle"] == 0
    )
    assert shares != "uniform" or split.quotas["activity"]["walking"] == Fraction(1, 6)


def test_what_a_scenario_leaves_never_goes_to_sitting_or_lying(plan):
    scenario = plan("scenarios=[{activities: {walking: 50%, running: 10%, standing: 10%}}]").spec.splits[0].scenarios[0]
    assert (scenario.activities["waiting"], scenario.activities["lying"]) == (Fraction(1, 10), 0)
    with pytest.raises(SpecError, match="add up to 50%"):
        plan("population.quotas.aid={none: 10%, wheelchair: 10%, cane: 10%, pushchair: 10%, scooter: 10%}")
