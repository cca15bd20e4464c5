"""`pedspec.validate`, for a spec, a benchmark file or a preset's name."""

import os
from collections.abc import Sequence
from pathlib import Path

from pedspec.benchmark.files import BenchmarkLayers, is_benchmark, locate
from pedspec.paths import user_path
from pedspec.spec.diagnostics import Diagnostic, Problems, SpecError
from pedspec.spec.layers import Layers
from pedspec.spec.load import spec_from
from pedspec.spec.tree import Node


def validate(path: str | os.PathLike[str], overrides: Sequence[str] = ()) -> tuple[Diagnostic, ...]:
    """Everything that is wrong with it; nothing if it is fine. No dataset is opened."""
    read: dict[tuple[Path, int], Node] = {}
    try:
        if is_benchmark(path, read):
            from pedspec.benchmark.load import benchmark_from  # a spec has no time for it

            benchmark_from(BenchmarkLayers(Problems(), read), locate(path), overrides)
            return ()
        spec = spec_from(Layers(Problems(), read), user_path(path), overrides)
        if any(scenario.group_quota_at for split in spec.splits for scenario in split.scenarios):
            from pedspec.planner.plan import make_plan  # only a deal can tell whether there is room for the groups

            make_plan(spec)
    except SpecError as error:
        return error.diagnostics
    return ()
