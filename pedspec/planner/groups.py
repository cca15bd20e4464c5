"""Who is in a group, frame by frame, together with the values that a group's members must share.

A frame cannot always give the group that is due: it may have no child, or too few people with one activity. Whether it
can depends on the choices in the frames before it, so this is a search. It fills each frame at random, and where a
count would leave its bounds, it goes back a few frames and tries again. As a last resort it draws head counts again.
"""

import random
from array import array
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import lcm

import numpy as np

from pedspec.model.arrays import Ints
from pedspec.model.plan import EMPTY_HANDED, GROUP_SIZES, NOT_HAND_IN_HAND
from pedspec.model.spec import Quotas, Shares
from pedspec.planner.apportionment import Key
from pedspec.planner.kinds import ADULT, SHAPE, assign_kinds
from pedspec.spec.appearances import tolerance
from pedspec.streams import stream

SHARED = ("activity", "distance", "bearing")
ALONE, IN_GROUP, HOLDING_HANDS = range(3)
# The search goes back at most this far. So a frame is final once this many follow it, whatever `frames` is.
BACKTRACK_FRAMES = 32
_LAST_RESORT_AFTER = 60  # failures to get past one frame; the example in the manual needs up to ten
_GROUP_TOLERANCE = tolerance("group")

_Counts = dict[str, list[int]]  # by attribute and value


@dataclass(frozen=True, eq=False)
class Grouping:
    heads: Ints  # (frames,)
    kinds: Ints  # (pedestrians,)
    values: Mapping[str, Ints]  # (pedestrians,) for "group" and each attribute that is chosen with it
    numbers: Ints  # (pedestrians,) of each one's group within its frame, from 1; 0 for those alone


class _Quota:
    """Shares as whole numbers over one denominator, since fractions are slow."""

    def __init__(self, shares: Shares) -> None:
        self.denominator = lcm(*(share.denominator for share in shares.values()))
        self.weights = [int(share * self.denominator) for share in shares.values()]
        self.shares = [float(share) for share in shares.values()]
        self.live = [value for value, weight in enumerate(self.weights) if weight]
        self.for_pairs = [
            value
            for value, name in enumerate(shares)
            if value in self.live and (name == "none" if "none" in shares else name not in NOT_HAND_IN_HAND)
        ]


