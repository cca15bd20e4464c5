"""`pedspec.validate`, for a spec, a benchmark file or a preset's name."""

import os
from collections.abc import Sequence
from pathlib import Path

from pedspec.evaluation.bench.files import BenchmarkLayers, is_benchmark, locate
from pedspec.planner.validation import validate as validate_spec
from pedspec.spec.diagnostics import Diagnostic, Problems, SpecError
from pedspec.spec.tree import Node


def validate(path: str | os.PathLike[str], overrides: Sequence[str] = ()) -> tuple[Diagnostic, ...]:
    """Everything that is wrong with it; nothing if it is fine. No dataset is opened."""
    read: dict[tuple[Path, int], Node] = {}
    if not is_benchmark(path, read):
        return validate_spec(path, overrides, read)
    from pedspec.evaluation.bench.load import benchmark_from  # a spec has no time for it

    try:
        benchmark_from(BenchmarkLayers(Problems(), read), locate(path), overrides)
    except SpecError as error:
        return error.diagnostics
    return ()
