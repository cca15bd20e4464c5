"""Choosing among the user's assets."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from pedspec.model.assets import OpenAsset


def of_kind(assets: Iterable[OpenAsset], kind: str) -> list[OpenAsset]:
    return [opened for opened in assets if opened.asset.kind == kind]


def choose(rivals: Sequence[OpenAsset], chance: float) -> OpenAsset | None:
    """The one on which `chance`, from 0 to 1, falls; None for the built-in. Those without a share divide the rest."""
    shares = [rival.asset.share for rival in rivals]
    left = 1 - sum((share or 0 for share in shares), Fraction())
    for rival, share in zip(rivals, shares, strict=True):
        chance -= float(left / shares.count(None) if share is None else share)
        if chance < 0:
            return rival
    return None
