"""Who people are in the copies of a frame."""

from collections.abc import Sequence
from dataclasses import replace

from pedspec.backend.looks import look_of
from pedspec.model.identity import Identity
from pedspec.model.spec import AGE_YEARS, Change


def counterparts(
    pedestrians: Sequence[Identity], riders: Sequence[Identity], changes: Sequence[Change]
) -> dict[Change, dict[Identity, Identity]]:
    """For each change, those whom it alters, and who they become. Riders keep their age, which their ride suits."""
    alters = {"age": pedestrians, "skin_tone": (*pedestrians, *riders)}
    return {
        change: {
            one: _counterpart(one, change)
            for one in alters.get(change.attribute, ())
            if getattr(one, change.attribute) != change.value
        }
        for change in changes
    }


def _counterpart(person: Identity, change: Change) -> Identity:
    """The same seed draws the same build, clothes and features, as far as the new value allows."""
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
