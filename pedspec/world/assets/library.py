"""The assets of the run that this process works for.

Stored scenes and poses name an asset and never hold its triangles or its path, so whoever turns them back into
triangles finds it here. Task keys hold the assets' hashes, which keeps a name from meaning two things.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, TypeVar

from pedspec.digest import digest
from pedspec.model.spec import Asset
from pedspec.spec.assets import WORN
from pedspec.world.assets.files import fingerprint, reading

T = TypeVar("T")

# The stage whose results each kind changes first.
STAGE_OF_ASSET = {
    **dict.fromkeys(("prop", "vehicle", "building", "motion"), "scene"),
    **dict.fromkeys(("body", *WORN), "body"),
    "hdri": "camera",
}


@dataclass
class Library:
    assets: tuple[Asset, ...] = ()
    version: str = ""  # changes with any of their files
    _imported: dict[tuple[Any, str], Any] = field(default_factory=dict)

    def of_kind(self, *kinds: str) -> list[Asset]:
        return [asset for asset in self.assets if asset.kind in kinds]

    def named(self, name: str) -> Asset:
        return next(asset for asset in self.assets if asset.name == name)

    def load(self, reader: Callable[[Asset], T], asset: Asset) -> T:
        """What `reader` makes of the asset, made once a process."""
        if (reader, asset.name) not in self._imported:
            with reading(asset):
                self._imported[reader, asset.name] = reader(asset)
        return self._imported[reader, asset.name]


_current = Library()


def current_library() -> Library:
    return _current


def open_library(assets: tuple[Asset, ...], version: str) -> Library:
    global _current
    if (assets, version) != (_current.assets, _current.version):
        _current = Library(assets, version)
    return _current


def choose(rivals: Sequence[Asset], chance: float) -> Asset | None:
    """The one on which `chance`, from 0 to 1, falls; None for the built-in. Those without a share divide the rest."""
    left = 1 - sum((asset.share or 0 for asset in rivals), Fraction())
    open_shares = sum(asset.share is None for asset in rivals)
    for asset in rivals:
        chance -= float(left / open_shares if asset.share is None else asset.share)
        if chance < 0:
            return asset
    return None


def asset_versions(assets: Iterable[Asset]) -> dict[str, str]:
    """By stage, a hash of the assets that it uses. Where they lie and their terms are no part of it."""
    versions: dict[str, str] = {}
    for asset in assets:
        stage = STAGE_OF_ASSET[asset.kind]
        content = replace(asset, path=fingerprint(asset), licence="", commercial=False, origin="")
        versions[stage] = digest(versions.get(stage), content)
    return versions
