"""What a plan delivers, counted, beside what was asked."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pedspec.model.arrays import Ints
from pedspec.model.spec import ATTRIBUTES, Quotas, Shares
from pedspec.model.split_plan import CrossRow, QuotaRow
from pedspec.planner.kinds import SHAPE, kind_shares


@dataclass(frozen=True)
class Group:
    """Pedestrians who are counted together."""

    name: str | None
    quotas: Quotas
    counts: Ints  # (kinds,)
    others: Mapping[str, Ints]  # (values,) for each quota beyond `ATTRIBUTES`


def share_rows(split: str, group: str | None, attribute: str, shares: Shares, counts: Ints) -> Iterator[QuotaRow]:
    for (value, asked), planned in zip(shares.items(), counts.tolist(), strict=True):
        yield QuotaRow(split, group, attribute, value, asked, planned, int(counts.sum()))


def quota_rows(split: str, group: Group) -> Iterator[QuotaRow]:
    for axis, attribute in enumerate(ATTRIBUTES):
        counts = np.einsum(group.counts.reshape(SHAPE), range(len(SHAPE)), [axis])
        yield from share_rows(split, group.name, attribute, group.quotas[attribute], counts)
    for attribute, counts in group.others.items():
        yield from share_rows(split, group.name, attribute, group.quotas[attribute], counts)


def blend(groups: list[Group]) -> Group:
    """All groups as one, each weighted by its pedestrians, in the attributes whose values they all apportion."""
    sizes = [int(group.counts.sum()) for group in groups]
    common = {
        attribute: shares
        for attribute, shares in groups[0].quotas.items()
        if all(group.quotas.get(attribute, {}).keys() == shares.keys() for group in groups)
    }
    quotas: Mapping[str, Shares] = common
    if total := sum(sizes):
        weighted = [(Fraction(size, total), group.quotas) for size, group in zip(sizes, groups, strict=True)]
        quotas = {
            attribute: {value: sum((w * q[attribute][value] for w, q in weighted), Fraction()) for value in values}
            for attribute, values in common.items()
        }
    others = {name: np.sum([each.others[name] for each in groups], axis=0) for name in common if name not in ATTRIBUTES}
    return Group(None, quotas, np.sum([group.counts for group in groups], axis=0), others)


def cross_rows(split: str, groups: list[Group]) -> Iterator[CrossRow]:
    planned = np.sum([group.counts for group in groups], axis=0).reshape(SHAPE)
    expected = np.sum([group.counts.sum() * kind_shares(group.quotas) for group in groups], axis=0).reshape(SHAPE)
    for (i, first), (j, second) in itertools.combinations(enumerate(ATTRIBUTES), 2):
        tables = (np.einsum(table, range(len(SHAPE)), [i, j]).ravel().tolist() for table in (expected, planned))
        for values, *counts in zip(itertools.product(ATTRIBUTES[first], ATTRIBUTES[second]), *tables, strict=True):
            yield CrossRow(split, (first, second), values, *counts)
