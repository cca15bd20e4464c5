"""`pedspec.bench`: a benchmark to its results."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pedspec.backend.paths import user_path
from pedspec.engine.keys.inventory import StageCount
from pedspec.engine.run.executor import choose_executor
from pedspec.engine.run.real import refuse_overlap
from pedspec.errors import PedspecError
from pedspec.evaluation.bench.data import Data
from pedspec.evaluation.bench.files import locate
from pedspec.evaluation.bench.load import load_benchmark
from pedspec.evaluation.bench.output import REPORT, RESULTS, TABLE, check_output, write_output
from pedspec.evaluation.bench.page import render_page
from pedspec.evaluation.bench.results import Results, gather, weights_stem
from pedspec.evaluation.bench.runner import open_runner
from pedspec.evaluation.bench.scale import scaled
from pedspec.evaluation.bench.table import render_table
from pedspec.evaluation.bench.tasks import STAGES, Tasks
from pedspec.model.progress import Progress
from pedspec.spec.layers import presets
from pedspec.words import suggestion


@dataclass(frozen=True)
class Benched:
    output: Path
    results: Results
    stages: dict[str, StageCount]  # a compile's stages appear only if a dataset was needed
    seconds: float
    ok: bool  # whether no training or prediction failed


def bench(
    benchmark: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    scale: float = 1,
    overrides: Sequence[str] = (),
    jobs: int | None = None,
    executor: str | None = None,
    address: str | None = None,
    progress: Progress | None = None,
) -> Benched:
    """Train each row of a preset or a benchmark file, and score it on every test set. Only what the cache lacks is run.

    `scale` shrinks frames, epochs and models for a trial. `jobs` is the number of cores, by default all of them.
    `executor` and `address` say where datasets are compiled, as in `compile`. Training stays on this machine.
    """
    start, root = time.perf_counter(), user_path(output)
    if not locate(benchmark).exists():
        raise PedspecError(f"{benchmark} is no file and no preset. {suggestion(str(benchmark), presets('benchmark'))}")
    loaded = scaled(load_benchmark(benchmark, overrides), scale)
    check_output(root, (weights_stem(row.name, seed) for row in loaded.rows for seed in loaded.seeds))
    workers = choose_executor(executor, address, jobs)
    data = Data(loaded, progress)
    refuse_overlap(root, data.draws)
    data.require()
    tasks = Tasks(data)
    with open_runner(tasks, jobs, workers, progress or (lambda *_: None)) as runner:
        outcomes = runner.run()
        results = gather(tasks, outcomes)
        pages = {
            RESULTS: msgspec.json.format(msgspec.json.encode(results)) + b"\n",
            TABLE: render_table(results),
            REPORT: render_page(results).encode(),
        }
        files = [outcome.weights for outcome in outcomes if outcome.weights]
        write_output(root, pages, dict(zip(results.weights, files, strict=True)))
    order = (*(stage for stage in runner.ran if stage not in STAGES), *STAGES)
    stages = {stage: StageCount(runner.ran[stage], runner.cached[stage]) for stage in order}
    ok = all(outcome.weights and not outcome.failed_on for outcome in outcomes)
    return Benched(root, results, stages, round(time.perf_counter() - start, 2), ok)
