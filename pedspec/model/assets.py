"""One of the user's assets, in a run."""

from collections.abc import Callable
from typing import Any, TypeVar

from pedspec.model.spec import Asset

T = TypeVar("T")


class OpenAsset:
    """With what has been read of its files. It is no dataclass, so that a stored layout can hold its name alone."""

    def __init__(self, asset: Asset, version: str) -> None:
        """`version` changes with any of its files."""
        self.asset = asset
        self.key = f"{version}-{asset.name}"  # under which a renderer may keep its textures
        self._made: dict[object, Any] = {}

    def once(self, name: object, make: Callable[[], T]) -> T:
        if name not in self._made:
            self._made[name] = make()
        return self._made[name]
