"""Sequences of values whose every prefix meets given shares to within one.

After n slots, a value with share p has occurred floor(np) or ceil(np) times. So its k-th entry may lie in any slot
from floor((k-1)/p) + 1 to ceil(k/p): its window. Filling by earliest deadline keeps every entry in its window, but is
periodic, and two periodic sequences lock in phase (every child a girl). So each entry is then moved to a random
place in its window.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.streams import stream

Key = tuple[int | str, ...]

_FIRST_BLOCK, _LARGEST_BLOCK = 1 << 10, 1 << 16  # a small plan is quick, and a large one's arrays stay in cache
_ROUND = tuple((distance, odd) for distance in (1, 2, 1, 3) for odd in (0, 1))  # of an odd-even sort
# Sorting takes a rare entry across its wide window, but favours some slots of a narrow one. Random swaps even it out.
_SORTING_ROUNDS, _RANDOM_ROUNDS = 3, 3
_TICKS = 64  # to a slot
_REACH = 50  # slots that an entry may move each way; twice this and a swap fit in a byte
_FREE = np.iinfo(np.int64).max


def blocks(count: int) -> Iterator[tuple[int, int]]:
    """The start and size of blocks that cover `count` slots. A longer sequence has the same ones, and more."""
    start = 0
    while start < count:
        size = min(max(start, _FIRST_BLOCK), _LARGEST_BLOCK)
        yield start, size
        start += size


def floors(base: int, steps: Ints, rate: Fraction, offset: Fraction = Fraction()) -> Ints:
    """floor((base + steps) * rate + offset), exactly."""
    scale = rate.denominator * offset.denominator
    whole, remainder = divmod(int((base * rate + offset) * scale), scale)
    step = int(rate * scale)
    fits = abs(step) * (int(steps.max(initial=0)) + 1) + scale < 2**62
    return ((steps.astype(np.int64 if fits else object) * step + remainder) // scale + whole).astype(np.int64)


def _windows(share: Fraction, counted: int, entries: int, start: int) -> tuple[Ints, Ints]:
    """The first and last slot, counted from 0 at `start`, of the `entries` that follow the `counted` ones."""
    # Past the horizon a deadline only has to be late, and the tiniest share would overflow.
    spacing = min(1 / share, Fraction(2**40))
    index = np.arange(entries)
    return floors(counted, index, spacing) - start, -floors(counted + 1, index, -spacing) - 1 - start


def by_deadline(shares: Sequence[Fraction], counted: Ints, size: int) -> Ints:
    """The next `size` values after the counts `counted`: each slot gets the open entry whose window ends first."""
    start = int(counted.sum())
    firsts, ranks = [], []
    for value, (share, count) in enumerate(zip(shares, counted.tolist(), strict=True)):
        if share:
            first, last = _windows(share, count, -(-(start + size) * share // 1) - count, start)
            firsts.append(np.maximum(first, 0))
            ranks.append(last * len(shares) + value)
    # All entries go for their first slot at once. The most urgent stays, and the others move on until they find room.
    slot, rank = np.concatenate(firsts), np.concatenate(ranks)
    holder = np.full(size + 1, _FREE)
    while len(slot):
        if (ahead := 4096 // len(slot)) > 8:  # the last few entries are rare ones, with far to go
            room = holder[np.minimum(slot[:, None] + np.arange(ahead), size)] > rank[:, None]
            slot += np.where(room.any(axis=1), room.argmax(axis=1), ahead)
        inside = np.flatnonzero(slot < size)
        slot, rank = slot[inside], rank[inside]
        before = holder[slot]
        np.minimum.at(holder, slot, rank)
        rank = np.where(holder[slot] == rank, before, rank)
        moving = np.flatnonzero(rank != _FREE)
        slot, rank = slot[moving] + 1, rank[moving]
    return (holder[:size] % len(shares)).astype(np.int8)


class Apportioner:
    """One attribute's sequence, a block at a time."""

    def __init__(self, shares: Sequence[Fraction], key: Key) -> None:
        self.shares = shares
        self.counted = np.zeros(len(shares), np.int64)
        self.rng = stream(*key)

    def draw(self, size: int) -> Ints:
        return self.shuffle(by_deadline(self.shares, self.counted, size))

    def draw_across(self, groups: Ints, surplus: Floats) -> Ints:
        """The next block, with each value spread evenly over the slots' groups, as far as the windows allow.

        `groups` is (slots, n): the rows of `surplus` that each slot counts toward. `surplus` is (rows, values): how
        many more of a value a group has had than its share. This goes slot by slot, so it suits short sequences.
        """
        values = by_deadline(self.shares, self.counted, len(groups))
        back, forth, _ = self._take(values)
        slots = np.arange(len(values))
        entries = list(zip(values.tolist(), (slots - back).tolist(), (slots + forth).tolist(), strict=True))
        shares, ties = np.array(self.shares, float), self.rng.random((len(entries), len(self.shares))) / 4
        for slot, rows in enumerate(groups):
            cost = (surplus[rows].sum(axis=0) + ties[slot]).tolist()
            within_reach = range(slot, min(entries[slot][2] + 1, len(entries)))
            best = min((at for at in within_reach if entries[at][1] <= slot), key=lambda at: cost[entries[at][0]])
            entries[slot], entries[best] = entries[best], entries[slot]
            surplus[rows] -= shares
            surplus[rows, entries[slot][0]] += 1
        return np.array([value for value, _, _ in entries], np.int8)

    def shuffle(self, values: Ints, least: Ints | None = None, classes: Bools | None = None) -> Ints:
        """Take `values` as the next block, sort its entries by random goals in their windows, then swap some at random.

        No entry leaves its window, no slot gets a value under its `least`, and only slots of the same `classes` swap.
        """
        values = values.astype(np.int8)
        back, forth, goal = self._take(values)
        for index, (distance, odd) in enumerate(_ROUND * (_SORTING_ROUNDS + _RANDOM_ROUNDS)):
            left, right = slice(0, len(values) - distance), slice(distance, len(values))
            swap = _pairs(distance, odd)[left] & (forth[left] >= distance) & (back[right] >= distance)
            if index < len(_ROUND) * _SORTING_ROUNDS:
                swap &= goal[left] > goal[right] + distance * _TICKS
            else:
                swap &= np.unpackbits(np.frombuffer(self.rng.bytes(len(values) // 8), np.uint8)).view(bool)[left]
            if least is not None:
                swap &= (values[right] >= least[left]) & (values[left] >= least[right])
            if classes is not None:
                swap &= classes[left] == classes[right]
            for column, shift in ((values, 0), (back, distance), (forth, -distance), (goal, -distance * _TICKS)):
                change = (column[right] - column[left] - shift) * swap.view(np.int8)
                column[left] += change
                column[right] -= change
        return values

    def _take(self, values: Ints) -> tuple[Ints, Ints, Ints]:
        """Count these `values`. For each: the slots that it may move back and forth, and the ticks to its goal."""
        start = int(self.counted.sum())
        back, forth = np.zeros((2, len(values)), np.int8)
        goal = np.zeros(len(values), np.int16)
        for value, share in enumerate(self.shares):
            if len(slots := np.flatnonzero(values == value)):
                counted = int(self.counted[value])
                first, last = _windows(share, counted, len(slots), start)
                back[slots], forth[slots] = np.minimum(slots - first, _REACH), np.minimum(last - slots, _REACH)
                wanted = (counted + np.arange(len(slots)) + self.rng.random(len(slots))) / float(share) - start
                goal[slots] = np.floor(np.clip(wanted - slots, -_REACH, _REACH) * _TICKS)
                self.counted[value] += len(slots)
        return back, forth, goal


@cache
def _pairs(distance: int, odd: int) -> Bools:
    """The left slots of pairs that are `distance` apart and share no slot."""
    return np.arange(_LARGEST_BLOCK) // distance % 2 == odd


def count_values(values: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    np.add.at(counts, values, 1)  # bincount would copy bytes to an array eight times their size
    return counts


def apportion(shares: Sequence[Fraction], count: int, key: Key) -> Ints:
    """(count,) indices into `shares`."""
    if 1 in shares or count == 0:
        return np.full(count, np.argmax(np.array(shares)), np.int8)
    apportioner = Apportioner(shares, key)
    return np.concatenate([apportioner.draw(size) for _, size in blocks(count)])[:count]
