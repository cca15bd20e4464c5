"""Which real frames each split gets.

Every split ranks a source's frames in an order that no count changes, and takes the first that are free. Held-out
splits choose first, so nothing that is trained on can move them.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pedspec.digest import digest
from pedspec.errors import InputError
from pedspec.formats.groups import short
from pedspec.formats.listing import leads_outside
from pedspec.formats.reader import Record
from pedspec.planner import numbering
from pedspec.sources.index import Index, read_index
from pedspec.spec.model import RealSource, Spec, Split
from pedspec.spec.roles import split_role
from pedspec.words import listing, printable

_SIZED = 100
_NUSCENES_SCAN = 5 / 4  # floats a point
_PNG_BYTES_A_PIXEL = 1.1  # of a dashcam's JPEG


@dataclass(frozen=True, eq=False)
class Draw:
    """One source's frames in one split. A larger count only appends."""

    split: str
    index: Index
    part: str  # of the source; empty where it has no split
    offered: int  # frames of that part which pass the filter
    records: tuple[Record, ...] = field(repr=False)
    numbers: tuple[int, ...] = field(repr=False)

    @property
    def source(self) -> str:
        return self.index.source.name

    @property
    def pedestrians(self) -> int:
        return sum(len(record.labels.people) for record in self.records)

    def first(self, count: int) -> "Draw":
        return replace(self, records=self.records[:count], numbers=self.numbers[:count])

    def size_bytes(self, exports: Sequence[str]) -> int:
        """Of its images and scans, and of the copies that exports convert them to, going by the first few."""
        sample = self.records[:_SIZED]
        total = sum(_size(self.index, record.image) for record in sample)
        scans = sum(_size(self.index, record.scan) for record in sample)
        total += round(scans * (1 + _NUSCENES_SCAN * ("nuscenes" in exports)))
        if "kitti" in exports:
            total += round(sum(_jpeg_pixels(self.index, record.image) for record in sample) * _PNG_BYTES_A_PIXEL)
        return total * len(self.records) // len(sample)


@dataclass(frozen=True, eq=False)
class _Claim:
    split: Split
    index: Index
    part: str

    @property
    def count(self) -> int | None:
        return self.split.real[self.index.source.name]

    @property
    def role(self) -> str:
        return split_role(self.split.name) or split_role(self.part)

    @property
    def held_out(self) -> bool:
        return self.role in ("val", "test")

    @property
    def pool(self) -> Hashable:
        """Equal for two sources that name the same frames."""
        source = self.index.source
        return self.index.root, self.part, source.official, tuple(source.shares.items())

    def offered(self) -> list[Record]:
        return [record for record in self.index.records if record.part == self.part]


def draw_real(
    spec: Spec, taken: Sequence[Draw] = (), read: Callable[[RealSource], Index] = read_index
) -> tuple[Draw, ...]:
    """By split, then by source. It reads the indexes of the sources that are drawn from, and no others.

    `taken` are other datasets' draws, whose frames and drives are passed over.
    """
    problems, indexes, claims = [], {}, []
    for source in spec.sources:
        try:
            if any(split.real.get(source.name, 0) != 0 for split in spec.splits):
                indexes[source.name] = index = read(source)
                claims += [_Claim(split, index, _part(split, index)) for split in spec.splits if _draws(split, index)]
        except InputError as error:
            problems.append(str(error))
    claims.sort(key=lambda claim: (not claim.held_out, claim.count is None, claim.role != "test", claim.split.name))
    ledger, draws = _Ledger(taken), {}
    for claim in claims:
        offered, name = claim.offered(), claim.index.source.name
        records = ledger.take(claim, _ranked(claim, offered, claims))
        if len(records) < (claim.count or 1):
            problems.append(_shortage(claim, len(records), len(offered)))
        slot = numbering.slot(spec, claim.split)
        numbers = tuple(numbering.real_number(slot, claim.split, name, place) for place in range(len(records)))
        draws[claim.split.name, name] = Draw(claim.split.name, claim.index, claim.part, len(offered), records, numbers)
    if problems:
        raise InputError("\n".join(problems))
    return tuple(draws[split.name, name] for split in spec.splits for name in indexes if (split.name, name) in draws)


def notes(draws: Sequence[Draw]) -> tuple[str, ...]:
    """What becomes of each source's labels, and whatever else its user should know."""
    return tuple(
        printable(f"{index.source.name}: {note}")
        for index in dict.fromkeys(draw.index for draw in draws)
        for note in index.notes()
    )


def _draws(split: Split, index: Index) -> bool:
    return split.real.get(index.source.name, 0) != 0


