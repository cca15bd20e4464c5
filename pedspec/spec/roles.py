"""What a split is for, going by its name. Nothing else guesses that."""

import re
from typing import Literal

Role = Literal["train", "val", "test", ""]

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORDS: dict[Role, str] = {
    "train": r"train(?:ing)?(?:[-_ +]?val(?:id(?:ation)?)?)?|fine[-_ ]?tun(?:e|ing)",
    "val": r"val(?:id(?:ation|ate)?)?|dev",
    "test": r"test(?:ing)?(?:[-_ ]?dev)?|eval(?:uation)?|h[oe]ld[-_ ]?out",
}
_ROLE = re.compile(
    r"(?<![a-z])(?:mini|pre|sub)?(?:{})(?:s|sets?|data|split|images)?(?![a-z])".format(
        "|".join(f"(?P<{role}>{words})" for role, words in _WORDS.items())
    )
)


def split_role(name: str) -> Role:
    """By the last whole word that tells, in a name or a path: `night_test`, `nightTest`, `images/val2017`.

    `eval` and `holdout` are test sets, on which no model is chosen. `trainval` is trained on. `latest` has no role.
    """
    found = list(_ROLE.finditer(_CAMEL_CASE.sub(" ", name).lower()))
    return next(role for role in _WORDS if found[-1][role]) if found else ""


def is_held_out(name: str) -> bool:
    """Whether nothing may be trained or fitted on it."""
    return split_role(name) in ("val", "test")
