"""Drawing a sample from a compiled dataset or a real source."""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pedspec.dataset.manifest import Entry, read_manifest
from pedspec.dataset.read import open_dataset, read_frame
from pedspec.dataset.tree import Tree
from pedspec.digest import digest
from pedspec.domain.sample import Sample, Shot
from pedspec.errors import InputError
from pedspec.formats.faults import BadFile
from pedspec.formats.frame import Blob, Frame
from pedspec.formats.listing import leads_outside
from pedspec.formats.reader import Record
from pedspec.planner.mix import draw_real
from pedspec.sources.index import Index, read_index
from pedspec.spec.model import SYNTHETIC, RealSource, Spec
from pedspec.spec.roles import split_role
from pedspec.words import listing

MOST_FRAMES = 8000
_MOST_COMPILED = 3000  # whose labels carry masks, and are many times larger
_FEWEST_DRIVES = 8  # with fewer, two halves would have too few to make folds of


@dataclass(frozen=True)
class Wanted:
    split: str | None
    training: bool
    seed: int

    def parts(self, name: str, there: Collection[str]) -> set[str]:
        """Of those that a side has, the splits to draw from. The empty name is that of frames in no split."""
        named = sorted(filter(None, there))
        if self.split is not None:
            if self.split not in named:
                has = f"It has {listing(named, 'and')}." if named else "It has no splits."
                raise InputError(f"{name} has no split {self.split!r}. {has}")
            return {self.split}
        if not (self.training and named):
            return set(there)
        if kept := {part for part in named if not _held_out(part)}:
            return kept
        raise InputError(
            f"{name} has no training frames, only {listing(named, 'and')}, and a layer that is fitted to held-out "
            f"frames flatters every score on them. If you never score on them, add `--split {named[0]}`."
        )


def _held_out(part: str) -> bool:
    return split_role(part) in ("val", "test")


def draw_compiled(name: str, root: Path, wanted: Wanted) -> Sample:
    """The manifest is streamed, so that memory does not grow with the dataset."""
    lock, tree = open_dataset(root).lock, Tree(root)
    parts = wanted.parts(name, lock.frames)
    sources: Counter[str] = Counter()
    frames = sum(lock.frames[part] for part in parts)
    every = frames // (10 * _MOST_COMPILED) | 1  # odd, or it might meet only the copies of frames

    def offered() -> Iterable[Entry]:
        for entry in read_manifest(root, every):
            if entry.split in parts and not entry.variant:
                sources[entry.source] += 1
                yield entry

    entries = heapq.nsmallest(_MOST_COMPILED, offered(), key=lambda entry: digest(wanted.seed, entry.id))
    if not entries:
        raise InputError(f"{name} has no frame to draw")
    shots = [_compiled_shot(read_frame(tree, entry)) for entry in entries]
    notes = [f"it mixes {listing(sorted(sources), 'and')} frames, which are taken together"] * (len(sources) > 1)
    synthetic = 2 * sources[SYNTHETIC] > sources.total()
    box = lock.spec["labels"]["box"]
    return Sample(name, "pedspec", synthetic, box, _grouped(shots), notes, wanted.seed)


def _compiled_shot(frame: Frame) -> Shot:
    group = f"clip-{frame.clip.id}" if frame.clip else frame.drive
    sensors = bool(frame.images), bool(frame.scans)
    return Shot(frame.id, group, frame.rig, frame.calibrated, frame.labels, frame.conditions, *sensors, lambda _: frame)


