"""One of a spec's frames as triangles and light, for whoever draws or saves it outside a compile."""

from pedspec.engine.preview import split_named
from pedspec.engine.run.executor import LocalExecutor
from pedspec.engine.run.pipeline import open_pipeline
from pedspec.engine.tasks.frames import lit_world
from pedspec.errors import InputError
from pedspec.model.light import Lighting
from pedspec.model.spec import Spec
from pedspec.model.world import World
from pedspec.planner.plan import make_plan
from pedspec.progress import Progress


def still(spec: Spec, index: int, split: str | None = None, progress: Progress | None = None) -> tuple[World, Lighting]:
    """The synthetic frame with this index in a split, by default the first. It shares a compile's cache."""
    chosen = split_named(make_plan(spec), split)
    if not 0 <= index < chosen.frames:
        raise InputError(f"there is no frame {index}: {chosen.name} has {chosen.frames} synthetic frames, from 0")
    [frame] = chosen.frames_in(index, index + 1)
    with open_pipeline(spec, LocalExecutor(1), progress) as pipeline:
        pipeline.make_people(frame.people)
        return lit_world(pipeline.recipe, frame)
