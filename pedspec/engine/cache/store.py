"""The cache of task results: a file a result, named by the hash of everything that made it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pedspec.backend.cache import cannot_write, mark_used, read_checked, write_checked


def require_writable(cache: Path) -> None:
    try:
        cache.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache).close()
    except OSError as error:
        raise cannot_write(cache, error) from error


@dataclass(frozen=True)
class Address:
    stage: str
    bucket: str  # keeps directories small, and lets a plan skip the frames whose bucket does not exist
    key: str


@dataclass(frozen=True)
class Store:
    root: Path

    def keys(self, stage: str, bucket: str) -> set[str]:
        """Looking here, unlike `has`, does not count as a use."""
        return {entry.name for entry in listed(self.root / "results" / stage / bucket)}

    def holds(self, stage: str) -> bool:
        """Whether it has any result of this stage."""
        return (self.root / "results" / stage).is_dir()

    def has(self, address: Address) -> bool:
        return mark_used(self.path(address))

    def get(self, address: Address) -> bytes | None:
        """The result, or None where it has to be made. A damaged entry is dropped."""
        return read_checked(self.path(address))

    def put(self, address: Address, result: bytes) -> None:
        write_checked(self.path(address), result)

    def path(self, address: Address) -> Path:
        return self.root.joinpath("results", address.stage, address.bucket, address.key)


def existing(path: Path) -> Path:
    """It, or the nearest folder above it that exists, whose disk it would be on."""
    return next(place for place in (path.absolute(), *path.absolute().parents) if place.exists())


def listed(folder: str | Path) -> Iterator[os.DirEntry[str]]:
    """Nothing, if it is not a folder or is gone: the cache may be cleaned at any moment."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        yield from entries
