"""Staging a dataset's next version beside the present one, which stays whole until the switch."""

import contextlib
import hashlib
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from pedspec.dataset.lock import LOCK, read_lock
from pedspec.dataset.manifest import MANIFEST, read_manifest
from pedspec.dataset.tree import Tree, mark
from pedspec.dataset.write import journal
from pedspec.dataset.write.frame_writer import StagingPaths, WrittenFrame
from pedspec.dataset.write.journal import Phase
from pedspec.errors import PedspecError
from pedspec.formats.standard_splits import BLANK_FRAME_FOLDERS
from pedspec.model.dataset import File

_FILES = msgspec.msgpack.Decoder(list[File])


class StagingArea:
    """Keeps the list of every file of the next version, and of where it is staged."""

    def __init__(self, root: Path) -> None:
        self._tree = Tree(root)
        self._root = root
        self._journal = journal.create(root)
        self.paths = StagingPaths(root)
        self._note_present_version()

    def _note_present_version(self) -> None:
        lock, unedited = read_lock(self._root)
        indexes = [file for file in lock.files if unedited or self._tree.matches(file)] if lock else []
        # An edited manifest still says which files are pedspec's, but not what they were copied from.
        trusted = any(file.path == MANIFEST and self._tree.intact(file) for file in indexes)

        def note(files: Iterable[File], phase: Phase) -> None:
            rows = ((file.path, _phase(file.path, phase)) for file in files if self._tree.in_layout(file.path))
            self._journal.executemany("INSERT OR REPLACE INTO present VALUES (?, ?)", rows)

        for entry in read_manifest(self._root):
            files = [file if trusted else msgspec.structs.replace(file, key=None) for file in entry.own_files()]
            note(files, Phase.FRAME)
            row = (entry.id, msgspec.msgpack.encode(files))
            self._journal.execute("INSERT OR REPLACE INTO frames VALUES (?, ?)", row)
        note([*indexes, File(MANIFEST, "", 0)], Phase.INDEX)
        note([File(LOCK, "", 0)], Phase.LOCK)

    def present(self, frame_id: str) -> list[File]:
        """A frame's files in the present version."""
        row = self._journal.execute("SELECT files FROM frames WHERE id = ?", (frame_id,)).fetchone()
        return _FILES.decode(row[0]) if row else []

    def add_frame(self, written: WrittenFrame) -> None:
        for file, staged in zip(written.files, written.staged, strict=True):
            self._note(file, Phase.FRAME, staged)
        for file in written.blocked:
            journal.refuse_to_overwrite(self._tree, self._journal, file)

    def add_index(self, path: str, pieces: Iterable[bytes], phase: Phase = Phase.INDEX) -> File:
        """These are staged even if they have not changed, since the switch takes them all away first."""
        (number, location), sha256 = self.paths.allocate(), hashlib.sha256()
        with Path(location).open("wb") as staged:
            for piece in pieces:
                staged.write(piece)
                sha256.update(piece)
        file = File(path, sha256.hexdigest(), Path(location).stat().st_size)
        mark(location, file)
        self._note(file, _phase(path, phase), number)
        journal.refuse_to_overwrite(self._tree, self._journal, file)
        return file

    def locate(self, path: str) -> Path:
        """Where a file of the next version is now."""
        (staged,) = self._journal.execute("SELECT staged FROM next WHERE path = ?", (path,)).fetchone()
        return Path(journal.staged_path(self._root, staged) if staged else self._root / path)

    def read(self, path: str) -> bytes:
        return self.locate(path).read_bytes()

    def switch(self) -> None:
        journal.commit(self._root, self._journal)

    def close(self) -> None:
        self._journal.close()

    def _note(self, file: File, phase: Phase, staged: int | None) -> None:
        if not self._tree.in_layout(file.path):
            raise PedspecError(f"{file.path!r} cannot be a file of a dataset. Use plain names for splits and sensors.")
        try:
            self._journal.execute(
                "INSERT INTO next VALUES (?, ?, ?, ?, ?)", (file.path, phase, file.sha256, file.size, staged)
            )
        except sqlite3.IntegrityError:
            raise PedspecError(f"two frames or sensors would both be written to {file.path}") from None


def _phase(path: str, usual: Phase) -> Phase:
    """The blank test frame has to be in place before the indexes that list it."""
    return Phase.FRAME if path.startswith(BLANK_FRAME_FOLDERS) else usual


def discard_staging(root: Path) -> None:
    """A switch that has begun is kept, for the next compile to complete."""
    if not journal.is_committed(root):
        shutil.rmtree(root / journal.STAGING, ignore_errors=True)


@contextlib.contextmanager
def as_message(root: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        raise PedspecError(f"cannot write the dataset to {root}: {error}") from error
