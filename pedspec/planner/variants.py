"""Copies of a frame with one thing changed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from pedspec.model import numbering
from pedspec.model.identity import Identity
from pedspec.model.plan import FramePlan
from pedspec.model.spec import AGE_YEARS, Change
from pedspec.people.looks import look_of


def copy_of(base: FramePlan, change: Change) -> FramePlan:
    copy = replace(base, number=numbering.copy_number(base.number, change), base=base, change=change)
    if change.of_people:
        return replace(copy, people=tuple(counterpart(person, change) for person in base.people))
    return replace(copy, time=change.value) if change.attribute == "time" else replace(copy, weather=change.value)


def counterparts(people: Sequence[Identity], changes: Sequence[Change]) -> list[Identity]:
    """Those who appear only in copies."""
    return [
        counterpart(person, change)
        for change in changes
        if change.of_people
        for person in people
        if getattr(person, change.attribute) != change.value
    ]


@lru_cache(maxsize=4096)
def counterpart(person: Identity, change: Change) -> Identity:
    """The same seed draws the same build, clothes and features, as far as the new value allows."""
    if getattr(person, change.attribute) == change.value:
        return person
    other = replace(person, id=f"{person.id}+{change.value}", styled_as=(person.age_years, person.skin_tone))
    if change.attribute == "skin_tone":
        return replace(other, skin_tone=change.value)
    (first, beyond), (new_first, new_beyond) = AGE_YEARS[person.age], AGE_YEARS[change.value]
    through_band = (person.age_years - first) / (beyond - first)
    return replace(
        other,
        age=change.value,
        age_years=round(new_first + through_band * (new_beyond - 1 - new_first), 1),
        beard=person.beard and change.value in ("adult", "old"),
        look=tuple(look_of(person).items()),  # left to the seed, it would follow the new age's habits
    )
