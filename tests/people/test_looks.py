from collections import Counter
from dataclasses import replace

import pytest

from pedspec.backend.looks import LOOKS, default_shares, look_of
from pedspec.model.identity import Identity

SOMEONE = Identity("", 0, "old", 70, "female", "tan", False)


def test_looks_come_in_their_default_shares():
    looks = [look_of(replace(SOMEONE, seed=seed, sex=("female", "male")[seed % 2])) for seed in range(3000)]
    for attribute in LOOKS:
        counts = Counter(look[attribute] for look in looks)
        shares = {value: counts[value] / len(looks) for value in LOOKS[attribute]}
        assert shares == pytest.approx(default_shares(attribute, "old"), abs=0.03)


def test_forcing_one_attribute_leaves_the_others_as_they_were():
    for seed in range(20):
        person = replace(SOMEONE, seed=seed)
        assert look_of(replace(person, look=(("headwear", "hood"),))) == look_of(person) | {"headwear": "hood"}
