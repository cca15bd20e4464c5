"""Spec to Plan: each frame's scenario, people, time and weather."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from pedspec.arrays import Ints
from pedspec.people.identity import Identity
from pedspec.planner import numbering, pool, tables
from pedspec.planner.dealing import deal
from pedspec.planner.kinds import KINDS, deal_kinds
from pedspec.planner.model import FramePlan
from pedspec.planner.tables import CrossRow, Group, QuotaRow
from pedspec.spec.model import Scenario, Shares, Spec, Split
from pedspec.streams import stream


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
    identities: tuple[Identity, ...]  # those who appear, in the order of their ids
    grown: int  # how many of them were added to the pool because a frame needed them
    slot: int  # the split's digit in a frame's number
    mixed: bool  # whether it shares its numbers with real frames
    scenarios: tuple[Scenario, ...]
    _frames: _Frames = field(repr=False)
    _people: Ints = field(repr=False)  # (pedestrians,) indices into `identities`

    def frames_in(self, start: int = 0, stop: int | None = None) -> Iterator[FramePlan]:
        """The frames from `start` up to `stop` or the split's end. It costs nothing to start late."""
        dealt = self._frames
        for index in range(self.frames)[start:stop]:
            scenario = self.scenarios[dealt.scenario[index]]
            members = self._people[dealt.offsets[index] : dealt.offsets[index + 1]].tolist()
            yield FramePlan(
                split=self.name,
                index=index,
                number=numbering.synthetic_number(self.slot, index, self.mixed),
                scenario=scenario,
                people=tuple(self.identities[member] for member in members),
                time=list(scenario.time)[dealt.time[index]],
                weather=list(scenario.weather)[dealt.weather[index]],
            )

    def likeness(self, other: "SplitPlan") -> Ints:
        """A number for each frame that both plans have. Frames with equal numbers differ between them in one way."""
        shared = min(self.frames, other.frames)
        own, theirs = self._frames.offsets[: shared + 1], other._frames.offsets[: shared + 1]
        heads = np.diff(own)
        same = heads == np.diff(theirs)
        places = {identity: place for place, identity in enumerate(other.identities)}
        there = np.array([places.get(identity, -1) for identity in self.identities], np.int32)
        for seat in range(heads.max(initial=0)):
            taken = np.flatnonzero(same & (heads > seat))
            same[taken] = there[self._people[own[taken] + seat]] == other._people[theirs[taken] + seat]
        numbers = same * 2 + (heads > 0)
        for dealt in (self._frames, other._frames):
            for column in (dealt.scenario, dealt.time, dealt.weather):
                numbers = numbers << 8 | column[:shared]
        return numbers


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
    splits, cross = [], list[CrossRow]()
    quotas, blend, conditions = list[QuotaRow](), list[QuotaRow](), list[QuotaRow]()
    for split in spec.splits:
        frames = _deal_frames(spec.seed, split, conditions)
        kinds, groups = _deal_people(spec.seed, split, frames)
        splits.append(_cast(spec, split, numbering.slot(spec, split), frames, kinds))
        quotas += [row for group in groups for row in tables.quota_rows(split.name, group)]
        blend += tables.quota_rows(split.name, tables.blend(split, groups))
        cross += tables.cross_rows(split.name, groups)
    return Plan(spec, tuple(splits), tuple(quotas), tuple(blend), tuple(cross), tuple(conditions))


def _deal_frames(seed: int, split: Split, rows: list[QuotaRow]) -> _Frames:
    """Appends what was dealt to `rows`."""

    def dealt(scenario: str | None, attribute: str, shares: Shares, count: int) -> Ints:
        values = deal(list(shares.values()), count, (seed, split.name, scenario or "", attribute))
        rows.extend(tables.share_rows(split.name, scenario, attribute, shares, _count(values, len(shares))))
        return values

    which = dealt(None, "scenario", {scenario.name: scenario.share for scenario in split.scenarios}, split.frames)
    heads, time, weather = np.zeros((3, split.frames), np.int8)
    for index, scenario in enumerate(split.scenarios):
        own = np.flatnonzero(which == index)
        fewest, most = scenario.pedestrians
        drawn = fewest + stream(seed, split.name, scenario.name, "heads").random(len(own)) * (most - fewest + 1)
        empty = dealt(scenario.name, "empty", {"no": 1 - scenario.empty, "yes": scenario.empty}, len(own))
        heads[own] = np.where(empty, 0, drawn)
        time[own] = dealt(scenario.name, "time", scenario.time, len(own))
        weather[own] = dealt(scenario.name, "weather", scenario.weather, len(own))
    return _Frames(which, time, weather, np.concatenate([[0], np.cumsum(heads)]))


def _deal_people(seed: int, split: Split, frames: _Frames) -> tuple[Ints, list[Group]]:
    names = [scenario.name if scenario.quotas else None for scenario in split.scenarios]
    group_of_scenario = np.array([names.index(name) for name in names], np.int8)
    group_of_person = np.repeat(group_of_scenario[frames.scenario], np.diff(frames.offsets))
    kinds = np.empty(len(group_of_person), np.int8)
    groups = []
    for name in sorted(dict.fromkeys(names), key=bool):
        quotas = split.scenarios[names.index(name)].quotas or split.quotas
        own = group_of_person == names.index(name)
        kinds[own] = dealt = deal_kinds(quotas, int(np.count_nonzero(own)), (seed, split.name, name or ""))
        groups.append(Group(name, quotas, _count(dealt, len(KINDS))))
    return kinds, groups


def _cast(spec: Spec, split: Split, slot: int, frames: _Frames, kinds: Ints) -> SplitPlan:
    members = pool.first_members(pool.expected_kinds(split), spec.identities)
    people = pool.cast(members, kinds, frames.offsets)
    used = _count(people, len(members)) > 0
    identities, ranks = [], Counter[int]()
    for member, kind in enumerate(members):
        if used[member]:
            identities.append(pool.identity(spec.seed, split.name, member, kind, ranks[kind]))
        ranks[kind] += 1
    people = (np.cumsum(used) - 1).astype(people.dtype)[people]
    grown = len(members) - spec.identities
    mixed = bool(split.real)
    return SplitPlan(
        split.name, split.frames, len(people), tuple(identities), grown, slot, mixed, split.scenarios, frames, people
    )


def _count(values: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    np.add.at(counts, values, 1)  # bincount would copy bytes to an array eight times their size
    return counts