def draw_source(source: RealSource, wanted: Wanted, spec: Spec | None = None) -> Sample:
    """`spec` is the one that names the source, whose held-out splits may draw from it."""
    index = read_index(source, _MOST_COMPILED if source.format == "pedspec" else MOST_FRAMES)
    held_out = _held_out_splits(source, spec) if wanted.training and wanted.split is None else None
    if held_out and index.parts and all(_held_out(each.part or each.name) for each in held_out.splits):
        held_out = None  # they draw from parts that are left out whole
    if index.reader.passed_over and (source.shares or held_out):
        index = read_index(source)  # which frames a new split or a mix holds out depends on all the others
    parts = wanted.parts(source.name, set(index.parts) | ({""} if not (wanted.training and index.parts) else set()))
    records = [record for record in index.records if record.part in parts]
    if wanted.training and wanted.split is None:
        records = _not_held_out(records, index, held_out)
    if not records:
        raise InputError(f"{source.name} has no {'training ' * wanted.training}frame to draw")
    drawn = heapq.nsmallest(MOST_FRAMES, records, key=lambda record: digest(wanted.seed, record.short_name))
    shots = []
    for record in drawn:
        with index.reader.faults.caught():
            shots.append(_source_shot(index, record))
    if index.reader.faults:
        raise index.reader.faults.error()
    vars(index.reader).pop("images", None)  # the list of all its files, which the shots would keep alive
    absent = sum(
        (bool(record.image) and not shot.has_image) or (bool(record.scan) and not shot.has_scan)
        for record, shot in zip(drawn, shots, strict=True)
    )
    notes = [f"{absent:,} of {len(shots):,} frames lack an image or a scan; the rest of each is used"] * bool(absent)
    if (drives := len({shot.group or shot.name for shot in shots})) < min(_FEWEST_DRIVES, len(shots)):
        notes.append(f"its frames come from few drives ({drives}), so its figures are less sure than they look")
    if wanted.training and not (index.parts or spec):
        notes.append("it has no split, so all its frames are read; as SPEC.yaml:NAME, those held out there are not")
    return Sample(source.name, source.format, False, source.box, _grouped(shots), notes, wanted.seed)


def _held_out_splits(source: RealSource, spec: Spec | None) -> Spec | None:
    """The spec with only those of its splits that hold out frames of this source; None if there are none."""
    drawing = (split for split in (spec.splits if spec else ()) if split.real.get(source.name, 0) != 0)
    splits = tuple(split for split in drawing if _held_out(split.name) or _held_out(split.part or ""))
    return replace(spec, splits=splits, sources=(source,)) if spec and splits else None


def _not_held_out(records: Sequence[Record], index: Index, spec: Spec | None) -> list[Record]:
    """As in a mix, a drive on both sides of a split belongs to the held-out side."""
    held = [record for record in index.records if _held_out(record.part)]
    if spec:
        held += [record for draw in draw_real(spec, read=lambda _: index) for record in draw.records]
    groups = {record.drive or record.name for record in held}
    return [record for record in records if (record.drive or record.name) not in groups]


def _grouped(shots: Sequence[Shot]) -> list[Shot]:
    by_drive = len({shot.group or shot.name for shot in shots}) >= _FEWEST_DRIVES
    return [shot if by_drive and shot.group else replace(shot, group=shot.name) for shot in shots]


def _source_shot(index: Index, record: Record) -> Shot:
    image, scan = (
        bool(path and not leads_outside(path) and (index.root / path).is_file()) for path in (record.image, record.scan)
    )
    rig, calibrated, labels = index.reader.outline(record if image else replace(record, image=None))
    opener = partial(_open, index, record)
    return Shot(record.name, record.drive, rig, calibrated, labels, record.conditions, image, scan, opener)


def _open(index: Index, record: Record, sensor: str) -> Frame:
    record = replace(record, scan=None) if sensor == "camera" else replace(record, image=None)
    frame = None
    with index.reader.faults.caught():
        frame = index.reader.frame(record, _Unhashed(index.root))
    if index.reader.faults or frame is None:
        raise index.reader.faults.error()
    return frame


@dataclass(frozen=True)
class _Unhashed:
    """A source's files, checked as in a compile. No lock is written, so nothing is hashed or cached."""

    root: Path

    def open(self, path: str, inspect: Callable[[bytes], Any] | None = None) -> tuple[Blob, Any]:
        try:
            data = (self.root / path).read_bytes() if inspect else b""
            read = (lambda: data) if inspect else (self.root / path).read_bytes
            return Blob(path, Path(path).suffix, read), inspect and inspect(data)
        except OSError as error:
            raise BadFile.unreadable(path, error) from None
        except ValueError as error:
            raise BadFile(path, str(error)) from None
