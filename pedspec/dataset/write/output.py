"""The directory that a compile writes to."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import filelock

from pedspec import __version__
from pedspec.backend.paths import LITTER
from pedspec.dataset.lock import LOCK, Provenance, read_lock
from pedspec.dataset.manifest import read_manifest
from pedspec.dataset.tree import PARTIAL, Tree
from pedspec.dataset.write import journal
from pedspec.dataset.write.dataset_writer import DatasetWriter
from pedspec.dataset.write.staging import as_message, discard_staging
from pedspec.errors import PedspecError
from pedspec.formats import native
from pedspec.model.dataset import Lock
from pedspec.model.frame import Frame
from pedspec.model.spec import Spec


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
            if not (self.root / LOCK).is_symlink():  # Windows has no `follow_symlinks`
                os.utime(self.root / LOCK, ns=(status.st_atime_ns, status.st_mtime_ns))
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
        with contextlib.closing(DatasetWriter(self.root, spec, split_frames or {})) as writer:
            for frame in frames:
                writer.add(frame)
            return writer.finish(provenance, content_key)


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
            undo.callback(discard_staging, root)
            if journal.is_committed(root):
                journal.complete(root)
            discard_staging(root)  # of a compile that was killed; its room is free again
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
    if obstacle := Tree(root).obstacle(f"{journal.STAGING}/"):
        raise PedspecError(f"{root / obstacle} is not pedspec's, and is where a compile works. Move it.")
    names = sorted({entry.name for entry in root.iterdir()} - LITTER)
    lock, _ = read_lock(root)
    # A lock alone may be a copy, kept beside its spec.
    finished = lock and (native.FOLDER in names or names == [LOCK])
    if names and not (finished or PARTIAL in names or next(read_manifest(root), None)):
        raise PedspecError(
            f"{root} is not a pedspec dataset, and is not empty: it holds {names[0]}. Give a new or empty directory."
        )


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
