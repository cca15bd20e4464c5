"""What is dealt for each appearance of a person. Only what a spec asks for is dealt, or takes any memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pedspec.arrays import Bools, Ints
from pedspec.people.identity import Identity
from pedspec.people.looks import LOOKS, look_of
from pedspec.planner.dealing import Key, count_values, deal
from pedspec.planner.groups import EMPTY_HANDED, HOLDING_HANDS, Grouping
from pedspec.planner.model import Role
from pedspec.spec.model import ATTRIBUTES, Quotas

_OF_LAYOUT = ("activity", "group", "visibility", "distance")
_UNASKED = -1
_FRAMES_AT_ONCE = 1 << 14


@dataclass(frozen=True, eq=False)
class Roles:
    """A split's cards: for each pedestrian, an index into each attribute's `values`."""

    pedestrians: int
    cards: dict[str, Ints] = field(default_factory=dict)  # by attribute; "party" holds `Grouping.numbers`
    values: dict[str, list[str]] = field(default_factory=dict)  # of all its scenarios, which may have their own bands

    def deal(self, quotas: Quotas, own: Bools, heads: Ints, grouping: Grouping | None, key: Key) -> dict[str, Ints]:
        """Deal to the people `own`, who fill frames of these head counts; and count them."""
        dealt: dict[str, Ints] = {}
        if grouping:
            dealt = {**grouping.values, "party": grouping.numbers}
            for name in EMPTY_HANDED if quotas["group"]["holding_hands"] else ():
                none = np.int8(LOOKS[name].index("none"))
                dealt.setdefault(name, np.where(dealt["group"] == HOLDING_HANDS, none, np.int8(_UNASKED)))
        for name, shares in quotas.items():
            if name not in ATTRIBUTES and name not in dealt:
                dealt[name] = deal(list(shares.values()), int(heads.sum()), (*key, name))
        if "visibility" in dealt and dealt.keys() & {"party", "distance"}:
            start = 0
            for block in np.array_split(heads, len(heads) // _FRAMES_AT_ONCE + 1):
                seats = slice(start, start := start + int(block.sum()))
                _spare_cover({name: cards[seats] for name, cards in dealt.items()}, block)
        for name, cards in dealt.items():
            if name in _OF_LAYOUT:
                known = self.values[name] = list(dict.fromkeys([*self.values.get(name, ()), *quotas[name]]))
                cards = np.array([known.index(value) for value in quotas[name]], np.int8)[cards]
            self.cards.setdefault(name, np.full(self.pedestrians, _UNASKED, np.int8))[own] = cards
        return {name: count_values(dealt[name], len(quotas[name])) for name in quotas if name in dealt}

    def of(self, start: int, stop: int) -> tuple[Role, ...]:
        """For the people of one frame; nothing where layout is left free."""
        asked = {name: values for name, values in self.values.items() if stop > start and self.cards[name][start] >= 0}
        return tuple(
            Role(party, **{name: values[self.cards[name][seat]] for name, values in asked.items()})
            for seat, party in enumerate(self._parties(np.arange(start, stop)).tolist() if asked else (), start)
        )

    def agree(self, seats: Ints, other: "Roles", theirs: Ints) -> Bools:
        """Whether each of these pedestrians has the same role as one in another plan."""
        same = self._parties(seats) == other._parties(theirs)
        for name in self.values | other.values:
            same &= self._spelled(name, seats) == other._spelled(name, theirs)
        return same

    def _parties(self, seats: Ints) -> Ints:
        return self.cards["party"][seats].clip(0) if "party" in self.cards else np.zeros(len(seats), np.int8)

    def _spelled(self, name: str, seats: Ints) -> object:
        return np.array([*self.values[name], ""], object)[self.cards[name][seats]] if name in self.values else ""

    def dress(self, pool: Sequence[Identity], people: Ints) -> tuple[list[Identity], Ints]:
        """Each person once for every look that they appear in, and each pedestrian's index into those.

        A card that agrees with someone's own look forces nothing, so that the figure that they have anyway serves.
        """
        asked = [name for name in LOOKS if name in self.cards]
        if not asked:
            return list(pool), people
        own_looks = [look_of(identity) for identity in pool]
        shape = (len(pool), *(len(LOOKS[name]) + 1 for name in asked))
        codes: Ints = people.astype(np.int32 if np.prod(shape) < 2**31 else np.int64)
        for name in asked:
            own = np.array([LOOKS[name].index(look[name]) for look in own_looks], np.int8)
            codes *= len(LOOKS[name]) + 1
            codes += (self.cards[name] + 1) * (self.cards[name] != own[people])
        worn = np.unique(codes)
        dressed = []
        for member, *digits in np.transpose(np.unravel_index(worn, shape)).tolist():
            look = tuple((name, LOOKS[name][digit - 1]) for name, digit in zip(asked, digits, strict=True) if digit)
            dressed.append(replace(pool[member], look=look))
        return dressed, np.searchsorted(worn, codes).astype(np.int32)


def _spare_cover(dealt: dict[str, Ints], heads: Ints) -> None:
    """Give each frame's most visible cards to those who would find no cover.

    First to one person in its nearest band, who has nobody to stand behind and can then hide others. Then to those in
    company, who cannot each have a post in front of them. Cards stay in their frame, so no count changes.
    """
    visibility = dealt["visibility"]
    frames = np.repeat(np.arange(len(heads), dtype=np.int32), heads)
    claims = dealt["party"].copy() if "party" in dealt else np.zeros_like(visibility)
    if "distance" in dealt:
        firsts = (np.cumsum(heads) - heads)[heads > 0]
        claims[np.lexsort((-claims, dealt["distance"], frames))[firsts]] = np.iinfo(np.int8).max
    visibility[np.lexsort((-claims, frames))] = visibility[np.lexsort((-visibility, frames))]
