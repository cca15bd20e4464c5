"""Dealing groups, a frame at a time, together with what a group's members must share.

The other quotas stay within one pedestrian: a party forms only where the frame has enough cards of one value. So the
group quota is the one that waits for a chance, and since people come to it in twos, it is held to within two.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.arrays import Ints
from pedspec.planner.dealing import Key
from pedspec.planner.kinds import ADULT, SHAPE
from pedspec.spec.appearances import tolerance
from pedspec.spec.model import Quotas, Shares
from pedspec.streams import stream

SHARED = ("activity", "distance")
EMPTY_HANDED = ("holding", "aid")  # those who hold hands have `none` of these
PARTY_SIZES = (2, 2, 2, 2, 2, 3, 3, 4)  # equally likely
ALONE, IN_GROUP, HOLDING_HANDS = range(3)
_LOOK_AHEAD = 3  # seats past the frame's end, so that a small frame after it can still give what is due


@dataclass(frozen=True, eq=False)
class Parties:
    cards: dict[str, Ints]  # (pedestrians,) for "group" and each attribute that is dealt with it
    numbers: Ints  # (pedestrians,) each party's within its frame, from 1; 0 for those alone
    missed: list[int]  # the frames after which a count is further from its share than it may be


class _Count:
    """One attribute's cards so far."""

    def __init__(self, shares: Shares) -> None:
        self.names = list(shares)
        self.rates = [share.as_integer_ratio() for share in shares.values()]
        self.shares = [float(share) for share in shares.values()]
        self.live = [value for value, share in enumerate(shares.values()) if share]
        self.dealt = [0] * len(shares)

    def owed(self, value: int, total: int) -> float:
        """How far a value is behind its share of `total` pedestrians."""
        numerator, denominator = self.rates[value]
        return (total * numerator - self.dealt[value] * denominator) / denominator

    def can_give(self, value: int, cards: int, total: int) -> bool:
        """Whether every count can still be within one when the frame ends, at `total`, and just after."""
        if value not in self.live or self.owed(value, total) - cards < -1:
            return False
        seats = total - sum(self.dealt) - cards
        for later in range(_LOOK_AHEAD + 1):
            due = (-(-self.owed(each, total + later) // 1) - 1 - cards * (each == value) for each in self.live)
            if sum(count for count in due if count > 0) > seats + later:
                return False
        return True

    def rest(self, total: int, luck: Sequence[float]) -> Iterator[int]:
        """The frame's other cards: first those that fall due, then those that are furthest behind."""

        def urgency(value: int) -> float:
            deadline = (self.dealt[value] + 1) / self.shares[value]
            if self.owed(value, total) <= 0:
                return np.inf
            return deadline - total if deadline < total + _LOOK_AHEAD else deadline - luck[value] / self.shares[value]

        for _ in range(total - sum(self.dealt)):
            value = min(self.live, key=urgency)
            self.dealt[value] += 1
            yield value

    def is_within(self, most: int, total: int) -> bool:
        return all(abs(self.owed(value, total)) <= most for value in range(len(self.dealt)))


class _Dealer:
    def __init__(self, quotas: Quotas, rng: np.random.Generator) -> None:
        self.counts = {name: _Count(quotas[name]) for name in ("group", *SHARED, *EMPTY_HANDED) if name in quotas}
        self.total = 0
        self._group, self._rng = self.counts["group"], rng
        # The scarcer children or adults are, the sooner a pair is made, in case the next frames have none.
        age = quotas["age"]
        scarce = min(age["very_young"], age["adult"] + age["old"])
        self._pair_at = min(max(2 - 3 * float(quotas["group"]["holding_hands"] / (scarce or 1)), 0.01), 1)

    def frame(self, ages: Sequence[int]) -> tuple[dict[str, list[int]], list[int]]:
        """Each seat's cards, and its party's number."""
        self.total += len(ages)
        self._cards = {name: [-1] * len(ages) for name in self.counts}
        self._numbers = [0] * len(ages)
        seats = self._rng.permutation(len(ages)).tolist()
        children, adults = [seat for seat in seats if ages[seat] == 0], [seat for seat in seats if ages[seat] >= ADULT]
        for pair in zip(children, adults, strict=False):
            if self._group.owed(HOLDING_HANDS, self.total) < self._pair_at or not self._form(pair, HOLDING_HANDS):
                break
        self._fill_groups([seat for seat in seats if not self._numbers[seat]])
        for name, count in self.counts.items():
            empty = [seat for seat in seats if self._cards[name][seat] < 0]
            if name == "group":
                rest = [ALONE] * len(empty)
                count.dealt[ALONE] += len(empty)
            else:
                rest = list(count.rest(self.total, self._rng.random(len(count.dealt)).tolist()))
                self._rng.shuffle(rest)
            for seat, value in zip(empty, rest, strict=True):
                self._cards[name][seat] = value
        return self._cards, self._numbers

    def _fill_groups(self, seats: list[int]) -> None:
        if IN_GROUP not in self._group.live:
            return
        # Half of the pairs' error is made up for, which keeps those alone within two as well.
        owed = self._group.owed(IN_GROUP, self.total) + self._group.owed(HOLDING_HANDS, self.total) / 2
        wanted = min(max(round(owed), 2) if owed >= 1 else 0, len(seats)) if ALONE in self._group.live else len(seats)
        while wanted >= 2:
            drawn = min(PARTY_SIZES[self._rng.integers(len(PARTY_SIZES))], wanted)
            if wanted - drawn == 1:
                drawn = 3 if wanted == 3 else 5 - drawn if drawn < 4 else 3
            size = next((size for size in range(drawn, 1, -1) if self._form(seats[:size], IN_GROUP)), 0)
            if not size:
                return
            seats, wanted = seats[size:], wanted - size

    def _form(self, seats: Sequence[int], group: int) -> bool:
        chosen = {"group": group}
        for name in (*SHARED, *EMPTY_HANDED * (group == HOLDING_HANDS)):
            if count := self.counts.get(name):
                # A race of exponential clocks: each value comes first in proportion to its share.
                clocks = self._rng.exponential(size=len(count.names)).tolist()
                values = [value for value in count.live if _suits(name, count.names[value], group)]
                values.sort(key=lambda value: clocks[value] / count.shares[value])
                value = next((value for value in values if count.can_give(value, len(seats), self.total)), None)
                if value is None:
                    return False
                chosen[name] = value
        number = max(self._numbers) + 1
        for seat in seats:
            self._numbers[seat] = number
            for name, value in chosen.items():
                self._cards[name][seat] = value
                self.counts[name].dealt[value] += 1
        return True


def _suits(attribute: str, value: str, group: int) -> bool:
    return value == "none" if attribute in EMPTY_HANDED else group != HOLDING_HANDS or value != "looking_at_phone"


def deal_parties(quotas: Quotas, kinds: Ints, heads: Ints, key: Key) -> Parties:
    """For frames with these head counts, whose people are of these kinds. No frame depends on a later one."""
    dealer = _Dealer(quotas, stream(*key, "group"))
    ages = kinds // int(np.prod(SHAPE[1:]))
    parties = Parties({name: np.empty(len(kinds), np.int8) for name in dealer.counts}, np.empty_like(ages), [])
    for index in np.flatnonzero(heads).tolist():
        seats = slice(dealer.total, dealer.total + int(heads[index]))
        cards, parties.numbers[seats] = dealer.frame(ages[seats].tolist())
        for name, values in cards.items():
            parties.cards[name][seats] = values
        if not all(count.is_within(tolerance(name), dealer.total) for name, count in dealer.counts.items()):
            parties.missed.append(index)
    return parties
