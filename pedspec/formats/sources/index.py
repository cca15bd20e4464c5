"""What a source holds, from its label files alone."""

import pkgutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pedspec.backend import registry
from pedspec.backend.faults import Faults
from pedspec.backend.reader import Reader, Record
from pedspec.errors import InputError
from pedspec.formats.classes import ClassMap
from pedspec.formats.listing import leads_outside
from pedspec.formats.sources.root import find_root
from pedspec.model.classes import CLASSES, region_kinds_for
from pedspec.model.digest import digest
from pedspec.model.groups import drive_of, is_numbered, origin_of, short
from pedspec.model.spec import RealSource, Shares
from pedspec.words import listing

_FATES = {
    **{name: f"{name}{'e' * name.endswith('s')}s" for name in (*CLASSES, "rider")},
    **{"ignore": "ignore regions", "vehicle": "ignore regions for vehicles", "drop": "left out"},
}
INDEPENDENT = "If no two of its frames are of one drive, give the source `independent: true`."


@dataclass(frozen=True, eq=False)
class Index:
    source: RealSource
    reader: Reader
    records: tuple[Record, ...]  # those that pass its filter, each in the part that the spec wants
    parts: Counter[str]  # frames before the filter; empty where it has no split
    drives_unknown: bool  # whether its frames are cut from videos, and nothing says from which

    @property
    def root(self) -> Path:
        return self.reader.root

    def size_bytes(self, path: str | None) -> int:
        """0 for a file that is missing. That is reported if it is used, along with every other fault."""
        return _size(self.root, path)

    def unknown_drive(self, record: Record) -> str | None:
        """For a frame of a drive that is not known, the part that the whole drive is taken to be in."""
        if self.source.format == "pedspec":
            frame = record.detail[0]
            return frame.split if frame.kitti_calibration and not record.drive else None
        return record.part if self.drives_unknown else None

    def classes(self) -> dict[str, dict[str, int]]:
        """Labels before the filter, by what they become and then by class."""
        classes = self.reader.classes
        return {
            role: {name: count for name, count in sorted(classes.counts.items()) if classes.roles[name] == role}
            for role in _FATES
            if role in ("pedestrian", "ignore", "drop") or role in map(classes.roles.get, classes.counts)
        }

    def notes(self) -> Iterator[str]:
        for role, counts in self.classes().items():
            if counts:
                yield f"{_FATES[role]}: {', '.join(f'{name} {count:,}' for name, count in counts.items())}"
        labelled = set(self.source.wanted).intersection(*{record.labels.classes for record in self.records})
        if lacking := [name for name in self.source.wanted if name not in labelled]:
            yield f"not labelled for {listing(lacking)}: where it trains, only the coco export keeps those"
        yield from self.reader.notes


def reader_of(name: str) -> type[Reader]:
    return pkgutil.resolve_name(registry.formats()[name].reader)


def read_index(source: RealSource, most: int | None = None) -> Index:
    """It raises `InputError`, with every label file that is bad. `most` is as in `Reader`."""
    try:
        if source.path is None:
            raise InputError(source.unset)
        kind = reader_of(source.format)
        root, only = find_root(Path(source.path), kind)
        reader = kind(root, only, ClassMap(source.classes, source.wanted), Faults(source.name, root), most)
        records = _records(reader)
        if not reader.faults:
            return _index(source, reader, records)
    except (InputError, OSError) as error:
        raise InputError(f"{source.origin}: source {source.name}: {error}") from None
    raise reader.faults.error()


def _records(reader: Reader) -> list[Record]:
    records: list[Record] = []
    with reader.faults.caught():
        records += reader.records()
    for misfit in reader.classes.misfits(reader.CLASSES):
        reader.faults.add(misfit)
    return records


def _with_classes(records: list[Record], reader: Reader, source: RealSource) -> list[Record]:
    """Each with the wanted classes alone, and the list of those that it is labelled for."""

    kinds = region_kinds_for(*source.wanted)

    def settled(record: Record) -> Record:
        labels, found = record.labels, {one.category for one in record.labels.objects}
        labelled = found.union(reader.labelled(record), source.absent)
        classes = tuple(name for name in source.wanted if name in labelled)
        if not (found.issubset(classes) and kinds.issuperset(one.kind for one in labels.ignored)):
            labels = labels.only(source.wanted)
        if labels.classes != classes:
            labels = replace(labels, classes=classes)
        return record if labels is record.labels else replace(record, labels=labels)

    return list(map(settled, records))


