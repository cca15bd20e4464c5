"""Shares as exact fractions: reading, writing, and giving out what is left."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from pedspec.words import listing

DECIMALS = 9
_SLACK = Fraction(1, 10**7)  # of a total: what a script's floating-point shares may be off by
_SHARE = re.compile(r"([+-]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:e-?\d{1,2})?)\s*(%?)|(\d{1,99})\s*/\s*([1-9]\d{0,99})")


class WrongValue(ValueError):
    """What is wrong with a value, worded to follow the name of its key."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


def parse_share(text: str) -> Fraction:
    """`30%`, `30 %`, `0.3` or `3/10`."""
    if not (match := _SHARE.fullmatch(text.strip())):
        raise WrongValue(f"must be a share, not {text!r}", "Write it as 30%, 0.3 or 3/10, with a point for decimals.")
    number, percent, numerator, denominator = match.groups()
    if numerator:
        share = Fraction(int(numerator), int(denominator))
    else:
        share = _tidy(Fraction(number) / (100 if percent else 1))
    if number and not percent and 1 < share <= 100:
        raise WrongValue(
            f"is a bare {number}: did you mean {number}%, or a count?",
            f"A share is written {number}% or {float(share / 100):g}. It cannot be a count.",
        )
    if not 0 <= share <= 1:
        raise WrongValue(f"must be from 0% to 100%, not {text}")
    return share


def _tidy(share: Fraction) -> Fraction:
    """Take the floating-point noise off 0.30000000000000004 and 0.3333333333333333."""
    if share == (rounded := round(share, DECIMALS)):
        return share
    simple = share.limit_denominator(1000)
    return simple if abs(simple - share) < Fraction(1, 10**DECIMALS) else rounded


def format_share(share: Fraction) -> str:
    """Text that reads back as exactly this share."""
    if share != round(share, DECIMALS):
        return str(share)
    return f"{float(share * 100):.{DECIMALS - 2}f}".rstrip("0").rstrip(".") + "%"


def percent(share: Fraction, digits: int = 8) -> str:
    """For messages."""
    return f"{float(share * 100):.{digits}g}%"


def share_names(rule: Mapping[str, Any]) -> tuple[str, ...]:
    """The values of a schema for shares. Those of `x-if-named` get no part of `uniform`, or of what others leave."""
    return (*rule["x-rest"], *rule.get("x-if-named", ()))


def complete(named: Mapping[str, Fraction], weights: Mapping[str, Fraction]) -> dict[str, Fraction]:
    """A share for each key of `weights`: what `named` leaves goes to the others, in proportion to their weights."""
    rest = 1 - sum(named.values(), Fraction())
    others = {name: weight for name, weight in weights.items() if name not in named}
    if not any(others.values()):
        others = dict.fromkeys(others, Fraction(1))
    if rest < -_SLACK:
        takers = [name for name, weight in others.items() if weight]
        hint = f"Lower them to 100% or less. What is left goes to {listing(takers, 'and')}." if takers else ""
        raise WrongValue(f"shares add up to {percent(1 - rest)}", hint or "Lower them to 100%.")
    if rest > _SLACK and not others:
        raise WrongValue(
            f"shares add up to {percent(1 - rest)}",
            "Raise them to 100%, or leave one out to take the rest. A third is written 1/3.",
        )
    if rest < 0 or not others:
        largest = max((name for name in weights if name in named), key=named.__getitem__)
        named, rest = {**named, largest: named[largest] + rest}, Fraction()
    total = sum(others.values())
    return {name: named[name] if name in named else rest * others[name] / total for name in weights}
