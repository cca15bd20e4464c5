"""The keys in which two resolved specs differ: those that someone changed, apart from those that followed."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from pedspec.dataset.diff.model import KeyChange
from pedspec.model.spec import SYNTHETIC
from pedspec.spec.layers import PRESETS
from pedspec.spec.shares import WrongValue, parse_share
from pedspec.spec.tree import Node

Keys = tuple[str, ...]
_ORDERED = (("rig", "cameras"), ("rig", "lidars"))  # the first sensor is the primary one, and the one in KITTI


@dataclass(frozen=True)
class _Found:
    before_at: Keys  # a scenario may have moved in its list
    at: Keys
    before: Any
    after: Any
    scenario: str | None = None

    def public(self) -> KeyChange:
        return KeyChange(".".join(self.at), self.before, self.after, self.scenario)


def changed_keys(
    before: Mapping[str, Any], after: Mapping[str, Any], typed: tuple[Node, Node] | None = None
) -> tuple[list[KeyChange], list[KeyChange]]:
    """The changes, and the derived ones. `typed` holds the specs as they were written, which a lock does not keep."""
    found = list(_walk(_Found((), (), before, after)))
    if typed:
        presets = [_preset(tree.get("rig")) for tree in typed]
        if all(presets) and presets[0] != presets[1] and any(change.at[0] == "rig" for change in found):
            found.insert(0, _Found(("rig",), ("rig",), *presets))
        texts = {change.at: (_written(typed[0], change.before_at), _written(typed[1], change.at)) for change in found}
        written = [at for at, (old, new) in texts.items() if old != new or at == ("rig",)]
        # The same path, read from a copy of the repository, may resolve to another place.
        found = [change for change in found if change.at in written or change.at[-1] != "path"]
        derived = {change.at for change in found if change.at not in written and _follows(change.at, written)}
    else:
        derived = set(_remainders(found))
    return (
        [change.public() for change in found if change.at not in derived],
        [change.public() for change in found if change.at in derived],
    )


def _walk(pair: _Found) -> Iterator[_Found]:
    before, after = pair.before, pair.after
    if pair.at[-1:] in (("quotas",), ("sources",)):  # the names in these say more than that they were added
        before, after = before or {}, after or {}
    if pair.at[:-1] == ("splits",) and before and after and "mix" in {*before, *after}:
        before, after = _with_mix(before), _with_mix(after)
    if isinstance(before, Mapping) and isinstance(after, Mapping):
        if pair.at in _ORDERED:
            yield from _reordered(pair, list(before), list(after))
        for key in {**after, **before}:
            child = _Found((*pair.before_at, key), (*pair.at, key), before.get(key), after.get(key), pair.scenario)
            yield from _walk(child)
    elif pair.at[-1:] == ("scenarios",) and before and after:
        yield from _scenarios(pair)
    elif before != after:
        yield pair


def _with_mix(split: Mapping[str, Any]) -> dict[str, Any]:
    """A resolved split has `frames` or `mix`. With both, it compares with either kind."""
    mix = split.get("mix") or {SYNTHETIC: split["frames"]}
    return {"frames": None if "all" in mix.values() else sum(mix.values()), **split, "mix": mix}


def _reordered(pair: _Found, before: list[str], after: list[str]) -> Iterator[_Found]:
    if [name for name in before if name in after] != [name for name in after if name in before]:
        yield _Found(pair.before_at, pair.at, before, after)


def _scenarios(pair: _Found) -> Iterator[_Found]:
    """They are paired by name, so that one added at the top does not change all the others."""
    before, after = ([scenario["name"] for scenario in side] for side in (pair.before, pair.after))
    yield from _reordered(pair, before, after)

    def found(old: int, new: int, *values: Any, scenario: str | None = None) -> _Found:
        return _Found((*pair.before_at, str(old)), (*pair.at, str(new)), values[0], values[1], scenario)

    gone = {index: name for index, name in enumerate(before) if name not in after}
    for new, name in enumerate(after):
        if name in before:
            old = before.index(name)
            yield from _walk(found(old, new, pair.before[old], pair.after[new], scenario=name))
        else:
            yield found(new, new, gone.pop(new, None), name)
    yield from (found(old, old, name, None) for old, name in gone.items())


def _is_preset(node: Node) -> bool:
    return Path(node.where.source.name).is_relative_to(PRESETS)


def _preset(node: Node | None) -> str | None:
    """The name of the preset that a part of a spec is built on."""
    if node is None or _is_preset(node):
        return Path(node.where.source.name).stem if node else None
    return next(filter(None, map(_preset, node.entries.values())), None)


def _written(node: Node, keys: Keys) -> Any:
    """What the user's own files say of this key, or None. `uniform` speaks for every share below it."""
    for key in keys:
        if isinstance(node.value, str) or (isinstance(node.value, list) and not key.isdigit()):
            break
        children = dict(enumerate(node.value)) if isinstance(node.value, list) else None
        if (child := children.get(int(key)) if children else node.get(key)) is None:
            return None
        node = child
    return None if _is_preset(node) else _texts(node)


def _texts(node: Node) -> Any:
    if isinstance(node.value, list):
        return list(map(_texts, node.value))
    return {key: _texts(child) for key, child in node.entries.items()} if node.entries else node.value


def _follows(keys: Keys, written: list[Keys]) -> bool:
    """A default changes with a neighbour: a share with its like, a range with its model, a sensor with its preset."""
    parent = keys[:-2] if keys[-1] == "share" or keys[-2:-1] == ("mix",) else keys[:-1]
    return any(other[: len(parent)] == parent or keys[: len(other)] == other for other in written)


def _remainders(found: list[_Found]) -> Iterator[Keys]:
    """Shares that nobody named take what is left, so they all grow or shrink by one factor."""
    for _, siblings in itertools.groupby(found, lambda change: change.at[:-1]):
        by_factor: dict[Fraction | None, list[Keys]] = defaultdict(list)
        for change in siblings:
            with suppress(WrongValue):
                if isinstance(change.before, str) and isinstance(change.after, str):
                    before, after = parse_share(change.before), parse_share(change.after)
                    by_factor[after / before if before else None].append(change.at)
        by_factor.pop(Fraction(0), None)
        sizes = sorted(map(len, by_factor.values()))
        if len(sizes) > 1 and sizes[-1] > sizes[-2]:
            yield from max(by_factor.values(), key=len)
