"""The directory that a compile writes to."""

import contextlib
import itertools
import os
import shutil
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import filelock
import msgspec

from pedspec import __version__
from pedspec.dataset import journal
from pedspec.dataset.lock import LOCK, Lock, Provenance, read_lock
from pedspec.dataset.manifest import MANIFEST, Entry, File, read_manifest
from pedspec.dataset.packing import Order, Packer, Parcel
from pedspec.dataset.quotas import quota_groups
from pedspec.dataset.stage import Stage
from pedspec.dataset.tree import PARTIAL, REPORT, Tree
from pedspec.errors import PedspecError
from pedspec.formats import native
from pedspec.formats.frame import Frame
from pedspec.formats.writer import LARGE_SPLIT, IndexFile, Spool
from pedspec.spec.model import Spec

# An operating system puts these in a folder that its user takes to be empty.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


class Output:
    """A directory that this process alone may write a dataset to."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def is_current(self, content_key: str) -> bool:
        """Whether this very dataset is here, whole. Only files that have been touched since are read."""
        with as_message(self.root):
            lock, unedited = read_lock(self.root)
            if not (lock and unedited and (lock.content_key, lock.pedspec_version) == (content_key, __version__)):
                return False
            tree = Tree(self.root)
            files = itertools.chain(lock.files, (file for entry in read_manifest(self.root) for file in entry.files))
            if not all(tree.intact(file) for file in files):
                return False
        # Every file is now known to be whole, including any whose dates a copy or a backup had changed.
        with contextlib.suppress(OSError):
            status = (self.root / LOCK).lstat()
            os.utime(self.root / LOCK, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)
        return True

    def write(
        self,
        spec: Spec,
        provenance: Provenance,
        frames: Iterable[Frame],
        content_key: str,
        split_frames: Mapping[str, int] | None = None,
    ) -> Lock:
        """Write each frame as it comes, then replace the present version. An error before that changes nothing."""
        with contextlib.closing(Draft(self.root, spec, split_frames or {})) as draft:
            for frame in frames:
                draft.add(frame)
            return draft.finish(provenance, content_key)


class Draft:
    """The next version of an `Output`'s dataset. It takes frames in their order, wherever they were packed."""

    def __init__(self, root: Path, spec: Spec, split_frames: Mapping[str, int]) -> None:
        """`split_frames` is how many frames each split is going to have, if any may be large."""
        from pedspec.report.survey import Survey  # a compile with nothing to do need not load it

        self._root, self._spec, self._groups = root, spec, quota_groups(spec)
        large = {split for split, count in split_frames.items() if count > LARGE_SPLIT}
        self.order = Order(root.absolute(), spec.name, tuple(spec.exports), large)
        self._writers, self._survey = self.order.writers(), Survey(self._groups)
        with as_message(root):
            _discard_stage(root)
            self._stage = Stage(root)
            self._manifest = Spool(root / journal.STAGE)
            self._packer = Packer(self.order, self._stage.shelves)
            self.token = self.order.root / journal.STAGE / uuid.uuid4().hex
            self.token.touch()

    def present(self, frame_id: str) -> list[File]:
        with as_message(self._root):
            return self._stage.present(frame_id)

    def add(self, frame: Frame, parcel: Parcel | None = None) -> None:
        """With a parcel, none of the frame's blobs is read."""
        with as_message(self._root):
            parcel = parcel or self._packer.pack(frame, self._stage.present(frame.id))
            self._stage.add_frame(parcel)
            for writer, excerpt in zip(self._writers, parcel.excerpts, strict=True):
                writer.index(frame, excerpt)
            conditions = dict(sorted(frame.conditions.items()))
            links = (frame.name, frame.drive, frame.variant, frame.clip)
            entry = Entry(frame.id, frame.split, frame.source, frame.scenario, conditions, parcel.files, *links)
            self._manifest.append(msgspec.json.encode(entry) + b"\n")
        self._survey.add(frame)

    def finish(self, provenance: Provenance, content_key: str) -> Lock:
        """Write the indexes, the report and the lock, and switch to this version."""
        from pedspec.report.page import render_report  # it loads OpenCV

        spec, stage, survey = self._spec, self._stage, self._survey
        with as_message(self._root):
            report = render_report(spec, provenance, survey, stage.read)
            indexes: list[IndexFile] = [(MANIFEST, self._manifest), (REPORT, [report.encode()])]
            exported = (index for writer in self._writers for index in writer.finish())
            lock = Lock(
                pedspec_version=__version__,
                content_key=content_key,
                spec=dict(spec.resolved),
                backends=list(provenance.backends),
                code=dict(provenance.code),
                inputs=list(provenance.inputs),
                frames={name: split.frames + split.copies for name, split in survey.splits.items()},
                quotas=self._groups,
                files=[stage.add_index(path, pieces) for path, pieces in itertools.chain(indexes, exported)],
            )
            stage.add_index(LOCK, [lock.encode()], journal.Turn.LOCK)
            stage.switch()
        return lock

    def close(self) -> None:
        self._stage.close()


@contextlib.contextmanager
def open_output(path: str | os.PathLike[str]) -> Iterator[Output]:
    """Claim a directory that is new, empty or a pedspec dataset. If nothing is written, nothing is left behind."""
    root = Path(path)
    with contextlib.ExitStack() as undo:
        with as_message(root):
            _refuse_foreign(root)
            for folder in (*reversed(root.parents), root):
                if not folder.exists():
                    folder.mkdir(exist_ok=True)
                    undo.callback(_remove_if_empty, folder)
            (root / PARTIAL).mkdir(exist_ok=True)
            undo.callback(_remove_if_empty, root / PARTIAL)
            undo.enter_context(_claim(root))
            undo.callback(_discard_stage, root)
            if journal.is_committed(root):
                journal.complete(root)
            _discard_stage(root)  # of a compile that was killed; its room is free again
        yield Output(root)


@contextlib.contextmanager
def _claim(root: Path) -> Iterator[None]:
    """Keep other compiles out. The system frees the claim of a process that dies."""
    path = root / PARTIAL / "claim"
    lock = filelock.FileLock(path, blocking=False)
    try:
        with contextlib.suppress(filelock.Timeout):
            lock.acquire()
        # A compile that was just ending may have removed the file that this one had opened.
        if not (lock.is_locked and path.exists()):
            raise PedspecError(
                f"another compile is writing to {root}. Wait for it to end, or choose another directory."
            )
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                path.unlink()
    finally:
        lock.release()


def _refuse_foreign(root: Path) -> None:
    if not root.exists():
        return
    if not root.is_dir():
        raise PedspecError(f"{root} is a file. Give a new or empty directory, or a pedspec dataset.")
    if obstacle := Tree(root).obstacle(f"{journal.STAGE}/"):
        raise PedspecError(f"{root / obstacle} is not pedspec's, and is where a compile works. Move it.")
    names = sorted({entry.name for entry in root.iterdir()} - LITTER)
    lock, _ = read_lock(root)
    # A lock alone may be a copy, kept beside its spec.
    finished = lock and (native.FOLDER in names or names == [LOCK])
    if names and not (finished or PARTIAL in names or next(read_manifest(root), None)):
        raise PedspecError(
            f"{root} is not a pedspec dataset, and is not empty: it holds {names[0]}. Give a new or empty directory."
        )


def _discard_stage(root: Path) -> None:
    """A switch that has begun is kept, for the next compile to complete."""
    if not journal.is_committed(root):
        shutil.rmtree(root / journal.STAGE, ignore_errors=True)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


@contextlib.contextmanager
def as_message(root: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        raise PedspecError(f"cannot write the dataset to {root}: {error}") from error
