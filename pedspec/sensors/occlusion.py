"""What each person would show to a sensor alone, and who hides whom."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.sensors.views import View

NOBODY = -1
_WHEELED = -2  # less the index of the person who brings it
_BLOCK_BITS = 7
_BLOCK = 1 << _BLOCK_BITS  # rays


@dataclass(frozen=True, eq=False)
class Silhouette:
    """The rays that would hit a person who stood alone."""

    rays: Ints  # (N,) rising
    distance_m: Floats  # (N,)
    triangles: Ints  # (N,)
    clear: Bools  # (N,) no part of the street is in the way, nor what the person wheels
    wheeled: "Silhouette | None" = None  # the rays that meet their pushchair or scooter before them
    bodily: Bools | None = None  # (N,) for someone with gear, the rays that meet the person rather than that


class Occlusion:
    """People hiding each other in one view: a depth buffer that knows whose each ray is.

    Most of a large picture has nobody in it, so the buffer holds only the blocks of rays that someone is in. Its first
    block stays empty, and stands for all the others.
    """

    def __init__(self, view: View, silhouettes: Iterable[Silhouette] = ()) -> None:
        self.silhouettes: list[Silhouette] = []
        self._offsets = -np.arange(0, view.count, _BLOCK)  # for each block, from its rays to their slots
        self._nearest_m = np.full(_BLOCK, np.inf, np.float32)
        self._owner = np.full(_BLOCK, NOBODY, np.int16)
        self._held = WeakKeyDictionary[Silhouette, Ints]()  # the slots of each that there is room for
        silhouettes = list(silhouettes)
        self._hold(silhouettes)
        for silhouette in silhouettes:
            self._draw(silhouette)

    def in_front(self, silhouette: Silhouette) -> Bools:
        """Which of a newcomer's rays nothing would hide."""
        return self._in_front(silhouette, self._slots(silhouette.rays))

    def add_on_trial(self, newcomers: Sequence[Silhouette]) -> tuple[list[int], Callable[[], None]]:
        """Add them all. Returns the earlier people whom they overlap, and a function that takes them out again."""
        slots = np.concatenate(self._hold(newcomers))
        nearest_m, owners, count = self._nearest_m[slots], self._owner[slots], len(self.silhouettes)
        for silhouette in newcomers:
            self._draw(silhouette)

        def undo() -> None:
            self._nearest_m[slots], self._owner[slots] = nearest_m, owners
            del self.silhouettes[count:]

        return np.bincount(owners[owners > NOBODY]).nonzero()[0].tolist(), undo

    def add(self, silhouette: Silhouette) -> None:
        self._hold([silhouette])
        self._draw(silhouette)

    def surfaces(self) -> Iterator[tuple[int, Silhouette, Bools, int]]:
        """Each person and each wheeled thing: whose mesh it is in, its rays, which of them show, and who owns those."""
        for index, silhouette in enumerate(self.silhouettes):
            yield index, silhouette, self.shown(index), index
            if wheeled := silhouette.wheeled:
                yield index, wheeled, self._owner[self._held[wheeled]] == _WHEELED - index, NOBODY

    def shown(self, index: int) -> Bools:
        """Which of a person's rays nothing hides."""
        return self._owner[self._held[self.silhouettes[index]]] == index

    def _slots(self, rays: Ints) -> Ints:
        return rays + self._offsets.take(rays >> _BLOCK_BITS)

    def _hold(self, silhouettes: Sequence[Silhouette]) -> list[Ints]:
        """Make room for them and for what they wheel. Returns the slots of each."""
        parts = [part for each in silhouettes for part in (each, each.wheeled) if part]
        wanted = np.zeros(len(self._offsets), bool)
        for part in parts:
            wanted[part.rays >> _BLOCK_BITS] = True
        blocks = wanted.nonzero()[0]
        if len(new := blocks[self._slots(blocks * _BLOCK) == 0]):
            self._offsets[new] = len(self._owner) + _BLOCK * (np.arange(len(new)) - new)
            self._nearest_m = np.append(self._nearest_m, np.full(_BLOCK * len(new), np.inf, np.float32))
            self._owner = np.append(self._owner, np.full(_BLOCK * len(new), NOBODY, np.int16))
        for part in parts:
            self._held[part] = self._slots(part.rays)
        return [self._held[part] for part in parts]

    def _in_front(self, silhouette: Silhouette, slots: Ints) -> Bools:
        return silhouette.clear & (silhouette.distance_m < self._nearest_m[slots])

    def _draw(self, silhouette: Silhouette) -> None:
        index = len(self.silhouettes)
        for part, owner in ((silhouette, index), (silhouette.wheeled, _WHEELED - index)):
            if part and len(part.rays):
                front = self._in_front(part, self._held[part])
                slots = self._held[part][front]
                self._nearest_m[slots], self._owner[slots] = part.distance_m[front], owner
        self.silhouettes.append(silhouette)
