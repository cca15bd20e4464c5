"""`pedspec.compile`: a spec to a dataset directory."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pedspec.dataset.output import Output, open_output
from pedspec.planner.graph import task_graph
from pedspec.planner.plan import Plan, make_plan
from pedspec.run.inventory import StageCount, take_inventory
from pedspec.run.pipeline import Pipeline, Progress, open_pipeline
from pedspec.run.provenance import provenance
from pedspec.spec.load import load_spec


@dataclass(frozen=True)
class Compiled:
    output: Path
    frames: int
    pedestrians: int
    stages: dict[str, StageCount]
    devices: dict[str, str]  # that made the faces ("texture") and the pictures ("camera")
    seconds: float


def compile(
    spec: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    overrides: Sequence[str] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Compiled:
    """Make the dataset that a spec describes, running only what the cache lacks.

    `overrides` are "key.path=value", as `--set` takes them. `jobs` is the number of worker processes, by default one
    a core; it does not change a byte of the output.
    """
    start = time.perf_counter()
    plan = make_plan(load_spec(spec, overrides))
    graph = task_graph(plan)
    with open_output(output) as directory, open_pipeline(plan.spec, jobs, progress) as pipeline:
        written = not directory.is_current(pipeline.recipe.dataset_key())
        if written:
            _write(plan, pipeline, directory)
    ran = {**pipeline.ledger.tasks, "export": graph.tasks("export") * written}
    return Compiled(
        output=Path(output),
        frames=sum(split.frames for split in plan.splits),
        pedestrians=sum(split.pedestrians for split in plan.splits),
        stages={
            stage: StageCount(ran.get(stage, 0), max(graph.tasks(stage) - ran.get(stage, 0), 0))
            for stage in graph.stages
        },
        devices=dict(pipeline.recipe.devices),
        seconds=round(time.perf_counter() - start, 2),
    )


def _write(plan: Plan, pipeline: Pipeline, directory: Output) -> None:
    identities = [identity for split in plan.splits for identity in split.identities]
    pipeline.make_people(identities)
    graph = task_graph(plan)
    inventory = take_inventory(pipeline.recipe, plan)
    if inventory.cached["camera"] < graph.tasks("camera") and pipeline.confirm_device("camera"):
        inventory = take_inventory(pipeline.recipe, plan)
    frames = pipeline.frames(
        (frame for split in plan.splits for frame in split.frames_in()),
        unfinished=graph.tasks("scene") - inventory.finished_frames,
    )
    made_from = provenance(pipeline.recipe, pipeline.rejects(identities))
    directory.write(plan.spec, made_from, frames, pipeline.recipe.dataset_key())
    pipeline.machine.note_rates(pipeline.ledger)