class _Allowance:
    """How many of each value one frame must and may have, for every count to end within one of its share."""

    def __init__(self, quota: _Quota, counts: list[int], total: int, heads: int, closed: bool) -> None:
        """A count may be exactly one away only if the bounds are `closed`."""
        self.quota, self.counts = quota, counts.copy()
        self._fewest = [(weight * total - closed) // quota.denominator for weight in quota.weights]
        self._most = [-((-weight * total - closed) // quota.denominator) for weight in quota.weights]
        # People who are not needed to bring some count up to its bound.
        self.spare = heads - sum([low - count for low, count in zip(self._fewest, counts, strict=True) if low > count])

    def can_give(self, value: int, people: int) -> bool:
        after = self.counts[value] + people
        return after <= self._most[value] and min(after - self._fewest[value], people) <= self.spare

    def give(self, value: int, people: int) -> None:
        self.counts[value] += people
        self.spare -= min(max(self.counts[value] - self._fewest[value], 0), people)

    def rest(self, draw: Callable[[], float]) -> list[int]:
        """The values of the frame's other people, shuffled: those that are due, and those that soon will be."""
        counts, shares, values = self.counts, self.quota.shares, list[int]()
        for value in self.quota.live:
            if (due := self._fewest[value] - counts[value]) > 0:
                values += [value] * due
                counts[value] += due
        for _ in range(self.spare):
            _, value = min(
                [((counts[v] + draw()) / shares[v], v) for v in self.quota.live if counts[v] < self._most[v]]
            )
            values.append(value)
            counts[value] += 1
        values.sort(key=lambda _: draw())
        for _ in range(-self.spare):  # more are due than the frame has people
            counts[values.pop()] -= 1
        return values


class GroupSearch:
    """The frames of one count, of which none is empty."""

    def __init__(self, quotas: Quotas, heads: Ints, ranges: Ints, key: Key) -> None:
        """`ranges` is (frames, 2): the fewest and the most people that each frame may have in place of its `heads`."""
        self._quotas = {name: _Quota(quotas[name]) for name in (*SHARED, *EMPTY_HANDED) if name in quotas}
        self._group = _Quota(quotas["group"])
        self._drawn, self._ranges = heads.tolist(), ranges
        self._kinds = assign_kinds(quotas, int(ranges[:, 1].sum()), key)
        self._ages = (self._kinds // int(np.prod(SHAPE[1:]))).tobytes()
        # Numpy's generators are ten times slower at single draws.
        self._draw = random.Random(int(stream(*key, "group").integers(2**63))).random
        # The scarcer children or adults are, the sooner a pair is made, in case the next frames have none.
        scarce = min(quotas["age"]["very_young"], quotas["age"]["adult"] + quotas["age"]["old"])
        self._pair_lead = min(max(3 * float(quotas["group"]["holding_hands"] / (scarce or 1)), 1), 2)
        self._columns = {name: array("b") for name in ("number", "group", *self._quotas)}
        self._heads = array("b")
        self._closed = False  # as in `_Allowance`; two equal shares in frames of one group can do no better
        self._history: deque[_Counts] = deque(maxlen=BACKTRACK_FRAMES + 1)  # after each of the last frames
        self._history.append({name: [0] * len(quotas[name]) for name in ("group", *self._quotas)})

    def advance(self, most_failures: int) -> bool:
        """Add a frame. False if the search failed so many times first; the frame is then added as nearly as can be."""
        goal, draw = len(self._heads) + 1, self._draw
        failures = 0
        while (index := len(self._heads)) < goal:
            heads, last_resort = self._drawn[index], failures > _LAST_RESORT_AFTER
            self._closed |= last_resort
            if last_resort and draw() < 1 / (goal - index):
                fewest, most = self._ranges[index].tolist()
                heads = fewest + int(draw() * (most - fewest + 1))
            if not self._add(heads, vary=failures > 0, force=failures >= most_failures):
                failures += 1
                # Mostly the nearest frames are to blame. The reach grows with the failures, and stays in `_history`.
                self._go_back(min(int(draw() ** 3 * min(failures + 1, BACKTRACK_FRAMES)), len(self._history) - 1))
        return failures < most_failures

    def grouping(self, frames: int) -> Grouping:
        heads = np.array(self._heads[:frames], np.int8)
        people = int(heads.sum())
        values = {name: np.frombuffer(column, np.int8)[:people] for name, column in self._columns.items()}
        return Grouping(heads, self._kinds[:people], values, values.pop("number"))

    def _go_back(self, frames: int) -> None:
        for _ in range(frames):
            self._history.pop()
            heads = self._heads.pop()
            for column in self._columns.values():
                del column[-heads:]

    def _add(self, heads: int, vary: bool, force: bool) -> bool:
        """Fill one more frame, and keep it if every count is within its bounds."""
        before, start, draw = self._history[-1], len(self._columns["group"]), self._draw
        total = start + heads
        allowances = {name: _Allowance(q, before[name], total, heads, self._closed) for name, q in self._quotas.items()}
        if not force and any(allowance.spare < 0 for allowance in allowances.values()):
            return False
        counts = before["group"].copy()
        groups = self._groups(counts, start, heads, allowances, vary)
        counts[ALONE] = total - counts[IN_GROUP] - counts[HOLDING_HANDS]
        denominator = self._group.denominator
        for count, weight in zip(counts, self._group.weights, strict=True):
            if abs(count * denominator - weight * total) > (weight and _GROUP_TOLERANCE * denominator) and not force:
                return False

        for name, column in self._columns.items():
            row = [-1 if name in allowances else 0] * heads
            for members, values in groups:
                if name in values:
                    for member in members:
                        row[member] = values[name]
            if name in allowances:
                rest = iter(allowances[name].rest(draw))
                row = [next(rest) if value < 0 else value for value in row]
            column.extend(row)
        self._heads.append(heads)
        self._history.append({"group": counts, **{name: each.counts for name, each in allowances.items()}})
        return True

    def _groups(
        self, counts: list[int], start: int, heads: int, allowances: dict[str, _Allowance], vary: bool
    ) -> list[tuple[Sequence[int], dict[str, int]]]:
        """The members of each of a frame's groups, and their values. `counts` follows."""
        draw, total, (alone, in_group, holding_hands) = self._draw, start + heads, self._group.shares
        groups: list[tuple[Sequence[int], dict[str, int]]] = []
        free = sorted(range(heads), key=lambda _: draw())

        def form(members: Sequence[int], group: int) -> bool:
            values = self._shared_values(len(members), group, allowances)
            if values is not None:
                groups.append((members, {"number": len(groups) + 1, "group": group, **values}))
                counts[group] += len(members)
                free[:] = [person for person in free if person not in members]
            return values is not None

        lead = 2 * draw() if vary else self._pair_lead
        if holding_hands and (pairs := int((holding_hands * total - counts[HOLDING_HANDS] + lead) / 2)) > 0:
            ages = self._ages[start:total]
            children, adults = [one for one in free if ages[one] == 0], [one for one in free if ages[one] >= ADULT]
            for pair in list(zip(children, adults, strict=False))[:pairs]:
                form(pair, HOLDING_HANDS)

        # Half of the pairs' error is made up for, which keeps those alone within their bounds as well.
        owed = in_group * total - counts[IN_GROUP] + (holding_hands * total - counts[HOLDING_HANDS]) / 2
        owed += 3 * (draw() - 0.5) if vary else 0
        wanted = min(max(round(owed), 2), len(free)) if owed >= 1 else 0
        wanted = 0 if not in_group else wanted if alone else len(free)
        while wanted >= 2:
            size = min(GROUP_SIZES[int(draw() * len(GROUP_SIZES))], wanted)
            if wanted - size == 1:  # nobody can be a group of one
                size = 3 if size == 2 or size == 4 else 2
            while size >= 2 and not form(free[:size], IN_GROUP):
                size -= 1
            wanted = wanted - size if size >= 2 else 0
        return groups

    def _shared_values(self, size: int, group: int, allowances: dict[str, _Allowance]) -> dict[str, int] | None:
        """What a group has in common, taken from the allowances; or None, if one of them has too few of any value."""
        chosen = {}
        for name, allowance in allowances.items():
            if group == HOLDING_HANDS or name in SHARED:
                quota = allowance.quota
                suitable = quota.for_pairs if group == HOLDING_HANDS else quota.live
                # With these keys, each value comes first in proportion to its share.
                keys = [(self._draw() ** (1 / quota.shares[v]), v) for v in suitable if allowance.can_give(v, size)]
                if not keys:
                    return None
                chosen[name] = max(keys)[1]
        for name, value in chosen.items():
            allowances[name].give(value, size)
        return chosen
