"""A frame's number, which no count changes.

The sixth digit from the right is the split's. In a split with real frames, each source takes its turn at the upper
half of every hundred thousand. A copy has its change's two digits in front of its base frame's seven.
"""

from pedspec.model.spec import STANDARD_SPLITS, Change, Spec, Split

_RUN = 100_000


def slot(spec: Spec, split: Split) -> int:
    others = sorted(each.name for each in spec.splits if each.name not in STANDARD_SPLITS)
    return [*STANDARD_SPLITS, *others].index(split.name)


def synthetic_number(slot: int, index: int, mixed: bool) -> int:
    laps, place = divmod(index, _RUN // 2 if mixed else _RUN)
    return (laps * 10 + slot) * _RUN + place


def copy_number(base: int, change: Change) -> int:
    return change.code * 100 * _RUN + base


def real_number(slot: int, split: Split, source: str, index: int) -> int:
    return synthetic_number(slot, index * len(split.real) + list(split.real).index(source), True) + _RUN // 2
