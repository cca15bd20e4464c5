"""The tasks that a compile of one plan runs, when the cache holds those of another."""

from collections import Counter

import numpy as np

from pedspec.compare.model import Rerun
from pedspec.planner.graph import task_graph
from pedspec.planner.plan import Plan, SplitPlan
from pedspec.run.recipe import Recipe
from pedspec.run.store import Address


def reruns(before: Plan, old: Recipe, after: Plan, new: Recipe) -> tuple[dict[str, Rerun], int]:
    """By stage, except `export`; and the frames that have a task to run.

    Frames that differ in the same way rerun the same stages, so the keys of one frame speak for all its like.
    """
    missing = Counter(address.stage for address in _people(after, new) - _people(before, old))
    earlier = {split.name: split for split in before.splits}
    frames = 0
    for split in after.splits:
        samples: list[tuple[int, int, list[Address]]] = []  # a frame, how many are like it, and what is cached of it
        shared = 0
        if twin := earlier.get(split.name):
            shared = min(split.frames, twin.frames)
            _, firsts, counts = np.unique(split.likeness(twin), return_index=True, return_counts=True)
            samples = [(at, n, _frame(twin, old, at)) for at, n in zip(firsts.tolist(), counts.tolist(), strict=True)]
        if split.frames > shared:
            samples.append((shared, split.frames - shared, []))
        for index, count, cached in samples:
            lacking = [address for address in _frame(split, new, index) if address not in cached]
            frames += count * bool(lacking)
            for address in lacking:
                missing[address.stage] += count
    graph = task_graph(after)
    return {stage: Rerun(missing[stage], graph.tasks(stage) - missing[stage]) for stage in graph.stages}, frames


def _people(plan: Plan, recipe: Recipe) -> set[Address]:
    identities = [identity for split in plan.splits for identity in split.identities]
    return {*map(recipe.texture, identities), *map(recipe.asset, identities)}


def _frame(split: SplitPlan, recipe: Recipe, index: int) -> list[Address]:
    return recipe.frame(next(split.frames_in(index))).all()
