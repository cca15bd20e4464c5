"""A split's `frames` and `mix`, as a count of frames from each source."""

import math
from collections.abc import Mapping
from fractions import Fraction

from pedspec.model.location import Location
from pedspec.model.spec import SYNTHETIC
from pedspec.spec.conform import AlreadyReported, Settings
from pedspec.spec.diagnostics import Problems
from pedspec.spec.shares import WrongValue, complete, parse_share
from pedspec.spec.tree import fold
from pedspec.words import suggestion

Amount = int | Fraction | None  # a count, a share, or all that there is


def count_frames(name: str, entry: Settings, root: Settings, problems: Problems) -> tuple[int, dict[str, int | None]]:
    """The synthetic frames, and the real ones by source. Also writes them into `entry`, in one spelling."""
    frames = entry["frames"] if entry.given("frames") else None
    mix = entry["mix"] if entry.given("mix") else Settings(entry.node)
    where = mix.node.where if mix else entry.node.key_where or entry.node.where
    amounts = _amounts(mix, root, problems) or {SYNTHETIC: Fraction(1)}
    if frames is not None and list(amounts.values()) == [1]:
        amounts = dict.fromkeys(amounts, Fraction(1))  # beside `frames`, 1 is 100%
    shares = {source: amount for source, amount in amounts.items() if isinstance(amount, Fraction)}
    counts = {source: amount for source, amount in amounts.items() if not isinstance(amount, Fraction)}
    try:
        if shares and frames is None:
            problems.add(where, f"{name} needs `frames`", f"As in {name}: {{frames: 100}}.")
            raise AlreadyReported
        if frames is not None:
            counts |= _from_shares(shares, counts, frames) if shares else _rest(counts, frames)
        if all(count == 0 for count in counts.values()):
            raise WrongValue("has no frames", "Give a count above 0, or remove the split.")
    except WrongValue as error:
        problems.add(where, f"mix {error}", error.hint)
        raise AlreadyReported from None
    synthetic = counts.pop(SYNTHETIC, 0) or 0
    real = dict(sorted(counts.items()))
    entry.pop("mix", None)
    entry.pop("frames", None)
    if real:
        entry["mix"] = {SYNTHETIC: synthetic} | {source: "all" if n is None else n for source, n in real.items()}
    else:
        entry["frames"] = synthetic
    return synthetic, real


def apportion(shares: Mapping[str, Fraction], total: int) -> dict[str, int]:
    """By Sainte-Laguë's rule, under which no count falls when the total grows."""
    counts = {name: math.floor(share * max(total - len(shares), 0)) for name, share in sorted(shares.items())}
    for _ in range(total - sum(counts.values())):
        counts[max(counts, key=lambda name: shares[name] / (2 * counts[name] + 1))] += 1
    return counts


def _amounts(mix: Settings, root: Settings, problems: Problems) -> dict[str, Amount]:
    declared = [*root["sources"], *root["sources"].wrong] if root.given("sources") else []
    known = {fold(source): source for source in (*declared, SYNTHETIC)}
    amounts: dict[str, Amount] = {}
    for typed in mix:
        node = mix.node.entries[fold(typed)]
        if source := known.get(fold(typed)):
            try:
                amounts[source] = _amount(source, mix[typed])
            except WrongValue as error:
                problems.add(node.where, f"{typed} {error}", error.hint)
        else:
            _unknown(typed, node.key_where or node.where, list(known.values()), problems)
    if len(amounts) < len(mix) or mix.wrong:
        raise AlreadyReported
    return amounts


def _unknown(typed: str, where: Location, known: list[str], problems: Problems) -> None:
    hint = suggestion(typed, known) if len(known) > 1 else "Give its `format` and `path` under `sources`."
    problems.add(where, f"there is no source {typed!r}", hint)


def _amount(source: str, value: int | float | str) -> Amount:
    if isinstance(value, int):
        return value
    if fold(str(value)) == "all" and source != SYNTHETIC:
        return None
    try:
        return parse_share(str(value))
    except WrongValue:
        hint = "Write 600, 75% or, for a real source, all."
        raise WrongValue(f"must be a count or a share, not {str(value)!r}", hint) from None


def _from_shares(shares: dict[str, Fraction], counts: dict[str, int | None], frames: int) -> dict[str, int]:
    if any(count != 0 for count in counts.values()):
        raise WrongValue("has both counts and shares", "Use one kind.")
    takers = shares if SYNTHETIC in counts else [*shares, SYNTHETIC]
    return apportion(complete(shares, dict.fromkeys(takers, Fraction(1))), frames)


def _rest(counts: dict[str, int | None], frames: int) -> dict[str, int]:
    """What the counts leave of `frames` is synthetic."""
    if None in counts.values():
        raise WrongValue("takes all of a source, so `frames` cannot be known", "Remove `frames`.")
    total = sum(filter(None, counts.values()))
    if total > frames or (total < frames and SYNTHETIC in counts):
        raise WrongValue(f"has {total} frames, but `frames` is {frames}", "Keep one of them.")
    return {} if SYNTHETIC in counts else {SYNTHETIC: frames - total}
