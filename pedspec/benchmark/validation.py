"""`pedspec.validate`, for a spec, a benchmark file or a preset's name."""

import os
from collections.abc import Sequence

from pedspec.benchmark.files import is_benchmark
from pedspec.spec import load
from pedspec.spec.diagnostics import Diagnostic, SpecError


def validate(path: str | os.PathLike[str], overrides: Sequence[str] = ()) -> tuple[Diagnostic, ...]:
    """Everything that is wrong with it; nothing if it is fine. No dataset is opened."""
    if not is_benchmark(path):
        return load.validate(path, overrides)
    from pedspec.benchmark.load import load_benchmark  # a spec has no time for it

    try:
        load_benchmark(path, overrides)
    except SpecError as error:
        return error.diagnostics
    return ()
