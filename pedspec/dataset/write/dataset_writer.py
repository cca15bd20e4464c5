"""From frames in their order to a dataset's next version: its manifest, indexes, report and lock."""

import itertools
import uuid
from collections.abc import Mapping
from pathlib import Path

import msgspec

from pedspec import __version__
from pedspec.backend.writer import LARGE_SPLIT, IndexFile, Spool
from pedspec.dataset.lock import LOCK, Provenance
from pedspec.dataset.manifest import MANIFEST
from pedspec.dataset.quotas import quota_groups
from pedspec.dataset.tree import REPORT
from pedspec.dataset.write import journal
from pedspec.dataset.write.frame_writer import ExportSettings, FrameWriter, WrittenFrame
from pedspec.dataset.write.staging import StagingArea, as_message, discard_staging
from pedspec.model.dataset import Entry, File, Lock
from pedspec.model.frame import Frame
from pedspec.model.spec import Spec


class DatasetWriter:
    """The next version of an `Output`'s dataset. It takes frames in their order, wherever their files were written."""

    def __init__(self, root: Path, spec: Spec, split_frames: Mapping[str, int]) -> None:
        """`split_frames` is how many frames each split is going to have, if any may be large."""
        from pedspec.dataset.report.survey import Survey  # a compile with nothing to do need not load it

        self._root, self._spec, self._groups = root, spec, quota_groups(spec)
        large = {split for split, count in split_frames.items() if count > LARGE_SPLIT}
        self.settings = ExportSettings(root.absolute(), spec.name, tuple(spec.exports), large)
        self._survey = Survey(self._groups)
        self.frame_bytes = 0  # of the frames so far, with a file that several exports hold counted once
        with as_message(root):
            discard_staging(root)
            self._staging = StagingArea(root)
            self._writers = self.settings.writers()
            self._manifest = Spool(root / journal.STAGING)
            self._frame_writer = FrameWriter(self.settings, self._staging.paths)
            self.token = self.settings.root / journal.STAGING / uuid.uuid4().hex
            self.token.touch()

    def present(self, frame_id: str) -> list[File]:
        with as_message(self._root):
            return self._staging.present(frame_id)

    def add(self, frame: Frame, written: WrittenFrame | None = None) -> None:
        """If a worker has `written` its files, none of the frame's blobs is read."""
        with as_message(self._root):
            written = written or self._frame_writer.write(frame, self._staging.present(frame.id))
            self._staging.add_frame(written)
            for writer, excerpt in zip(self._writers, written.excerpts, strict=True):
                writer.index(frame, excerpt)
            conditions = dict(sorted(frame.conditions.items()))
            links = (frame.name, frame.drive, frame.variant, frame.clip)
            entry = Entry(frame.id, frame.split, frame.source, frame.scenario, conditions, written.files, *links)
            self._manifest.append(msgspec.json.encode(entry) + b"\n")
        self._survey.add(frame)
        self.frame_bytes += sum({file.sha256: file.size for file in written.files}.values())

    def finish(self, provenance: Provenance, content_key: str) -> Lock:
        """Write the indexes, the report and the lock, and switch to this version."""
        from pedspec.dataset.report.page import render_report  # it loads OpenCV

        spec, staging, survey = self._spec, self._staging, self._survey
        with as_message(self._root):
            report = render_report(spec, provenance, survey, staging.locate)
            indexes: list[IndexFile] = [(MANIFEST, self._manifest), (REPORT, [report.encode()])]
            exported = (index for writer in self._writers for index in writer.finish(staging.read))
            lock = Lock(
                pedspec_version=__version__,
                content_key=content_key,
                spec=dict(spec.resolved),
                backends=list(provenance.backends),
                code=dict(provenance.code),
                libraries=dict(provenance.libraries),
                inputs=list(provenance.inputs),
                frames={name: split.frames + split.copies for name, split in survey.splits.items()},
                quotas=self._groups,
                files=[staging.add_index(path, pieces) for path, pieces in itertools.chain(indexes, exported)],
            )
            staging.add_index(LOCK, [lock.encode()], journal.Phase.LOCK)
            staging.switch()
        return lock

    def close(self) -> None:
        self._staging.close()
