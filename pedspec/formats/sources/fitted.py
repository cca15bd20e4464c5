"""`fitted_to`: which frames of a source without a split a layer was fitted to, so that no split holds them out."""

import heapq
from collections.abc import Iterable, Sequence

from pedspec.backend.reader import Record
from pedspec.formats.sources.index import Index, seeded_place
from pedspec.model.digest import digest
from pedspec.model.spec import FittedTo

_FINGERPRINTS = 8


def fingerprints(records: Iterable[Record]) -> tuple[str, ...]:
    """A few frames by which their source is known again, wherever it lies and whatever a spec calls it."""
    telling = heapq.nsmallest(_FINGERPRINTS, records, key=lambda record: (not record.labels.people, _hash(record)))
    return tuple(map(_hash, telling))


def count_fitted(layers: Sequence[FittedTo], index: Index, records: Sequence[Record]) -> int:
    """How many of a source's `records` a layer may have been fitted to."""
    there = set(map(_hash, index.records)) if layers else set()
    own = [layer for layer in layers if not there.isdisjoint(layer.frames)]
    return sum(any(was_fitted(layer, record) for layer in own) for record in records)


def was_fitted(layer: FittedTo, record: Record) -> bool:
    return seeded_place(layer.seed, record) < layer.share * 2**128


def _hash(record: Record) -> str:
    boxes = sorted(seen.box for person in record.labels.people for seen in person.sightings.values())
    return "f" + digest(record.short_name, [round(edge, 3) for edge in boxes[0]] if boxes else None)[:10]