def _part(split: Split, index: Index) -> str:
    """Test labels are seldom published, so a test split falls back on the validation frames."""
    if not index.parts:
        return ""
    role = split_role(split.name)
    for part in [split.part] if split.part else [split.name, role, "val" * (role == "test")]:
        if part in index.parts:
            return part
    source, parts = index.source, listing((f"{part} ({n:,} frames)" for part, n in sorted(index.parts.items())), "and")
    raise InputError(
        f"{source.origin}: {split.name} draws from {source.name}, which has no split {split.part or split.name}, only "
        f"{parts}. Give {split.name} `from: {min(index.parts)}`, or give the source a new split with `split: drive`."
    )


def _ranked(claim: _Claim, records: Sequence[Record], claims: Sequence[_Claim]) -> list[Record]:
    """A split that has its frames to itself draws across all drives. Otherwise it goes through them drive by drive.

    Held-out splits then start from one end of a seeded order and the others from the opposite end, so that they meet
    only when nothing is left. Splits at the same end each have their own lane of drives.
    """
    seed = claim.index.source.seed
    sharing = [other for other in claims if other.pool == claim.pool]
    lanes = sorted({other.split.name for other in sharing if other.held_out == claim.held_out})
    # Where there is no split, a held-out one leaves room for training whether or not this spec trains on it.
    alone = len(lanes) == 1 and (bool(claim.part) if claim.held_out else not any(other.held_out for other in sharing))

    def rank(record: Record) -> tuple[bool, int, str, str]:
        group = 0 if alone else int(digest(seed, short(record.group)), 16)
        foreign = lanes[group % len(lanes)] != claim.split.name
        return foreign, -group if claim.held_out != foreign else group, digest(seed, record.short_name), record.name

    return sorted(records, key=rank)


class _Ledger:
    """Who has which frames and drives."""

    def __init__(self, taken: Sequence[Draw]) -> None:
        self._frames = {mark for draw in taken for record in draw.records for mark in _marks(draw.index, record)}
        # To the split.
        self._drives = {record.drive: draw.split for draw in taken for record in draw.records if record.drive}
        self._reserved: dict[Hashable, str] = {}  # frames and drives, to the held-out part that they are in

    def take(self, claim: _Claim, ranked: Sequence[Record]) -> tuple[Record, ...]:
        taken: list[Record] = []
        for record in ranked:
            if len(taken) == claim.count:
                break
            marks = list(_marks(claim.index, record))
            if self._is_free(claim, record.drive, marks):
                taken.append(record)
                self._frames.update(marks)
                if record.drive:
                    self._drives[record.drive] = claim.split.name
        # All of a held-out part is kept from other parts, so that how much of it is drawn makes no difference to them.
        for record in ranked if claim.held_out and claim.part else ():
            for mark in filter(None, (record.drive, *_marks(claim.index, record))):
                self._reserved.setdefault(mark, claim.part)
        return tuple(taken)

    def _is_free(self, claim: _Claim, drive: str, marks: list[Hashable]) -> bool:
        return (
            self._frames.isdisjoint(marks)
            and self._drives.get(drive, claim.split.name) == claim.split.name
            and all(self._reserved.get(mark, claim.part) == claim.part for mark in (drive, *marks))
        )


def _marks(index: Index, record: Record) -> Iterator[Hashable]:
    """Any one of these in common makes two records one frame, also in a copy of a dataset or a conversion."""
    yield index.root, record.image or record.scan or record.label_file
    yield index.root, index.source.format, record.label_file, record.name
    if size := _size(index, record.image):
        yield record.short_name, size
    if boxes := [seen.box for person in record.labels.people for seen in person.sightings.values()]:
        yield record.short_name, *boxes


def _size(index: Index, path: str | None) -> int:
    """0 for a file that is missing. That is reported if it is used, along with every other fault."""
    with suppress(OSError, ValueError):
        return (index.root / path).stat().st_size if path and not leads_outside(path) else 0
    return 0


def _jpeg_pixels(index: Index, path: str | None) -> int:
    """0 for any other file."""
    if path and path.lower().endswith((".jpg", ".jpeg")) and _size(index, path):
        with suppress(OSError, SyntaxError, ModuleNotFoundError):  # the light install has no Pillow
            from PIL.JpegImagePlugin import JpegImageFile

            with JpegImageFile(index.root / path) as picture:
                return picture.width * picture.height
    return 0


def _shortage(claim: _Claim, free: int, offered: int) -> str:
    source, index = claim.index.source, claim.index
    asked = "all frames" if claim.count is None else f"{claim.count:,} frames"
    message = f"{source.origin}: {claim.split.name} asks for {asked} of {source.name}, which has {offered:,}"
    if claim.part:
        message += f" in its {claim.part} split"
    if source.pedestrians is not None or source.conditions:
        message += " that pass its filter"
    if free < offered:
        message += f", and only {free:,} are left once the frames and drives that are taken elsewhere are set aside"
    other = ", or give the source a new `split` by drive" if len(index.parts) > 1 else ""
    return f"{message}. Ask for fewer{other}."
