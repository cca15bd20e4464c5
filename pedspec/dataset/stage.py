"""Gathering a dataset's next version beside the present one, which stays whole until the switch."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterable
from pathlib import Path

import msgspec

from pedspec.dataset import journal
from pedspec.dataset.journal import Turn
from pedspec.dataset.lock import LOCK, read_lock
from pedspec.dataset.manifest import MANIFEST, File, read_manifest
from pedspec.dataset.tree import Tree, in_layout, mark
from pedspec.errors import PedspecError
from pedspec.formats.frame import Blob
from pedspec.formats.writer import FrameFile


class Stage:
    """Takes every file of the next version, and writes those that the present version does not hold."""

    def __init__(self, root: Path) -> None:
        self._tree = Tree(root)
        self._root = root
        self._journal = journal.create(root)
        self._staged = 0
        self._note_present_version()

    def _note_present_version(self) -> None:
        lock, unedited = read_lock(self._root)
        indexes = [file for file in lock.files if unedited or self._tree.matches(file)] if lock else []
        # An edited manifest still says which files are pedspec's, but not what they were copied from.
        trusted = any(file.path == MANIFEST and self._tree.intact(file) for file in indexes)

        def note(files: Iterable[File], turn: Turn) -> None:
            rows = ((file.path, turn, file.sha256, file.size, file.key if trusted else None) for file in files)
            self._journal.executemany("INSERT OR REPLACE INTO present VALUES (?, ?, ?, ?, ?)", rows)

        note((file for entry in read_manifest(self._root) for file in entry.own_files()), Turn.FRAME)
        note([*indexes, File(MANIFEST, "", 0)], Turn.INDEX)
        note([File(LOCK, "", 0)], Turn.LOCK)

    def add_frame(self, contents: Iterable[FrameFile]) -> list[File]:
        files = []
        copies: dict[str, tuple[File, Path | None]] = {}  # by key: the first file, and where it is staged if it is
        for path, content in contents:
            if isinstance(content, bytes):
                file, _ = self._add_bytes(path, content, None)
            elif content.key in copies:
                file = self._add_link(path, *copies[content.key])
            else:
                file, _ = copies[content.key] = self._add_blob(path, content)
            files.append(file)
        return files

    def add_index(self, path: str, pieces: Iterable[bytes], turn: Turn = Turn.INDEX) -> File:
        """These are staged even if they have not changed, since the switch takes them all away first."""
        location, sha256 = self._next_location(), hashlib.sha256()
        with location.open("wb") as staged:
            for piece in pieces:
                staged.write(piece)
                sha256.update(piece)
        file = File(path, sha256.hexdigest(), location.stat().st_size)
        mark(location, file)
        self._note(file, turn, self._staged)
        return file

    def read(self, path: str) -> bytes:
        """A file of the next version, wherever it is now."""
        (staged,) = self._journal.execute("SELECT staged FROM next WHERE path = ?", (path,)).fetchone()
        return (journal.staged_path(self._root, staged) if staged else self._root / path).read_bytes()

    def switch(self) -> None:
        journal.commit(self._root, self._journal)

    def close(self) -> None:
        self._journal.close()

    def _add_blob(self, path: str, blob: Blob) -> tuple[File, Path | None]:
        query = "SELECT sha256, size FROM present WHERE path = ? AND key = ?"
        if row := self._journal.execute(query, (path, blob.key)).fetchone():
            file = File(path, row[0], row[1], blob.key)
            if self._keep(file):
                return file, None
        return self._add_bytes(path, blob.read(), blob.key)

    def _add_bytes(self, path: str, data: bytes, key: str | None) -> tuple[File, Path | None]:
        file = File(path, hashlib.sha256(data).hexdigest(), len(data), key)
        if self._keep(file):
            return file, None
        location = self._next_location()
        location.write_bytes(data)
        mark(location, file)
        self._note(file, Turn.FRAME, self._staged)
        return file, location

    def _add_link(self, path: str, original: File, staged: Path | None) -> File:
        file = msgspec.structs.replace(original, path=path)
        if staged is None and self._keep(file):
            return file
        source, location = staged or self._root / original.path, self._next_location()
        try:
            os.link(source, location)
        except OSError:  # FAT, exFAT and many network drives have no hard links
            shutil.copyfile(source, location)
            mark(location, file)
        self._note(file, Turn.FRAME, self._staged)
        return file

    def _keep(self, file: File) -> bool:
        """Leave the file where it is, if it is there already."""
        query = "SELECT 1 FROM present WHERE path = ? AND sha256 = ?"
        listed = self._journal.execute(query, (file.path, file.sha256)).fetchone()
        if kept := self._tree.intact(file) if listed else self._tree.matches(file):
            self._note(file, Turn.FRAME, None)
        return kept

    def _note(self, file: File, turn: Turn, staged: int | None) -> None:
        if not in_layout(file.path):
            raise PedspecError(f"{file.path!r} cannot be a file of a dataset. Use plain names for splits and sensors.")
        try:
            self._journal.execute(
                "INSERT INTO next VALUES (?, ?, ?, ?, ?)", (file.path, turn, file.sha256, file.size, staged)
            )
        except sqlite3.IntegrityError:
            raise PedspecError(f"two frames or sensors would both be written to {file.path}") from None
        if staged:
            journal.refuse_to_overwrite(self._tree, self._journal, file)

    def _next_location(self) -> Path:
        self._staged += 1
        location = journal.staged_path(self._root, self._staged)
        if self._staged == 1 or self._staged % journal.STAGED_A_FOLDER == 0:
            location.parent.mkdir()
        return location
