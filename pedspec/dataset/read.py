"""Reading a compiled dataset back, as the frames that were written to it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pedspec.dataset.lock import LOCK, Lock, read_lock
from pedspec.dataset.manifest import MANIFEST, Entry, read_manifest
from pedspec.dataset.tree import PARTIAL, Tree
from pedspec.errors import InputError, PedspecError
from pedspec.formats import native
from pedspec.formats.frame import Blob, Frame
from pedspec.paths import user_path


@dataclass(frozen=True)
class Dataset:
    root: Path
    lock: Lock

    def frames(self, split: str | None = None) -> Iterator[Frame]:
        """In the order of the manifest. Images and scans are read only when their blobs are."""
        if split is not None and split not in self.lock.frames:
            raise InputError(f"{self.root} has no split {split!r}. It has {', '.join(self.lock.frames)}.")
        tree = Tree(self.root)
        return (read_frame(tree, entry) for entry in read_manifest(self.root) if split in (None, entry.split))


def open_dataset(path: str | os.PathLike[str]) -> Dataset:
    """A finished dataset. Its frames' files are not checked: `verify` does that."""
    root = user_path(path)
    lock, _ = finished_lock(root)
    tree = Tree(root)
    if not any(file.path == MANIFEST and (tree.untouched(file) or tree.matches(file)) for file in lock.files):
        raise _damaged(root, MANIFEST)
    return Dataset(root, lock)


def finished_lock(root: Path) -> tuple[Lock, bool]:
    """As `read_lock`, but a directory without a lock is an error that says what it is instead."""
    if not root.is_dir():
        raise PedspecError(f"{root} is not a directory. Give the directory that `pedspec compile -o` wrote.")
    lock, unedited = read_lock(root)
    if lock:
        return lock, unedited
    if (root / LOCK).exists():
        raise _damaged(root, LOCK)
    if (root / PARTIAL).exists() or next(read_manifest(root), None):
        raise InputError(f"{root} is unfinished: it has no {LOCK}. Compile to it again to finish it.")
    raise PedspecError(f"{root} is not a pedspec dataset: it has no {LOCK}.")


def read_frame(tree: Tree, entry: Entry) -> Frame:
    hashes = {file.path: file.sha256 for file in entry.files}

    def read(path: str) -> bytes:
        if not tree.regular(path):
            raise _damaged(tree.root, path)
        return (tree.root / path).read_bytes()

    def blob_at(path: str) -> Blob:
        return Blob(hashes[path], Path(path).suffix, lambda: read(path))

    record = native.record_path(entry.split, entry.id)
    try:
        return native.read_frame(read(record), blob_at)
    except (msgspec.DecodeError, UnicodeDecodeError, KeyError):
        raise _damaged(tree.root, record) from None


def _damaged(root: Path, path: str) -> InputError:
    return InputError(f"{root / path} is missing or damaged. Compile to {root} again to restore it.")
