from fractions import Fraction

import numpy as np
import pytest

from pedspec.model.spec import ATTRIBUTES
from pedspec.planner.kinds import SHAPE, assign_kinds


@pytest.mark.parametrize("seed", range(5))
def test_small_split_spreads_each_skin_tone_over_ages_and_sexes(seed):
    quotas = {name: dict.fromkeys(values, Fraction(1, len(values))) for name, values in ATTRIBUTES.items()}
    quotas["beard"] = {"no": Fraction(9, 10), "yes": Fraction(1, 10)}
    counts = np.bincount(assign_kinds(quotas, 216, (seed,)), minlength=np.prod(SHAPE)).reshape(SHAPE)
    assert np.abs(counts.sum(axis=(0, 3)) - 18).max() <= 3
    assert np.abs(counts.sum(axis=(1, 3)) - 9).max() <= 3
