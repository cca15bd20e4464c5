"""A dataset's files on disk: which paths may be touched, and whether a file is still as it was written."""

import contextlib
import hashlib
import os
import stat
import time
from functools import cached_property, lru_cache
from pathlib import Path

from pedspec.backend import registry
from pedspec.dataset.lock import LOCK, read_lock
from pedspec.dataset.manifest import MANIFEST
from pedspec.formats import native
from pedspec.formats.exports import is_plain
from pedspec.model.dataset import File

REPORT = "report.html"
PARTIAL = "pedspec.partial"  # where a compile gathers the next version
_SECOND_NS = 10**9


def _mark_ns(file: File, status: os.stat_result) -> int:
    return (int.from_bytes(file.sha256.encode()) + status.st_ino) % 999_983 * 1000


def mark(path: str | Path, file: File) -> None:
    """Put a trace of the hash into the fraction of a second of the file's date, where any edit erases it.

    The dataset holds no dates of its own to compare with, since its bytes depend on its content alone.
    The inode is in the trace too, as a copy keeps this date but loses the one that shows a backdated edit.
    A file system that keeps no such dates loses nothing but time: its files are hashed.
    """
    with contextlib.suppress(OSError):
        date_ns = (int(time.time()) - 1) * _SECOND_NS + _mark_ns(file, os.lstat(path))
        os.utime(path, ns=(date_ns, date_ns))


class Tree:
    """A dataset's directory. Nothing here follows a symbolic link below the root."""

    def __init__(self, root: Path, any_export: bool = False) -> None:
        """`any_export` is for paths that were checked while the lock was still there."""
        self.root, self._any_export = root, any_export
        self._exports = registry.formats("writer").keys()
        self._folder_obstacle = lru_cache(maxsize=256)(self._find_obstacle)
        lock = self.status(LOCK)
        self._finished_ns = lock.st_ctime_ns if lock else 0

    def in_layout(self, path: str) -> bool:
        """Whether pedspec could have written this path. A manifest can be edited, so none is taken on trust."""
        folder, slash, _ = path.partition("/")
        if not slash:
            return path in (LOCK, MANIFEST, REPORT)
        return is_plain(path) and (folder == native.FOLDER or folder in self._exports or self._was_exported(folder))

    def _was_exported(self, folder: str) -> bool:
        """By a plug-in that is no longer installed."""
        return bool(registry.FORMAT_NAME.fullmatch(folder)) and (self._any_export or folder in self._locked_exports)

    @cached_property
    def _locked_exports(self) -> list[str]:
        lock, unedited = read_lock(self.root)
        return lock.spec.get("exports", []) if lock and unedited else []

    def obstacle(self, path: str) -> str | None:
        """The link or file that stands where one of this path's folders should be."""
        return self._folder_obstacle(path.rpartition("/")[0])

    def _find_obstacle(self, folder: str) -> str | None:
        if not folder:
            return None
        if above := self.obstacle(folder):
            return above
        location = self.root / folder
        return folder if location.is_symlink() or (location.exists() and not location.is_dir()) else None

    def status(self, path: str) -> os.stat_result | None:
        """Of whatever is at a path, if it is truly inside the dataset."""
        if self.obstacle(path):
            return None
        try:
            return os.lstat(f"{self.root}/{path}")
        except FileNotFoundError:
            return None

    def regular(self, path: str) -> os.stat_result | None:
        """The same, for a plain file in a place where pedspec writes."""
        status = self.status(path) if self.in_layout(path) else None
        return status if status and stat.S_ISREG(status.st_mode) else None

    def sha256(self, path: str) -> str:
        sha256 = hashlib.sha256()
        # Not `file_digest`, which clears a large buffer for each of many small files.
        with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
            while piece := file.read(1 << 16):
                sha256.update(piece)
        return sha256.hexdigest()

    def matches(self, file: File) -> bool:
        """By its hash."""
        status = self.regular(file.path)
        return status is not None and status.st_size == file.size and self.sha256(file.path) == file.sha256

    def untouched(self, file: File) -> bool:
        """By its size and dates alone. False means that it takes a hash to tell."""
        status = self.regular(file.path)
        return (
            status is not None
            and status.st_size == file.size
            and status.st_mtime_ns % _SECOND_NS == _mark_ns(file, status)
            and status.st_ctime_ns <= self._finished_ns
        )

    def intact(self, file: File) -> bool:
        """By its dates if they tell, else by its hash, after which they do."""
        if self.untouched(file):
            return True
        if matches := self.matches(file):
            mark(self.root / file.path, file)
        return matches
