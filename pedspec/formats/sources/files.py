"""A source's files, hashed and inspected once for as long as they stay the same."""

import hashlib
import inspect
import os
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec

from pedspec.backend.faults import BadFile
from pedspec.errors import InputError
from pedspec.model.digest import digest
from pedspec.model.frame import Blob

Inspector = Callable[[bytes], Any]
_SCHEMA = "CREATE TABLE IF NOT EXISTS files (key TEXT PRIMARY KEY, stamp TEXT, sha256 TEXT, facts BLOB) WITHOUT ROWID"
_BATCH = 500
_CLOCK_TICK_NS = 20_000_000  # a file changed this lately could change again, and keep its dates


class HashCache:
    """What is known of files, by their size, dates and inode. It only saves time, so a failure to use it is none."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._new: list[tuple[str, str, str, bytes]] = []

    def get(self, key: str, stamp: str) -> tuple[str, Any] | None:
        with suppress(sqlite3.DatabaseError):
            row = self._database.execute("SELECT stamp, sha256, facts FROM files WHERE key = ?", (key,)).fetchone()
            if row and row[0] == digest(stamp, *row[1:]):
                return row[1], msgspec.json.decode(row[2])
        return None

    def put(self, key: str, stamp: str, sha256: str, facts: Any) -> None:
        """The stamp is stored as a hash of the whole row, so a damaged row is one that does not match."""
        encoded = msgspec.json.encode(facts)
        self._new.append((key, digest(stamp, sha256, encoded), sha256, encoded))
        if len(self._new) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        """In one short transaction, since other compiles share the cache."""
        if self._new:
            with suppress(sqlite3.DatabaseError), self._database:
                self._database.execute(_SCHEMA)
                self._database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", self._new)
        self._new.clear()


@contextmanager
def open_hash_cache(folder: Path) -> Iterator[HashCache]:
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "sources.sqlite")) as database:
        hashes = HashCache(database)
        try:
            yield hashes
        finally:
            hashes.flush()


class SourceFiles:
    """It notes the hash of each file that is opened, so that the lock can say what a dataset was made from."""

    def __init__(self, root: Path, hashes: HashCache) -> None:
        self._root, self._hashes = root, hashes
        self._opened: dict[tuple[str, Inspector | None], tuple[Blob, Any]] = {}

    def open(self, path: str, inspect: Inspector | None = None) -> tuple[Blob, Any]:
        if (path, inspect) not in self._opened:
            try:
                self._opened[path, inspect] = self._open(self._root / path, inspect)
            except OSError as error:
                raise BadFile.unreadable(path, error) from None
            except ValueError as error:
                raise BadFile(path, str(error)) from None
        return self._opened[path, inspect]

    def sha256(self) -> str:
        """Of the `sha256sum` lines of every file that was opened, in the order of their paths."""
        lines = sorted({(path, blob.key) for (path, _), (blob, _) in self._opened.items()})
        return hashlib.sha256(b"".join(os.fsencode(f"{sha256}  {path}\n") for path, sha256 in lines)).hexdigest()

    def _open(self, file: Path, inspector: Inspector | None) -> tuple[Blob, Any]:
        now_ns, status = time.time_ns(), file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ValueError("is not a file")
        key, stamp = digest(os.fsencode(file), inspector and _version(inspector)), _stamp(status)
        if not (known := self._hashes.get(key, stamp)):
            known = _examine(file, inspector)
            if abs(now_ns - status.st_ctime_ns) > _CLOCK_TICK_NS:
                self._hashes.put(key, stamp, *known)
        return Blob(known[0], file.suffix, partial(_read, str(file), stamp)), known[1]


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


@cache
def _version(inspector: Inspector) -> str:
    return digest(inspector.__name__, Path(inspect.getfile(inspector)).read_bytes())


def _examine(file: Path, inspector: Inspector | None) -> tuple[str, Any]:
    if inspector:
        data = file.read_bytes()
        return hashlib.sha256(data).hexdigest(), inspector(data)
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest(), None


def _read(path: str, stamp: str) -> bytes:
    with suppress(OSError), Path(path).open("rb") as file:
        data = file.read()
        if _stamp(os.fstat(file.fileno())) == stamp:
            return data
    raise InputError(f"{path} has changed since it was checked. Compile again.")
