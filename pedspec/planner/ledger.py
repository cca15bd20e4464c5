"""Which split has which real frames, and what may therefore be in no other."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from pedspec.backend.reader import Record
from pedspec.formats.sources.duplicates import Duplicates
from pedspec.formats.sources.index import Index
from pedspec.model.groups import is_numbered, is_public, origin_name, origin_of
from pedspec.model.spec import Spec
from pedspec.planner.plan import make_plan
from pedspec.spec.roles import split_role

Conflict = Literal["taken", "same seed", "same people", "unknown drives"]


@dataclass(frozen=True, eq=False)
class Taker:
    """A split, as it draws from one source."""

    split: str
    index: Index
    part: str  # of the source; empty where it has no split

    @property
    def role(self) -> str:
        """A split whose name tells nothing has its part's role, or else one of its own."""
        return split_role(self.split) or split_role(self.part) or self.split

    @property
    def held_out(self) -> bool:
        return self.role in ("val", "test")


class Ledger:
    """A frame is drawn once, and a group belongs to one split.

    People, and frames that may be of one drive, belong to the splits of one role.
    """

    def __init__(self, spec: Spec, indexes: Sequence[Index]) -> None:
        self._duplicates = Duplicates()
        self._frames: set[int] = set()
        self._groups: dict[Hashable, str] = {}  # to the split
        self._reserved: dict[Hashable, str] = {}  # frames and groups, to the held-out part that they are in
        self._synthetic = dict(_synthetic_people(spec, indexes))  # to the role, as in `_roles`
        self._roles: dict[Hashable, str] = {}
        self._data = {index: index.root for index in indexes}  # equal for sources that are the same data
        for one, other in combinations(indexes, 2):
            if (old := self._data[other]) != (new := self._data[one]) and self._duplicates.overlap(one, other):
                self._data = {index: new if root == old else root for index, root in self._data.items()}
        self._unsplit = {self._data[index] for index in indexes if not index.parts and index.drives_unknown}

    def add(self, taker: Taker, record: Record) -> None:
        self._frames.add(self._duplicates.frame(taker.index, record))
        if group := self._group(taker.index, record):
            self._groups[group] = taker.split
        self._roles.update((tie, taker.role) for tie, _ in self._ties(taker.index, record))

    def take(
        self, taker: Taker, ranked: Sequence[Record], count: int | None
    ) -> tuple[tuple[Record, ...], Counter[Conflict]]:
        """The first `count` that are free, and why others were passed over."""
        taken: list[Record] = []
        conflicts: Counter[Conflict] = Counter()
        for record in ranked:
            if len(taken) == count:
                break
            if conflict := self._conflict(taker, record):
                conflicts[conflict] += 1
            else:
                taken.append(record)
                self.add(taker, record)
        # All of a held-out part is kept from other parts, so that how much of it is drawn makes no difference to them.
        for record in ranked if taker.held_out and taker.part else ():
            for key in filter(None, (self._duplicates.frame(taker.index, record), self._group(taker.index, record))):
                self._reserved.setdefault(key, taker.part)
        return tuple(taken), conflicts

    def _conflict(self, taker: Taker, record: Record) -> Conflict | None:
        for tie, conflict in self._ties(taker.index, record):
            if self._synthetic.get(tie, taker.role) != taker.role:
                return "same seed"
            if self._roles.get(tie, taker.role) != taker.role:
                return conflict
        frame, group = self._duplicates.frame(taker.index, record), self._group(taker.index, record)
        free = (
            frame not in self._frames
            and self._groups.get(group, taker.split) == taker.split
            and all(self._reserved.get(key, taker.part) == taker.part for key in (frame, group))
        )
        return None if free else "taken"

    def _group(self, index: Index, record: Record) -> Hashable:
        """None for a frame on its own. A `video 1` is in every dataset, but a longer name is one drive in all."""
        if not record.drive or (
            index.source.independent and record.drive == record.name and not is_public(record.name)
        ):
            return None
        return self._data[index] if is_numbered(record.drive) else None, record.drive

    def _ties(self, index: Index, record: Record) -> Iterator[tuple[Hashable, Conflict]]:
        if origin := origin_of(record.drive):
            yield origin, "same people"
        yield from ((person.identity.seed, "same people") for person in record.labels.people if person.identity)
        if (part := index.unknown_drive(record)) is not None:
            data = self._data[index]
            yield (data, "" if data in self._unsplit else part), "unknown drives"


def _synthetic_people(spec: Spec, indexes: Sequence[Index]) -> Iterator[tuple[Hashable, str]]:
    """The spec's own streets and people, which a dataset that was compiled with the same seed has too."""
    roles = {split.name: split_role(split.name) or split.name for split in spec.splits if split.frames}
    yield from ((origin_name(spec.seed, split), role) for split, role in roles.items())
    compiled = (record for index in indexes if index.source.format == "pedspec" for record in index.records)
    if any(person.identity for record in compiled if not origin_of(record.drive) for person in record.labels.people):
        yield from ((each.seed, roles[split.name]) for split in make_plan(spec).splits for each in split.everyone)