def _with_drives(records: list[Record], reader: Reader, independent: bool) -> list[Record]:
    """With what their names tell. An independent frame is a drive of its own."""
    drives = [drive_of(record.name, record.drive or record.name * independent) for record in records]
    # Where each part numbers its videos anew, a name tells a video only within its part.
    first: dict[tuple[str, str], Record] = {}
    renumbered = set()
    for record, drive in zip(records, drives, strict=True):
        if drive and not record.drive and is_numbered(drive):
            other = first.setdefault((drive, record.short_name), record)
            if other.part != record.part and len({_size(reader.root, each.image) for each in (other, record)}) > 1:
                renumbered.add(drive)
    drives = [f"{r.part}/{drive}" if drive in renumbered else drive for r, drive in zip(records, drives, strict=True)]
    return [r if r.drive == drive else replace(r, drive=drive) for r, drive in zip(records, drives, strict=True)]


def _size(root: Path, path: str | None) -> int:
    with suppress(OSError, ValueError):
        return (root / path).stat().st_size if path and not leads_outside(path) else 0
    return 0


def _index(source: RealSource, reader: Reader, records: list[Record]) -> Index:
    if not records:
        raise InputError(f"{reader.root} has no labelled frame. It should hold {reader.LAYOUT}.")
    records = _with_drives(_with_classes(records, reader, source), reader, source.independent)
    drives_unknown = bool(reader.VIDEO_FRAMES) and not any(record.drive for record in records)
    if not source.official:
        if drives_unknown:
            raise InputError(
                f"a new split by drive needs {reader.VIDEO_FRAMES}, or near copies would be in two splits. "
                + INDEPENDENT
            )
        parts = _new_parts(records, source.shares, source.seed)
        records = [replace(record, part=parts.get(_whole(record), "")) for record in records]
    counts = Counter(record.part for record in records)
    if (unlisted := counts.pop("", 0)) and counts:
        reader.notes.append(f"{unlisted:,} frames are in none of its splits, so they are not drawn")
    for key in source.conditions:
        if not any(key in record.conditions for record in records):
            raise InputError(f"it does not record the {key}, so `filter` cannot go by it")
    for kind, role in (("lidar", "image"), ("camera", "scan")):
        if source.sensors == (kind,):
            records = [replace(record, **{role: None}) for record in records]  # type: ignore[arg-type]
            if not any(record.image or record.scan for record in records):
                raise InputError(f"it has no {listing(source.sensors)} data, which is all that `sensors` takes")
    return Index(source, reader, tuple(record for record in records if _passes(record, source)), counts, drives_unknown)


def _passes(record: Record, source: RealSource) -> bool:
    if source.pedestrians not in (None, bool(record.labels.people)):
        return False
    return all(record.conditions.get(key) in values for key, values in source.conditions.items())


def seeded_place(seed: int, record: Record) -> int:
    """Its group's, from 0 to 2**128. Where a source has no split, held-out splits draw from the top."""
    return int(digest(seed, short(_whole(record))), 16)


def _whole(record: Record) -> str:
    """What is never divided: a group, or a split of a compiled dataset, all through which its people recur."""
    return origin_of(record.drive) or record.drive or record.name


def _new_parts(records: list[Record], shares: Shares, seed: int) -> dict[str, str]:
    """Whole drives, in a seeded order, each to the emptiest part that has room for it."""
    sizes = Counter(_whole(record) for record in records)
    wanted = {part: float(share) * len(records) for part, share in shares.items() if share}
    room, parts = dict(wanted), {}
    for group in sorted(sizes, key=lambda group: (digest(seed, "part", short(group)), group)) if wanted else ():
        fitting = [part for part in room if room[part] >= sizes[group]]
        part = max(fitting, key=lambda part: room[part] / wanted[part]) if fitting else max(room, key=room.__getitem__)
        room[part] -= sizes[group]
        parts[group] = part
    return parts
