"""`pedspec.preview`: a few of a spec's frames, as a compile would make them."""

import os
from collections.abc import Sequence

from pedspec.arrays import Image
from pedspec.errors import InputError
from pedspec.planner.plan import make_plan
from pedspec.report.sheet import contact_sheet
from pedspec.run.pipeline import Progress, open_pipeline
from pedspec.spec.load import load_spec

MAX_FRAMES = 48


def preview(
    spec: str | os.PathLike[str],
    *,
    frames: int = 8,
    split: str | None = None,
    points: bool = True,
    overrides: Sequence[str] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Image:
    """A contact sheet of a split's first frames, with labels and LiDAR points drawn. A later compile reuses them."""
    plan = make_plan(load_spec(spec, overrides))
    splits = {each.name: each for each in plan.splits if each.frames}
    chosen = splits.get(split or next(iter(splits), ""))
    if chosen is None:
        raise InputError(
            f"there are no synthetic frames in {split or 'any split'}. Splits: {', '.join(splits) or 'none'}"
        )
    shown = list(chosen.frames_in(0, min(frames, MAX_FRAMES)))
    with open_pipeline(plan.spec, jobs, progress) as pipeline:
        pipeline.make_people(list(dict.fromkeys(identity for frame in shown for identity in frame.people)))
        if plan.spec.rig.cameras:
            pipeline.confirm_device("camera")
        unfinished = sum(not pipeline.is_finished(pipeline.recipe.frame(frame)) for frame in shown)
        return contact_sheet(pipeline.frames(shown, unfinished), points=points)
