"""Reading a compiled dataset back, as the frames that were written to it."""

import operator
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from pedspec.backend.paths import user_path
from pedspec.dataset.lock import LOCK, read_lock
from pedspec.dataset.manifest import MANIFEST, entry_at, entry_offsets, read_manifest
from pedspec.dataset.tree import PARTIAL, Tree
from pedspec.errors import InputError, PedspecError
from pedspec.formats import native
from pedspec.model.dataset import Dataset, Entry, Lock
from pedspec.model.frame import Blob, Frame
from pedspec.model.spec import DENSE_EXPORTS

if TYPE_CHECKING:  # `verify` loads no numpy
    from pedspec.model.arrays import Array


class _Directory(Dataset):
    def frames(self, split: str | None = None) -> Iterator[Frame]:
        split = _checked(self.root, self.lock, split or self.split)
        tree = Tree(self.root)
        return (read_frame(tree, entry) for entry in read_manifest(self.root) if split in (None, entry.split))

    def __getitem__(self, index: int) -> "Frame[Array]":
        from pedspec.formats.decoding import decoded  # it loads OpenCV, which `diff` does without

        return decoded(read_frame(Tree(self.root), entry_at(self.root, self._offsets[operator.index(index)]), True))

    @cached_property
    def _offsets(self) -> Sequence[int]:
        return entry_offsets(self.root, self.split)


def _checked(root: Path, lock: Lock, split: str | None) -> str | None:
    if split is not None and split not in lock.frames:
        raise InputError(f"{root} has no split {split!r}. It has {', '.join(lock.frames)}.")
    return split


def open_dataset(path: str | os.PathLike[str], split: str | None = None) -> Dataset:
    """A finished dataset, or one split of it. Its frames' files are not checked: `verify` does that."""
    root = user_path(path)
    lock, _ = finished_lock(root)
    tree = Tree(root)
    if not any(file.path == MANIFEST and (tree.untouched(file) or tree.matches(file)) for file in lock.files):
        raise _damaged(root, MANIFEST)
    return _Directory(root, lock, _checked(root, lock, split))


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


def read_frame(tree: Tree, entry: Entry, dense: bool = False) -> Frame:
    """`dense` adds the depth and semantic images that were exported."""
    hashes = {file.path: file.sha256 for file in entry.files}

    def read(path: str) -> bytes:
        if not tree.regular(path):
            raise _damaged(tree.root, path)
        return (tree.root / path).read_bytes()

    def blob_at(path: str) -> Blob:
        return Blob(hashes[path], Path(path).suffix, lambda: read(path))

    record = native.record_path(entry.split, entry.id)
    try:
        frame = native.read_frame(read(record), blob_at)
    except (msgspec.DecodeError, UnicodeDecodeError, KeyError):
        raise _damaged(tree.root, record) from None
    maps: dict[str, dict[str, Blob]] = {}
    for export, camera in product(DENSE_EXPORTS if dense else (), frame.images):
        if (path := native.dense_path(frame, camera, export)) in hashes:
            maps.setdefault(camera, {})[export] = blob_at(path)
    return replace(frame, dense=maps) if maps else frame


def _damaged(root: Path, path: str) -> InputError:
    return InputError(f"{root / path} is missing or damaged. Compile to {root} again to restore it.")
