"""Pairing the boxes of one frame with those of its other version."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pedspec.dataset.diff.model import SOLID, BoxChange

_NEAR_M = 1.0  # further than this, a box in space with no identity is another person's


class Box(NamedTuple):
    sensor: str
    person: str  # an identity, or a class
    place: tuple[float, ...]
    fields: Mapping[str, Any] | None = None  # whatever else its label says


def changed_boxes(before: Sequence[Box], after: Sequence[Box]) -> list[BoxChange]:
    """Boxes pair up by nearness. If only one differs on each side, it moved, however far it went."""
    old, new = list(before), []
    for box in after:
        if box in old:
            old.remove(box)
        else:
            new.append(box)
    changes = []
    taken_old, taken_new = set(), set()
    for _, i, j in sorted(_candidates(old, new), key=lambda candidate: -candidate[0]):
        if i not in taken_old and j not in taken_new:
            taken_old.add(i)
            taken_new.add(j)
            was, now = old[i], new[j]
            a, b = was.fields or {}, now.fields or {}
            fields = ("class",) * (was.person != now.person) + tuple(k for k in {**a, **b} if a.get(k) != b.get(k))
            still = was.place == now.place
            changes.append(
                BoxChange(now.sensor, was.person, "changed" if still else "moved", was.place, now.place, fields)
            )
    changes += [
        BoxChange(b.sensor, b.person, "removed", b.place, None) for i, b in enumerate(old) if i not in taken_old
    ]
    changes += [BoxChange(b.sensor, b.person, "added", None, b.place) for j, b in enumerate(new) if j not in taken_new]
    return changes


def _candidates(old: Sequence[Box], new: Sequence[Box]) -> Iterator[tuple[float, int, int]]:
    for i, was in enumerate(old):
        for j, now in enumerate(new):
            if was.sensor == now.sensor:
                nearness = _nearness(was, now)
                if nearness > 0 or (was.person == now.person and len(old) == len(new) == 1):
                    yield nearness, i, j


def _nearness(was: Box, now: Box) -> float:
    a, b = was.place, now.place
    if was.sensor == SOLID:
        return 1 - math.dist(a[:3], b[:3]) / _NEAR_M
    if a == b:
        return 1
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    if width <= 0 or height <= 0:
        return 0
    return width * height / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - width * height)
