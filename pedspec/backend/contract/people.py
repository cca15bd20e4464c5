"""People to try backends on, and pedspec's own backends to stand in for the kinds that are not on trial."""

from typing import Any

from pedspec.backend import registry
from pedspec.backend.cache import cache_root
from pedspec.backend.declaration import Kind
from pedspec.backend.face_tone import BANDS
from pedspec.model.identity import Identity
from pedspec.model.spec import AGE_YEARS


def _everyone() -> list[Identity]:
    people, tones = list[Identity](), list(BANDS)
    kinds = [(age, sex, False) for age in AGE_YEARS for sex in ("female", "male")]
    for seed, (age, sex, beard) in enumerate([*kinds, ("adult", "male", True), ("old", "male", True)]):
        first, end = AGE_YEARS[age]
        years = first if sex == "female" else end - 1
        people.append(Identity(f"train-{seed:04d}", seed, age, years, sex, tones[seed % len(tones)], beard))
    return people


# Both ends of each age band, both sexes, every skin tone, and beards.
PEOPLE = _everyone()


def built_in(kind: Kind, name: str) -> Any:
    return registry.create_default(registry.find(kind, name), cache_root())
