"""Spec to Plan: each frame's scenario, people, time and weather."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from pedspec.model import numbering
from pedspec.model.arrays import Bools, Ints
from pedspec.model.identity import Identity
from pedspec.model.plan import FramePlan
from pedspec.model.spec import Change, Clips, Scenario, Shares, Spec, Split
from pedspec.planner import clips, pool, tables, variants
from pedspec.planner.appearances import Appearances
from pedspec.planner.apportionment import apportion, count_values
from pedspec.planner.group_quotas import asks_for_groups, check_groups, counted_together, find_groups, head_ranges
from pedspec.planner.groups import BACKTRACK_FRAMES, Grouping
from pedspec.planner.kinds import KINDS, assign_kinds
from pedspec.planner.tables import CrossRow, Group, QuotaRow
from pedspec.streams import stream

_MOST_LOOK_AHEAD = 1 << 21  # frames of a split, so that a scenario with a minute share cannot exhaust the memory


@dataclass(frozen=True, eq=False)
class _Frames:
    scenario: Ints  # (frames,) indices into the split's scenarios
    time: Ints  # (frames,) indices into the scenario's shares
    weather: Ints
    offsets: Ints  # (frames + 1,) where each frame's people start


@dataclass(frozen=True, eq=False)
class SplitPlan:
    name: str
    frames: int
    pedestrians: int
    identities: tuple[Identity, ...]  # those who appear, in the order of their ids, once for each look that they wear
    grown: int  # how many of them were added to the pool because a frame needed them
    slot: int  # the split's digit in a frame's number
    mixed: bool  # whether it shares its numbers with real frames
    scenarios: tuple[Scenario, ...]
    _frames: _Frames = field(repr=False)
    _people: Ints = field(repr=False)  # (pedestrians,) indices into `identities`
    _appearances: Appearances = field(repr=False)
    clips: Clips | None = None  # with these, `_frames` has a row a clip, and `pedestrians` counts tracks
    changes: tuple[Change, ...] = ()

    @cached_property
    def pool(self) -> tuple[Identity, ...]:
        """Each of those who appear, once, with no look forced."""
        return tuple(dict.fromkeys(replace(each, look=()) if each.look else each for each in self.identities))

    @cached_property
    def faces(self) -> tuple[Identity, ...]:
        """The pool, and its counterparts in the copies."""
        return (*self.pool, *variants.counterparts(self.pool, self.changes))

    @cached_property
    def everyone(self) -> tuple[Identity, ...]:
        """The identities, and their counterparts in the copies."""
        return (*self.identities, *dict.fromkeys(variants.counterparts(self.identities, self.changes)))

    @cached_property
    def altered(self) -> Bools:
        """(changes, frames) which frames each change would alter, and so makes a copy of."""
        assigned, rows = self._frames, []
        for change in self.changes:
            if change.of_people:
                other = np.array([getattr(one, change.attribute) != change.value for one in self.identities], bool)
                rows.append(np.diff(np.r_[0, np.cumsum(other[self._people])][assigned.offsets]) > 0)
            else:
                own = list(getattr(self.scenarios[0], change.attribute)).index(change.value)
                rows.append(getattr(assigned, change.attribute) != own)
        return self._by_frame(np.array(rows, bool).reshape(len(rows), len(assigned.scenario)), self.frames) > 0

    @property
    def copies(self) -> int:
        return int(self.altered.sum())

    def with_copies(self, start: int = 0, stop: int | None = None) -> Iterator[FramePlan]:
        """As `frames_in`, and then the copies of those frames, change by change."""
        yield from self.frames_in(start, stop)
        for change, altered in zip(self.changes, self.altered, strict=True):
            yield from (variants.copy_of(base, change) for base in self.frames_in(start, stop) if altered[base.index])

    def frames_in(self, start: int = 0, stop: int | None = None) -> Iterator[FramePlan]:
        """The frames from `start` up to `stop` or the split's end. It costs nothing to start late."""
        if self.clips is None:
            return self._street_plans(start, stop)
        indices = range(self.frames)[start:stop]
        openings = self._street_plans(indices.start // self.clips.length, clips.count_streets(indices.stop, self.clips))
        number = partial(numbering.synthetic_number, self.slot, mixed=self.mixed)
        return clips.unroll(openings, self.clips, indices, number)

    def _by_frame(self, assigned: Ints, frames: int) -> Ints:
        return np.repeat(assigned, self.clips.length, axis=-1)[..., :frames] if self.clips else assigned

    def _street_plans(self, start: int, stop: int | None) -> Iterator[FramePlan]:
        assigned = self._frames
        for index in range(self.frames)[start:stop]:
            scenario = self.scenarios[assigned.scenario[index]]
            members = self._people[assigned.offsets[index] : assigned.offsets[index + 1]].tolist()
            yield FramePlan(
                split=self.name,
                index=index,
                number=numbering.synthetic_number(self.slot, index, self.mixed),
                scenario=scenario,
                people=tuple(self.identities[member] for member in members),
                time=list(scenario.time)[assigned.time[index]],
                weather=list(scenario.weather)[assigned.weather[index]],
                appearances=self._appearances.of(*assigned.offsets[index : index + 2].tolist()),
            )

    def likeness(self, other: "SplitPlan") -> Ints:
        """A number for each frame that both plans have. Frames with equal numbers differ between them in one way."""
        frames = min(self.frames, other.frames)
        if self.clips != other.clips:
            return np.zeros(frames, np.int64)
        shared = clips.count_streets(frames, self.clips)
        own, theirs = self._frames.offsets[: shared + 1], other._frames.offsets[: shared + 1]
        heads = np.diff(own)
        same = heads == np.diff(theirs)
        places = {identity: place for place, identity in enumerate(other.identities)}
        there = np.array([places.get(identity, -1) for identity in self.identities], np.int32)
        for position in range(heads.max(initial=0)):
            taken = np.flatnonzero(same & (heads > position))
            same[taken] = there[self._people[own[taken] + position]] == other._people[theirs[taken] + position]
            same[taken] &= self._appearances.agree(own[taken] + position, other._appearances, theirs[taken] + position)
        numbers = same * 2 + (heads > 0)
        for assigned in (self._frames, other._frames):
            for column in (assigned.scenario, assigned.time, assigned.weather):
                numbers = numbers << 8 | column[:shared]
        return self._by_frame(numbers, frames)


@dataclass(frozen=True, eq=False)
class Plan:
    spec: Spec
    splits: tuple[SplitPlan, ...]
    quotas: tuple[QuotaRow, ...]  # the promises about pedestrians
    blend: tuple[QuotaRow, ...]  # the same over each whole split, with its groups weighted by their pedestrians
    cross: tuple[CrossRow, ...]
    # The promises about frames: "scenario" in each split, and "empty", "time" and "weather" in each scenario.
    conditions: tuple[QuotaRow, ...]


def make_plan(spec: Spec) -> Plan:
    """The synthetic frames. It needs no source's data: `mix.draw_real` chooses the real ones."""
    check_groups(spec)
    splits, cross = [], list[CrossRow]()
    quotas, blend, conditions = list[QuotaRow](), list[QuotaRow](), list[QuotaRow]()
    for whole in spec.splits:
        split = clips.by_street(whole)
        frames, groupings = _with_groups(spec.seed, split, _assign_frames(spec.seed, split, conditions))
        kinds, appearances, groups = _assign_people(spec.seed, split, frames, groupings)
        planned = _split_plan(spec, split, numbering.slot(spec, split), frames, kinds, appearances)
        splits.append(replace(planned, frames=whole.frames, clips=whole.clips, changes=whole.changes))
        quotas += [row for group in groups for row in tables.quota_rows(split.name, group)]
        blend += tables.quota_rows(split.name, tables.blend(groups))
        cross += tables.cross_rows(split.name, groups)
    return Plan(spec, tuple(splits), tuple(quotas), tuple(blend), tuple(cross), tuple(conditions))


def _assign_frames(seed: int, split: Split, rows: list[QuotaRow]) -> _Frames:
    """Appends what was assigned to `rows`."""

    def assign(scenario: str | None, attribute: str, shares: Shares, count: int) -> Ints:
        values = apportion(list(shares.values()), count, (seed, split.name, scenario or "", attribute))
        rows.extend(tables.share_rows(split.name, scenario, attribute, shares, count_values(values, len(shares))))
        return values

    which = assign(None, "scenario", {scenario.name: scenario.share for scenario in split.scenarios}, split.frames)
    heads, time, weather = np.zeros((3, split.frames), np.int8)
    for index, scenario in enumerate(split.scenarios):
        own = np.flatnonzero(which == index)
        fewest, most = scenario.pedestrians
        drawn = fewest + stream(seed, split.name, scenario.name, "heads").random(len(own)) * (most - fewest + 1)
        empty = assign(scenario.name, "empty", {"no": 1 - scenario.empty, "yes": scenario.empty}, len(own))
        heads[own] = np.where(empty, 0, drawn)
        time[own] = assign(scenario.name, "time", scenario.time, len(own))
        weather[own] = assign(scenario.name, "weather", scenario.weather, len(own))
    return _Frames(which, time, weather, np.concatenate([[0], np.cumsum(heads)]))


def _with_groups(seed: int, split: Split, frames: _Frames) -> tuple[_Frames, dict[str | None, Grouping]]:
    """The groups of each count that has a quota on them, and the frames with the head counts that those need."""
    heads, groupings = np.diff(frames.offsets).astype(np.int8), {}
    for name, scenarios in counted_together(split).items():
        quotas = split.scenarios[scenarios[0]].quotas or split.quotas
        own = np.isin(frames.scenario, scenarios) & (heads > 0)
        if asks_for_groups(quotas) and (count := int(own.sum())):
            ahead = _heads_ahead(seed, split, scenarios, count + BACKTRACK_FRAMES)
            groupings[name] = find_groups(quotas, *ahead, count, (seed, split.name, name or ""))
            heads[own] = groupings[name].heads
    return replace(frames, offsets=np.concatenate([[0], np.cumsum(heads)])) if groupings else frames, groupings


def _heads_ahead(seed: int, split: Split, scenarios: list[int], count: int) -> tuple[Ints, Ints]:
    """The head counts, and their ranges, of `count` or more frames of these scenarios, as a longer split has them."""
    extra = BACKTRACK_FRAMES
    while True:
        longer = _assign_frames(seed, replace(split, frames=split.frames + extra), [])
        heads = np.diff(longer.offsets)
        own = np.isin(longer.scenario, scenarios) & (heads > 0)
        if own.sum() >= count or extra >= _MOST_LOOK_AHEAD:
            return heads[own], head_ranges(split.scenarios)[longer.scenario[own]]
        extra *= 16


def _assign_people(
    seed: int, split: Split, frames: _Frames, groupings: dict[str | None, Grouping]
) -> tuple[Ints, Appearances, list[Group]]:
    heads = np.diff(frames.offsets).astype(np.int8)
    kinds = np.empty(frames.offsets[-1], np.int8)
    appearances, groups = Appearances(len(kinds)), []
    for name, scenarios in counted_together(split).items():
        quotas, key = split.scenarios[scenarios[0]].quotas or split.quotas, (seed, split.name, name or "")
        own_frames, grouping = np.isin(frames.scenario, scenarios), groupings.get(name)
        own = np.repeat(own_frames, heads)
        kinds[own] = assigned = grouping.kinds if grouping else assign_kinds(quotas, int(np.count_nonzero(own)), key)
        others = appearances.assign(quotas, own, heads[own_frames], grouping, key)
        groups.append(Group(name, quotas, count_values(assigned, len(KINDS)), others))
    return kinds, appearances, groups


def _split_plan(
    spec: Spec, split: Split, slot: int, frames: _Frames, kinds: Ints, appearances: Appearances
) -> SplitPlan:
    members = pool.first_members(pool.expected_kinds(split), spec.identities)
    people = pool.choose_members(members, kinds, frames.offsets)
    used = count_values(people, len(members)) > 0
    identities, ranks = [], Counter[int]()
    for member, kind in enumerate(members):
        if used[member]:
            identities.append(pool.identity(spec.seed, split.name, member, kind, ranks[kind]))
        ranks[kind] += 1
    people = (np.cumsum(used) - 1).astype(people.dtype)[people]
    identities, people = appearances.with_looks(identities, people)
    grown = len(members) - spec.identities
    mixed = bool(split.real)
    return SplitPlan(
        split.name,
        split.frames,
        len(people),
        tuple(identities),
        grown,
        slot,
        mixed,
        split.scenarios,
        frames,
        people,
        appearances,
    )
