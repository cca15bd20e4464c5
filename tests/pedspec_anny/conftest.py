from dataclasses import replace

import numpy as np
import pytest

from pedspec.backend.cache import cache_root
from pedspec.backend.protocols import Setup
from pedspec.model.identity import Identity
from pedspec_anny.builder import FigureBuilder

ON_FOOT = (("aid", "none"), ("holding", "none"))


@pytest.fixture(scope="session")
def builder():
    return FigureBuilder(Setup({}, cache_root() / "backends" / "anny"))


@pytest.fixture(scope="session")
def person():
    def identity(seed, years=30, sex="female"):
        band = ("very_young", "young", "adult", "old")[np.searchsorted((10, 21, 61), years, side="right")]
        return Identity(f"test-{seed}", seed, band, years, sex, "tan", False)

    return identity


@pytest.fixture(scope="session")
def plain_face():
    return np.full((128, 128, 3), (190, 150, 125), np.uint8)


@pytest.fixture(scope="session")
def crowd(builder, person, plain_face):
    """Both sexes at every age up to 18, and at every seventh year after, on foot and empty-handed."""
    ages = [*range(3, 19), *range(19, 90, 7)]
    people = [(years, sex) for years in ages for sex in ("female", "male")]
    identities = (replace(person(seed, *who), look=ON_FOOT) for seed, who in enumerate(people))
    return [builder.build(identity, plain_face) for identity in identities]
