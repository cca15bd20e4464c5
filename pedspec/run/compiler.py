"""`pedspec.compile`: a spec to a dataset directory."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pedspec.compare.locked import require_locked
from pedspec.dataset.lock import LOCK
from pedspec.dataset.output import Output, open_output
from pedspec.errors import PedspecError
from pedspec.paths import user_path
from pedspec.planner.graph import task_graph
from pedspec.planner.mix import Draw, draw_real, notes
from pedspec.planner.plan import Plan, make_plan
from pedspec.run.inventory import StageCount, take_inventory
from pedspec.run.pipeline import Pipeline, Progress, open_pipeline
from pedspec.run.provenance import provenance
from pedspec.run.real import RealFrames, check_real, refuse_overlap
from pedspec.run.recipe import recipe_for
from pedspec.spec.load import load_spec


@dataclass(frozen=True)
class Compiled:
    output: Path
    frames: int
    pedestrians: int
    stages: dict[str, StageCount]
    devices: dict[str, str]  # that made the faces ("texture") and the pictures ("camera")
    seconds: float
    notes: tuple[str, ...] = ()  # about its sources


def compile(
    spec: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    overrides: Sequence[str] = (),
    jobs: int | None = None,
    locked: str | os.PathLike[str] | bool = False,
    progress: Progress | None = None,
) -> Compiled:
    """Make the dataset that a spec describes, running only what the cache lacks.

    `overrides` are "key.path=value", as `--set` takes them. `jobs` is the number of worker processes, by default one
    a core; it does not change a byte of the output. `locked` is a lock file, or True for the output's own: if any input
    differs from it, nothing is done.
    """
    start = time.perf_counter()
    if output == "":  # as from an unset variable
        raise PedspecError("the output directory's name is empty. Give a directory, or . for this one.")
    output = user_path(output)
    plan = make_plan(load_spec(spec, overrides))
    draws = draw_real(plan.spec)
    refuse_overlap(output, draws)
    real = check_real(plan.spec, draws, progress)
    if locked:
        lock = Path(output, LOCK) if locked is True else user_path(locked)
        require_locked(lock, plan.spec.resolved, provenance(recipe_for(plan.spec), (), real.inputs))
    result = compile_plan(plan, draws, real, output, jobs, progress)
    return replace(result, seconds=round(time.perf_counter() - start, 2))


def compile_plan(
    plan: Plan,
    draws: Sequence[Draw],
    real: RealFrames,
    output: str | os.PathLike[str],
    jobs: int | None,
    progress: Progress | None,
) -> Compiled:
    """The rest of a compile, once its real frames are drawn and checked."""
    start = time.perf_counter()
    graph = task_graph(plan, draws)
    with open_output(output) as directory, open_pipeline(plan.spec, jobs, progress) as pipeline:
        written = not directory.is_current(real.keyed(pipeline.recipe.dataset_key()))
        if written:
            _write(plan, real, pipeline, directory)
    ran = {**pipeline.ledger.tasks, "export": graph.tasks("export") * written}
    return Compiled(
        output=Path(output),
        frames=graph.tasks("export"),
        pedestrians=sum(split.pedestrians for split in plan.splits) + sum(draw.pedestrians for draw in draws),
        stages={
            stage: StageCount(ran.get(stage, 0), max(graph.tasks(stage) - ran.get(stage, 0), 0))
            for stage in graph.stages
        },
        devices=dict(pipeline.recipe.devices),
        seconds=round(time.perf_counter() - start, 2),
        notes=notes(draws),
    )


def _write(plan: Plan, real: RealFrames, pipeline: Pipeline, directory: Output) -> None:
    identities = [identity for split in plan.splits for identity in split.everyone]
    pipeline.make_people(identities)
    graph = task_graph(plan)
    inventory = take_inventory(pipeline.recipe, plan)
    if inventory.cached["camera"] < graph.tasks("camera") and pipeline.confirm_device("camera"):
        inventory = take_inventory(pipeline.recipe, plan)
    frames = pipeline.frames(
        (frame for split in plan.splits for frame in split.with_copies()),
        unfinished=graph.tasks("scene") - inventory.finished_frames,
    )
    made_from = provenance(pipeline.recipe, pipeline.rejects(identities), real.inputs)
    directory.write(plan.spec, made_from, real.among(frames, plan.spec), real.keyed(pipeline.recipe.dataset_key()))
    pipeline.machine.note_rates(pipeline.ledger)
