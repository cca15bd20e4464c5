"""A split's pool of identities, and which of them each pedestrian is."""

from collections.abc import Sequence

import numpy as np

from pedspec.model.arrays import Floats, Ints
from pedspec.model.identity import Identity
from pedspec.model.spec import AGE_YEARS, ATTRIBUTES, Split
from pedspec.planner.kinds import KINDS, kind_shares
from pedspec.streams import stream

_FRAMES_AT_ONCE = 1 << 14  # which bounds the memory for sorting
# (kinds, values): 1 where a kind has a value of an attribute.
_HAS = np.array([[kind[a] == v for a, vs in enumerate(ATTRIBUTES.values()) for v in vs] for kind in KINDS], float)


def expected_kinds(split: Split) -> Floats:
    """(kinds,) shares in the long run, over all its scenarios. They do not depend on `frames`."""
    blend = sum(float(s.people_per_frame) * kind_shares(s.quotas or split.quotas) for s in split.scenarios)
    return blend / total if (total := np.sum(blend)) else kind_shares(split.quotas)


def first_members(shares: Floats, size: int) -> list[int]:
    """The kinds of a pool before it grows: near each attribute's shares, and with as many kinds as those allow."""
    owed, counts = np.where(shares > 0, 0.0, -np.inf), np.zeros(len(KINDS))
    value_shares, values_owed = shares @ _HAS, np.zeros(_HAS.shape[1])
    members = []
    for _ in range(size):
        owed += shares
        values_owed += value_shares
        kind = int(np.argmax(np.round(owed + (counts == 0) + 2 * _HAS @ values_owed, 9)))
        owed[kind] -= 1
        counts[kind] += 1
        values_owed -= _HAS[kind]
        members.append(kind)
    return members


def choose_members(members: list[int], kinds: Ints, offsets: Ints) -> Ints:
    """The member of the pool for each of `kinds`, where frame i has the people from offsets[i] to offsets[i + 1].

    The members of a kind take turns, so a frame's people differ. Where a frame has more of a kind than the pool,
    `members` is appended to, in the order of the frames.
    """
    chosen: Ints = np.empty(len(kinds), np.int32 if len(members) > 20_000 else np.int16)
    turns = np.zeros(len(KINDS), np.int64)
    for first in range(0, len(offsets) - 1, _FRAMES_AT_ONCE):
        bounds = offsets[first : first + _FRAMES_AT_ONCE + 1]
        people = slice(bounds[0], bounds[-1])
        frames = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        order = np.argsort(kinds[people], kind="stable")
        by_kind = np.split(order, np.cumsum(np.bincount(kinds[people], minlength=len(KINDS)))[:-1])
        have = np.bincount(members, minlength=len(KINDS))
        sizes = [_sizes(frames[slots], have[kind]) for kind, slots in enumerate(by_kind)]
        members += [kind for _, kind in sorted(_newcomers(by_kind, sizes, have, frames))]
        member_kinds = np.array(members)
        for kind, slots in enumerate(by_kind):
            turn = (turns[kind] + np.arange(len(slots))) % sizes[kind]
            chosen[people][slots] = np.flatnonzero(member_kinds == kind)[turn]
            turns[kind] += len(slots)
    return chosen


def _sizes(frames: Ints, have: int) -> Ints:
    """How many of a kind the pool has at each of its appearances, which are in the sorted `frames`."""
    in_frame = np.diff(np.flatnonzero(np.diff(frames, prepend=-1, append=-1)))
    return np.repeat(np.maximum.accumulate(np.maximum(in_frame, have)), in_frame)


def _newcomers(by_kind: Sequence[Ints], sizes: list[Ints], have: Ints, frames: Ints) -> list[tuple[int, int]]:
    """The frame and the kind of each member that must be added."""
    return [
        (int(frames[slots[np.searchsorted(sizes[kind], size, side="right")]]), kind)
        for kind, slots in enumerate(by_kind)
        for size in range(have[kind], sizes[kind].max(initial=0))
    ]


def identity(seed: int, split: str, member: int, kind: int, rank: int) -> Identity:
    """Looks follow from the kind and the rank within it, so that a change of quotas keeps most of the pool."""
    age, sex, skin_tone, beard = KINDS[kind]
    rng = stream(seed, split, "identity", *KINDS[kind], rank)
    youngest, beyond = AGE_YEARS[age]
    # Tenths of a year, and under the band's last birthday, so that no rounding moves anyone to the next band.
    age_years = int(rng.integers(youngest * 10, beyond * 10 - 9)) / 10
    return Identity(f"{split}-{member:04}", int(rng.integers(2**63)), age, age_years, sex, skin_tone, beard == "yes")


def shared_face(wearer: Identity, faces: int, seed: int) -> Identity:
    """The owner of one of a few faces. Skin tone and beard show in the texture alone, so they stay the wearer's."""
    split, number = wearer.id.rpartition("-")[0], wearer.seed % faces
    rng = stream(seed, split, "shared face", wearer.skin_tone, wearer.beard, number)
    sex = "male" if wearer.beard else ATTRIBUTES["sex"][rng.integers(2)]
    return Identity(f"{split}-face", int(rng.integers(2**63)), "adult", 30.0, sex, wearer.skin_tone, wearer.beard)
