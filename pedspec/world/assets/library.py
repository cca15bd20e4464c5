"""Choosing among the user's assets, and reading each once."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import TypeVar

from pedspec.model.assets import OpenAsset
from pedspec.model.spec import Asset
from pedspec.world.assets.files import reading

T = TypeVar("T")


def of_kind(assets: Iterable[OpenAsset], kind: str) -> list[OpenAsset]:
    return [opened for opened in assets if opened.asset.kind == kind]


def load(reader: Callable[[Asset], T], opened: OpenAsset) -> T:
    """What `reader` makes of the asset's files."""
    with reading(opened.asset):
        return opened.once(reader, lambda: reader(opened.asset))


def choose(rivals: Sequence[OpenAsset], chance: float) -> OpenAsset | None:
    """The one on which `chance`, from 0 to 1, falls; None for the built-in. Those without a share divide the rest."""
    shares = [rival.asset.share for rival in rivals]
    left = 1 - sum((share or 0 for share in shares), Fraction())
    for rival, share in zip(rivals, shares, strict=True):
        chance -= float(left / shares.count(None) if share is None else share)
        if chance < 0:
            return rival
    return None
