"""Assigning the kind of each pedestrian: one value of every attribute.

Age, sex and beard depend on one another, since only adult and old males have beards. Halving a count and rounding to
the nearest errs by 1/2 at most, and halving the result again by less than 1. That gives the grown-ups, and among them
the old and the bearded. Sex comes last and goes around the beards, which leave it room because their share is at most
that of the grown males.
"""

import itertools
from fractions import Fraction

import numpy as np

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.spec import ATTRIBUTES, Quotas
from pedspec.planner.apportionment import Apportioner, Key, blocks, floors

SHAPE = tuple(len(values) for values in ATTRIBUTES.values())
KINDS = tuple(itertools.product(*ATTRIBUTES.values()))  # a kind is an index into these: (age, sex, skin tone, beard)
ADULT = ATTRIBUTES["age"].index("adult")
_HALF = Fraction(1, 2)
_SMALL_SPLIT = 2048  # pedestrians; among fewer, chance alone would leave skin tones uneven across ages and sexes
_FIRST_LEANS = tuple(sorted((step / 100 for step in range(-20, 21)), key=abs))


def kind_shares(quotas: Quotas) -> Floats:
    """(kinds,) what each kind's share is where the attributes are as independent as beards allow."""
    age, sex, skin_tone = (np.array(list(quotas[name].values()), float) for name in ("age", "sex", "skin_tone"))
    eligible = (quotas["age"]["adult"] + quotas["age"]["old"]) * quotas["sex"]["male"]
    bearded = np.zeros(SHAPE[:2])
    bearded[ADULT:, 1] = _part(quotas["beard"]["yes"], eligible)
    return np.einsum("a,s,t,asb->astb", age, sex, skin_tone, np.stack([1 - bearded, bearded], axis=-1)).ravel()


def assign_kinds(quotas: Quotas, count: int, key: Key) -> Ints:
    """(count,) kinds, of which every prefix meets every quota."""
    ages, sexes, tones = (
        Apportioner(list(quotas[name].values()), (*key, name)) for name in ("age", "sex", "skin_tone")
    )
    kinds = [np.zeros(0, np.int8)]
    lean, tone_surplus = 0.0, np.zeros((SHAPE[0] + SHAPE[1], SHAPE[2]))
    for start, size in blocks(count):
        age, beard = _ages_and_beards(quotas, start, size)
        age = ages.shuffle(age, least=beard * np.int8(ADULT))
        grown = age >= ADULT
        # The sex quota overrules some wishes, and not evenly. The next block leans against what that did to this one.
        # The first block is all that a small split gets, so it tries several leans.
        leans = (lean,) if start else _FIRST_LEANS
        options = {each: _males(quotas, start, int(sexes.counted[1]), grown, beard, each) for each in leans}
        surplus = {each: _surplus_boys(quotas, option[~grown]) for each, option in options.items()}
        lean = min(leans, key=lambda each: abs(surplus[each]))
        sex = options[lean]
        lean += 2 * surplus[lean] / size
        sex = sexes.shuffle(sex, least=beard, classes=grown)
        groups = np.stack([age, SHAPE[0] + sex], axis=1)
        tone = tones.draw_across(groups, tone_surplus) if start < _SMALL_SPLIT else tones.draw(size)
        kinds.append(((age * SHAPE[1] + sex) * SHAPE[2] + tone) * SHAPE[3] + beard)
    return np.concatenate(kinds)[:count]


def _part(share: Fraction, of: Fraction) -> Fraction:
    return share / of if of else Fraction()


def _surplus_boys(quotas: Quotas, children_are_male: Ints) -> float:
    return int(children_are_male.sum()) - float(quotas["sex"]["male"]) * len(children_are_male)


def _nearest(counts: Ints, rate: Fraction) -> Ints:
    return floors(int(counts[0]), counts - counts[0], rate, _HALF)


def _ages_and_beards(quotas: Quotas, start: int, size: int) -> tuple[Ints, Ints]:
    age = quotas["age"]
    grown_share = age["adult"] + age["old"]
    everyone = np.arange(start, start + size + 1)  # running counts, from before the block's first slot
    grown = _nearest(everyone, grown_share)
    old = _nearest(grown, _part(age["old"], grown_share))
    young = _nearest(everyone - grown, _part(age["young"], 1 - grown_share))
    bearded = _nearest(grown, _part(quotas["beard"]["yes"], grown_share))
    return np.diff(ADULT * grown + old + young).astype(np.int8), np.diff(bearded).astype(np.int8)


def _males(quotas: Quotas, start: int, males_before: int, grown: Bools, beard: Ints, lean: float) -> Ints:
    """1 for each male: all the bearded, and as nearly as can be the same share of children as of grown-ups.

    `lean` is a share of all pedestrians, moved from the boys to the men.
    """
    male, bearded = quotas["sex"]["male"], quotas["beard"]["yes"]
    grown_share = quotas["age"]["adult"] + quotas["age"]["old"]
    slots = np.arange(len(beard) + 1)
    beards, grown_ups = (np.concatenate([[0], np.cumsum(flags)]) for flags in (beard, grown))
    # These are running counts of the males without a beard. Each rises by 0 or 1 a slot, and by 0 at a beard.
    fewest = np.maximum.accumulate(np.maximum(floors(start, slots, male) - beards, males_before))
    ceiling = -floors(start, slots, -male) - beards
    ceiling[-1] = fewest[-1]  # leaves the next block the most room for its beards
    most = np.minimum.accumulate(ceiling[::-1])[::-1]
    men = _part(grown_share * male - bearded + Fraction(lean), grown_share - bearded)
    boys = _part((1 - grown_share) * male - Fraction(lean), 1 - grown_share)
    # Halves round up among men and down among boys, so that they cancel.
    wanted = np.floor((grown_ups - beards) * np.clip(float(men), 0, 1) + 0.5)
    wanted += np.ceil((slots - grown_ups) * np.clip(float(boys), 0, 1) - 0.5)
    return np.diff(np.clip(males_before + wanted.astype(np.int64), fewest, most)) + beard
