"""`pedspec.plan`: what a compile would make and what it would cost, without running anything."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from pedspec.planner.graph import Graph, task_graph
from pedspec.planner.mix import Draw, draw_real
from pedspec.planner.plan import Plan, make_plan
from pedspec.run.costs import Machine
from pedspec.run.inventory import StageCount, take_inventory
from pedspec.run.recipe import recipe_for
from pedspec.spec.load import load_spec

_START_UP_SECONDS = 4


@dataclass(frozen=True)
class Forecast:
    plan: Plan
    graph: Graph
    stages: dict[str, StageCount]  # for a new output directory
    jobs: int
    seconds: float
    cache_bytes: int  # added to the cache
    dataset_bytes: int
    draws: tuple[Draw, ...]  # the real frames


def plan(spec: str | os.PathLike[str], *, overrides: Sequence[str] = (), jobs: int | None = None) -> Forecast:
    """Resolve a spec into its people and tasks. The estimates follow this machine's last compiles."""
    planned = make_plan(load_spec(spec, overrides))
    draws = draw_real(planned.spec)
    graph = task_graph(planned, draws)
    recipe = recipe_for(planned.spec)
    cached = take_inventory(recipe, planned).cached
    tasks: dict[str, int] = {stage: graph.tasks(stage) for stage in graph.stages}
    missing = {stage: count - cached[stage] for stage, count in tasks.items()}
    machine = Machine(recipe.store.root, planned.spec)
    to_make, whole = machine.estimate(missing), machine.estimate(tasks)
    jobs = jobs or os.cpu_count() or 1
    return Forecast(
        plan=planned,
        graph=graph,
        stages={stage: StageCount(missing[stage], cached[stage]) for stage in graph.stages},
        jobs=jobs,
        seconds=round(_START_UP_SECONDS + sum(seconds for seconds, _ in to_make.values()) / jobs),
        cache_bytes=round(sum(size for _, size in to_make.values())),
        dataset_bytes=round(sum(whole[stage][1] for stage in ("camera", "lidar", "labels", "dense")))
        + sum(draw.size_bytes() for draw in draws),
        draws=draws,
    )
