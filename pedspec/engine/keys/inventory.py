"""What the store already holds of a plan."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from pedspec.engine.cache.files import Address
from pedspec.engine.keys.recipe import SHELF_FRAMES, Recipe
from pedspec.model.split_plan import Plan
from pedspec.model.stages import FRAME_STAGES


@dataclass(frozen=True)
class StageCount:
    """A stage's tasks: those that a compile runs, and those whose results it finds."""

    run: int
    cached: int


@dataclass(frozen=True)
class Inventory:
    cached: Counter[str]  # tasks, by stage
    finished_frames: int


def take_inventory(recipe: Recipe, plan: Plan) -> Inventory:
    """Frames whose shelf does not exist are not looked at, so the time follows the cache's size, not the plan's."""
    store, cached, finished = recipe.store, Counter[str](), 0
    for split in plan.splits:
        people = {*map(recipe.texture, split.faces), *map(recipe.asset, split.everyone)}  # people may share a face
        for shelf, wanted in groupby(sorted(people, key=_shelf), _shelf):
            keys = store.keys(*shelf)
            cached.update(at.stage for at in wanted if at.key in keys)
        for start in range(0, split.frames, SHELF_FRAMES):
            held = {stage: store.keys(stage, recipe.shelf(split.name, start)) for stage in FRAME_STAGES}
            if not any(held.values()):
                continue
            for frame in split.with_copies(start, min(start + SHELF_FRAMES, split.frames)):
                addresses = recipe.frame(frame).all()
                found = [at.stage for at in addresses if at.key in held[at.stage]]
                cached.update(found)
                finished += len(found) == len(addresses)
    return Inventory(cached, finished)


def _shelf(address: Address) -> tuple[str, str]:
    return address.stage, address.shelf
