"""`pedspec.plan_benchmark`: a benchmark's datasets and tasks, and which the cache holds. Nothing is run."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pedspec.engine.cache.store import Address
from pedspec.engine.keys.context import context_for
from pedspec.engine.keys.inventory import StageCount
from pedspec.errors import InputError
from pedspec.evaluation.bench.data import Data, Frames
from pedspec.evaluation.bench.load import load_benchmark
from pedspec.evaluation.bench.scale import scaled
from pedspec.evaluation.bench.tasks import STAGES, Job, Tasks, read_epochs


@dataclass(frozen=True)
class Task:
    id: str  # "train/ROW/SEED", "predict/ROW/SEED/TEST" or "score/ROW/SEED/TEST"
    needs: tuple[str, ...]  # ids, or "rows/ROW" and "tests/TEST" for datasets
    cached: bool
    epochs_done: int = 0  # of an interrupted training

    @property
    def stage(self) -> str:
        return self.id.partition("/")[0]


@dataclass(frozen=True)
class BenchForecast:
    name: str
    scale: float
    seeds: tuple[int, ...]
    rows: dict[str, dict[str, int | None]]  # frames by source; None for all of one that is not here
    tests: dict[str, dict[str, int | None]]
    stages: dict[str, StageCount]  # a frame that several datasets share counts once
    graph: tuple[Task, ...]
    problems: tuple[str, ...]  # with the real data, which would stop `bench`

    def dot(self) -> str:
        edges = (f"  {json.dumps(need)} -> {json.dumps(task.id)};" for task in self.graph for need in task.needs)
        return "\n".join(["digraph pedspec {", "  rankdir=LR;", "  node [shape=box, style=rounded];", *edges, "}", ""])


def plan_benchmark(
    benchmark: str | os.PathLike[str], *, overrides: Sequence[str] = (), scale: float = 1
) -> BenchForecast:
    """Missing data is no error here: it is listed in `problems`."""
    loaded = scaled(load_benchmark(benchmark, overrides), scale)
    data = Data(loaded)
    tasks = Tasks(data)
    # Keys take the hashes of the real files, which are not worth reading while nothing can be cached.
    keyed = not data.problems and tasks.store.holds("train")
    try:
        if keyed:
            data.require()
    except InputError:
        keyed = False
    graph = tuple(task for job in tasks.jobs() for task in _tasks(tasks, job, keyed))
    needed = {need for task in graph if not task.cached for need in task.needs}
    datasets = {f"rows/{name}": frames for name, frames in data.rows.items()}
    datasets |= {f"tests/{name}": frames for name, frames in data.tests.items()}
    counts = Counter((task.stage, task.cached) for task in graph)
    return BenchForecast(
        name=loaded.name,
        scale=scale,
        seeds=loaded.seeds,
        rows={name: frames.counts for name, frames in data.rows.items()},
        tests={name: frames.counts for name, frames in data.tests.items()},
        stages=_frame_stages([frames for name, frames in datasets.items() if name in needed])
        | {stage: StageCount(counts[stage, False], counts[stage, True]) for stage in STAGES},
        graph=graph,
        problems=tuple(data.problems),
    )


def _tasks(tasks: Tasks, job: Job, keyed: bool) -> Iterator[Task]:
    row, trained = job.row, tasks.trained(job) if keyed else None
    if _cannot_succeed(tasks, job, keyed):
        return
    name = f"{row.name}/{job.seed}"
    needs = (f"rows/{row.name}", *([f"train/{row.start}/{job.seed}"] if row.start else []))
    yield Task(f"train/{name}", needs, bool(trained), read_epochs(tasks.training_folder(job)).done if keyed else 0)
    for test in () if trained and trained.failure else tasks.tests_of(row):
        scored = bool(trained and tasks.store.has(tasks.score(job, trained, test)))
        predicted = scored or bool(trained and tasks.store.has(tasks.predict(job, trained, test)))
        dataset = f"tests/{test.name}"
        yield Task(f"predict/{name}/{test.name}", (f"train/{name}", dataset), predicted)
        yield Task(f"score/{name}/{test.name}", (f"predict/{name}/{test.name}", dataset), scored)


def _cannot_succeed(tasks: Tasks, job: Job, keyed: bool) -> bool:
    """Whether it is known to fail without being run."""
    if tasks.data.rows[job.row.name].unfit(job.row.boxes):
        return True
    if (start := tasks.start_of(job)) is None:
        return False
    trained = tasks.trained(start) if keyed else None
    return bool(trained and trained.failure) or _cannot_succeed(tasks, start, keyed)


def _frame_stages(datasets: Sequence[Frames]) -> dict[str, StageCount]:
    addresses: dict[str, set[Address]] = defaultdict(set)
    counts = Counter[tuple[str, bool]]()
    for frames in datasets:
        context, (split,) = context_for(frames.plan.spec), frames.plan.splits
        people = (at for identity in split.everyone for at in (context.texture(identity), context.asset(identity)))
        for at in (*people, *(at for frame in split.with_copies() for at in context.frame(frame).all())):
            if at not in addresses[at.stage]:
                addresses[at.stage].add(at)
                counts[at.stage, context.store.has(at)] += 1
    return {stage: StageCount(counts[stage, False], counts[stage, True]) for stage in addresses}
