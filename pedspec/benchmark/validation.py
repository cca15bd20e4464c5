"""`pedspec.validate`, for a spec, a benchmark file or a preset's name."""

import os
from collections.abc import Sequence

from pedspec.benchmark.files import is_benchmark
from pedspec.spec import load
from pedspec.spec.diagnostics import Diagnostic, SpecError


def validate(path: str | os.PathLike[str], overrides: Sequence[str] = ()) -> tuple[Diagnostic, ...]:
    """Everything that is wrong with it; nothing if it is fine. No dataset is opened."""
    try:
        if is_benchmark(path):
            from pedspec.benchmark.load import load_benchmark  # a spec has no time for it

            load_benchmark(path, overrides)
            return ()
        spec = load.load_spec(path, overrides)
        if any(scenario.group_quota_at for split in spec.splits for scenario in split.scenarios):
            from pedspec.planner.plan import make_plan  # only a deal can tell whether there is room for the groups

            make_plan(spec)
    except SpecError as error:
        return error.diagnostics
    return ()
