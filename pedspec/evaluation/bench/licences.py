"""The terms that bear on a row's weights: its trainer's, and those of all that it learned from."""

from collections.abc import Iterator
from dataclasses import dataclass

from pedspec.engine.keys.context import context_for
from pedspec.engine.keys.provenance import provenance
from pedspec.engine.keys.versions import option_paths
from pedspec.evaluation.bench.data import Data
from pedspec.evaluation.bench.model import Row


@dataclass(frozen=True)
class Licence:
    of: str
    terms: str
    commercial: bool = True  # whether commercial use is known to be allowed, on those terms

    def __str__(self) -> str:
        return f"{self.of}: {self.terms}" + ("" if self.commercial else ", not cleared for commercial use")


def weights_licences(row: Row, data: Data) -> list[Licence]:
    """Fine-tuned weights keep the terms of those that they started from."""
    starts = (weights_licences(start, data) for start in data.benchmark.rows if start.name == row.start)
    return list(dict.fromkeys([*_own(row, data), *next(starts, ())]))


def _own(row: Row, data: Data) -> Iterator[Licence]:
    yield Licence(f"the {row.backend.name} backend", row.backend.licence)
    yield from (Licence(path.name, "not stated", False) for path in option_paths(row.backend, row.detector).values())
    made_from = provenance(context_for(row.spec), (), data.rows[row.name].real.inputs)
    yield from (Licence("synthetic frames", backend.licence) for backend in made_from.backends)
    yield from (
        Licence(each.name, each.licence, each.commercial) for each in made_from.inputs if each.licence != "none"
    )
