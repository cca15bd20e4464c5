"""The switch from one version of a dataset to the next, which can be taken up again wherever it was stopped.

The journal lists the files of both versions. It is a database on disk, so memory does not grow with the frames.
Renaming it commits the switch: until then the present version is untouched, and from then on the next one is whole.
"""

import contextlib
import errno
import os
import shutil
import sqlite3
import stat
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from pathlib import Path

from pedspec.dataset.tree import PARTIAL, Tree
from pedspec.errors import PedspecError
from pedspec.formats.yolo.writer import cached_copies
from pedspec.model.dataset import File

STAGING = f"{PARTIAL}/stage"
STAGED_A_FOLDER = 10_000  # larger folders are slow on some file systems
_UNCOMMITTED = f"{STAGING}/draft"
_COMMITTED = f"{STAGING}/journal"
_CLEARED = f"{STAGING}/cleared"  # exists once the old version is out of the way
_FOLDERS_BYTES = 256 << 10  # generous room for the folders that a switch makes
_NAME_BYTES = 64  # and for each file's entry in its folder
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE present (path TEXT PRIMARY KEY, turn INT) WITHOUT ROWID;
CREATE TABLE frames (id TEXT PRIMARY KEY, files BLOB);
CREATE TABLE next (path TEXT PRIMARY KEY, turn INT, sha256 TEXT, size INT, staged INT) WITHOUT ROWID;
"""


class Phase(IntEnum):
    """Files arrive in this order and leave in the reverse, so that no tool finds its way into half a dataset."""

    FRAME = 0
    INDEX = 1
    LOCK = 2


def staged_path(root: Path, number: int) -> str:
    """Staged files have numbers for names, so that no search for images or labels finds them."""
    return f"{root}/{STAGING}/{number // STAGED_A_FOLDER}/{number}"


def create(root: Path) -> sqlite3.Connection:
    (root / STAGING).mkdir(exist_ok=True)  # a stopped compile's worker may have left a last file
    journal = sqlite3.connect(root / _UNCOMMITTED)
    journal.executescript(_SCHEMA)
    return journal


def refuse_to_overwrite(tree: Tree, journal: sqlite3.Connection, file: File) -> None:
    """Raise unless `file` can be put in place without the loss of anything that is not pedspec's."""
    obstacle = tree.obstacle(file.path)
    if not obstacle and (status := tree.status(file.path)):
        ours = journal.execute("SELECT 1 FROM present WHERE path = ?", (file.path,)).fetchone()
        if stat.S_ISDIR(status.st_mode) or not (ours or tree.matches(file)):
            obstacle = file.path
    if obstacle:
        raise PedspecError(
            f"{tree.root / obstacle} is in the way of the dataset, and pedspec has no record of writing it. "
            "Move it, or compile to another directory."
        )


def commit(root: Path, journal: sqlite3.Connection) -> None:
    tree = Tree(root)
    # Each was checked when it was staged, but that may be hours ago.
    for file, _ in _staged_files(journal):
        refuse_to_overwrite(tree, journal, file)
    (arriving,) = journal.execute("SELECT count(staged) FROM next").fetchone()
    journal.commit()
    journal.close()
    # Moving a file takes room too, in its folder. A disk that filled up halfway would leave neither version whole.
    if shutil.disk_usage(root).free < _FOLDERS_BYTES + _NAME_BYTES * arriving:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    try:
        (root / _UNCOMMITTED).rename(root / _COMMITTED)
        complete(root)
    except KeyboardInterrupt:  # it cannot be undone, and finishing is quick
        if is_committed(root):
            complete(root)
        raise


def is_committed(root: Path) -> bool:
    return (root / _COMMITTED).exists()


def complete(root: Path) -> None:
    """Carry out a committed switch, or what is left of it."""
    with contextlib.closing(sqlite3.connect(root / _COMMITTED)) as journal:
        if not (root / _CLEARED).exists():
            _clear(Tree(root, any_export=True), journal)
            (root / _CLEARED).touch()
        tree = Tree(root, any_export=True)
        copies = _Copies(tree)
        make_folder = lru_cache(maxsize=256)(lambda folder: (root / folder).mkdir(parents=True, exist_ok=True))
        for file, staged in _staged_files(journal):
            source = staged_path(root, staged)
            if tree.in_layout(file.path) and os.path.exists(source):  # noqa: PTH110 - pathlib would double the time
                refuse_to_overwrite(tree, journal, file)
                copies.drop(file.path)
                make_folder(file.path.rpartition("/")[0])
                os.replace(source, f"{root}/{file.path}")  # noqa: PTH105
    (root / _COMMITTED).unlink()


def _staged_files(journal: sqlite3.Connection) -> Iterator[tuple[File, int]]:
    for phase in Phase:
        query = "SELECT path, sha256, size, staged FROM next WHERE turn = ? AND staged IS NOT NULL"
        for path, sha256, size, staged in journal.execute(query, (phase,)):
            yield File(path, sha256, size), staged


def _clear(tree: Tree, journal: sqlite3.Connection) -> None:
    """Remove the lock, the indexes, and the frames' files that the next version lacks."""
    query = "SELECT path FROM present WHERE turn = ? AND (turn > 0 OR path NOT IN (SELECT path FROM next))"
    copies = _Copies(tree)
    for phase in reversed(Phase):
        for (path,) in journal.execute(query, (phase,)):
            if not tree.in_layout(path) or tree.obstacle(path):
                continue
            copies.drop(path)
            if tree.regular(path):
                (tree.root / path).unlink()
            with contextlib.suppress(OSError):  # stops at the first folder that still holds something
                os.removedirs((tree.root / path).parent)


class _Copies:
    """Those that a training tool has made of the dataset's files."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._listed: set[str] = set()

    def drop(self, path: str) -> None:
        for copy in cached_copies(path, self._unlisted):
            if self._tree.regular(copy):
                (self._tree.root / copy).unlink()

    def _unlisted(self, folder: str) -> Iterator[str]:
        """The names in a folder, the first time that it is asked for."""
        if folder not in self._listed:
            self._listed.add(folder)
            with (
                contextlib.suppress(FileNotFoundError, NotADirectoryError),
                os.scandir(self._tree.root / folder) as found,
            ):
                yield from (entry.name for entry in found)
