"""The cache of task results: a file a result, named by the hash of everything that made it."""

import os
import tempfile
import uuid
import zlib
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from pedspec.errors import PedspecError

_CHECKSUM_BYTES = 4


def cache_root() -> Path:
    return Path(os.environ.get("PEDSPEC_CACHE") or platformdirs.user_cache_dir("pedspec")).expanduser().absolute()


def require_writable(cache: Path) -> None:
    try:
        cache.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache).close()
    except OSError as error:
        raise PedspecError(
            f"cannot write to the cache at {cache}: {error.strerror}. Set PEDSPEC_CACHE to a folder that you can write."
        ) from error


def write_whole(path: Path, *parts: bytes) -> None:
    """Write a file so that readers, other writers and a killed process only ever meet all of it or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(parts)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@dataclass(frozen=True)
class Address:
    stage: str
    shelf: str  # keeps directories small, and lets a plan skip the frames whose shelf does not exist
    key: str


@dataclass(frozen=True)
class Store:
    root: Path

    def keys(self, stage: str, shelf: str) -> set[str]:
        folder = self.root / "results" / stage / shelf
        return {entry.name for entry in os.scandir(folder)} if folder.is_dir() else set()

    def holds(self, stage: str) -> bool:
        """Whether it has any result of this stage."""
        return (self.root / "results" / stage).is_dir()

    def has(self, address: Address) -> bool:
        return self._path(address).exists()

    def get(self, address: Address) -> bytes | None:
        """The result, or None where it has to be made. A damaged entry is dropped."""
        path = self._path(address)
        try:
            entry = path.read_bytes()
        except FileNotFoundError:
            return None
        result = entry[_CHECKSUM_BYTES:]
        if entry[:_CHECKSUM_BYTES] == _checksum(result):
            return result
        path.unlink(missing_ok=True)
        return None

    def put(self, address: Address, result: bytes) -> None:
        write_whole(self._path(address), _checksum(result), result)

    def _path(self, address: Address) -> Path:
        return self.root.joinpath("results", address.stage, address.shelf, address.key)


def _checksum(result: bytes) -> bytes:
    return zlib.crc32(result).to_bytes(_CHECKSUM_BYTES)
