"""A balanced population, for training and calibrating on painted faces."""

from pedspec.backend.face_tone import BANDS
from pedspec.model.identity import Identity
from pedspec.model.spec import AGE_YEARS
from pedspec.streams import stream

_CELLS = [(age, sex, tone) for tone in BANDS for age in AGE_YEARS for sex in ("female", "male")]


def balanced_identity(seed: int, index: int) -> Identity:
    """Every 48 indices in a row hold each age group, sex and skin tone once. Half of the grown men have beards."""
    age, sex, tone = _CELLS[index % len(_CELLS)]
    rng = stream(seed, index, "painted population")
    first_year, end_year = AGE_YEARS[age]
    age_years = int(rng.integers(10 * first_year, 10 * end_year)) / 10
    beard = sex == "male" and age in ("adult", "old") and bool(rng.random() < 0.5)
    return Identity(f"{index:06d}", int(rng.integers(2**62)), age, age_years, sex, tone, beard)
