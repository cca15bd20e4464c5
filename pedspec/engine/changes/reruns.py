"""The tasks that a compile of one plan runs, when the cache holds those of another."""

from collections import Counter
from itertools import chain

import numpy as np

from pedspec.dataset.diff.model import Rerun
from pedspec.engine.cache.store import Address
from pedspec.engine.keys.context import TaskContext
from pedspec.model.arrays import Bools, Ints
from pedspec.model.split_plan import Plan, SplitPlan
from pedspec.planner.graph import task_graph


def reruns(before: Plan, old: TaskContext, after: Plan, new: TaskContext) -> tuple[dict[str, Rerun], int]:
    """By stage, except `export`; and the frames that have a task to run.

    Frames that differ in the same way rerun the same stages, so the keys of one frame speak for all its like.
    """
    missing = Counter(address.stage for address in _people(after, new) - _people(before, old))
    earlier = {split.name: split for split in before.splits}
    frames = 0
    for split in after.splits:
        samples: list[tuple[int, int, list[Address]]] = []  # a frame, how many are like it, and what is cached of it
        shared = 0
        if previous := earlier.get(split.name):
            shared = min(split.frames, previous.frames)
            kinds = _kinds(split.likeness(previous), split.altered[:, :shared], previous.altered[:, :shared])
            samples = [(at, count, list(chain(*_frames(previous, old, at)))) for at, count in kinds]
        added = _kinds(np.zeros(split.frames - shared, np.int64), split.altered[:, shared:])
        samples += [(shared + at, count, []) for at, count in added]
        for index, count, cached in samples:
            for addresses in _frames(split, new, index):
                lacking = [address for address in addresses if address not in cached]
                frames += count * bool(lacking)
                for address in lacking:
                    missing[address.stage] += count
    graph = task_graph(after)
    return {stage: Rerun(missing[stage], graph.tasks(stage) - missing[stage]) for stage in graph.stages}, frames


def _people(plan: Plan, context: TaskContext) -> set[Address]:
    identities = [identity for split in plan.splits for identity in split.everyone]
    return {*map(context.texture, identities), *map(context.asset, identities)}


def _kinds(likeness: Ints, *altered: Bools) -> list[tuple[int, int]]:
    """The first frame and the count of each kind. Frames of a kind are alike, and have the same copies."""
    for row in chain(*altered):
        likeness = 2 * np.unique(likeness, return_inverse=True)[1] + row
    _, firsts, counts = np.unique(likeness, return_index=True, return_counts=True)
    return list(zip(firsts.tolist(), counts.tolist(), strict=True))


def _frames(split: SplitPlan, context: TaskContext, index: int) -> list[list[Address]]:
    """Of a frame, and of each of its copies."""
    return [context.frame(frame).all() for frame in split.with_copies(index, index + 1)]
