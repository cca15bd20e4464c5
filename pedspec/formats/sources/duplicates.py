"""Which records are one frame: listed twice, in a copy of a dataset, or in a conversion of it."""

import hashlib
from collections.abc import Hashable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pedspec.backend.reader import Record
from pedspec.formats.sources.index import Index

_Listed = tuple[Index, Record]
_THUMBNAIL_PX = (16, 16)
_RECOMPRESSED = 2.0  # levels of 255: the most that another encoding moves a thumbnail's values on average
_MOST_COMPARED = 16  # of the frames with one name and the same boxes, which keeps the work linear
_PROBES = 50


class Duplicates:
    """Names, sizes and boxes only suggest a duplicate. Files are opened where those agree, and they decide."""

    def __init__(self) -> None:
        self._frames: dict[int, int] = {}  # by the record's id
        self._marked: dict[Hashable, int] = {}
        self._sized: dict[Hashable, _Listed] = {}
        self._hashed: set[Hashable] = set()
        self._boxed: dict[Hashable, list[_Listed]] = {}
        self._thumbnail = lru_cache(4096)(_thumbnail)

    def frame(self, index: Index, record: Record) -> int:
        """Equal for records of one frame."""
        if id(record) not in self._frames:
            marks: list[Hashable] = [
                (index.root, record.image or record.scan or record.label_file),
                (index.root, index.source.format, record.label_file, record.name),
            ]
            frame = self._known(marks) or self._same_bytes(index, record, marks) or self._converted(index, record)
            self._frames[id(record)] = frame or id(record)
            self._marked.update((mark, self._frames[id(record)]) for mark in marks if mark not in self._marked)
        return self._frames[id(record)]

    def overlap(self, one: Index, other: Index) -> bool:
        """Whether two sources have frames in common, going by a few of those that have the same name in both."""
        named = {record.short_name: record for record in one.records}
        pairs = [(named[record.short_name], record) for record in other.records if record.short_name in named]
        return any(self.frame(one, a) == self.frame(other, b) for a, b in pairs[:: len(pairs) // _PROBES + 1])

    def _known(self, marks: list[Hashable]) -> int | None:
        return next(filter(None, map(self._marked.get, marks)), None)

    def _same_bytes(self, index: Index, record: Record, marks: list[Hashable]) -> int | None:
        """The first file of a name and size is hashed only once a second comes."""
        if not (size := index.size_bytes(record.image or record.scan)):
            return None
        first_index, first = self._sized.setdefault(likeness := (record.short_name, size), (index, record))
        if first is record:
            return None
        if likeness not in self._hashed:
            self._hashed.add(likeness)
            self._marked[likeness, _sha256(first_index, first.image or first.scan)] = self._frames[id(first)]
        marks.append((likeness, _sha256(index, record.image or record.scan)))
        return self._known(marks)

    def _converted(self, index: Index, record: Record) -> int | None:
        if not (boxes := [seen.box for person in record.labels.people for seen in person.sightings.values()]):
            return None
        others = self._boxed.setdefault((record.short_name, *boxes), [])
        if same := next((other for other in others if not self._differ(other, (index, record))), None):
            return self._frames[id(same[1])]
        if len(others) < _MOST_COMPARED:
            others.append((index, record))
        return None

    def _differ(self, *pair: _Listed) -> bool:
        """Whether their files show two frames. Without files of one kind on both sides, nothing does."""
        one, other = (
            index.size_bytes(record.image) and self._thumbnail(index.root / f"{record.image}") for index, record in pair
        )
        if one and other:
            return sum(abs(a - b) for a, b in zip(one, other, strict=True)) > _RECOMPRESSED * len(one)
        scans = [_sha256(index, record.scan) for index, record in pair]
        return all(scans) and scans[0] != scans[1]


def _sha256(index: Index, path: str | None) -> bytes | None:
    if index.size_bytes(path):
        with suppress(OSError), (index.root / f"{path}").open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    return None


def _thumbnail(path: Path) -> bytes | None:
    with suppress(OSError, ValueError, SyntaxError, ModuleNotFoundError):  # the light install has no Pillow
        from PIL import Image

        with suppress(Image.DecompressionBombError), Image.open(path) as picture:
            return picture.convert("RGB").resize(_THUMBNAIL_PX, Image.Resampling.BOX).tobytes()
    return None
