"""CPU seconds a frame for several specs, which take turns so that a busy machine slows them alike."""

import os
import time
from collections.abc import Mapping, Sequence

from benchmarks.measure import scratch
from pedspec.engine.keys.context import context_for
from pedspec.engine.tasks.frames import cache_frame
from pedspec.engine.tasks.people import make_figures, prepare_bodies
from pedspec.planner.plan import make_plan
from pedspec.spec.load import load_spec
from pedspec.streams import stream
from pedspec.world.roads.street_mesh import street_world
from pedspec.world.roads.street_rules import lay_street


def frame_costs(specs: Mapping[str, tuple[str, Sequence[str]]], count: int, warming_streets: int) -> dict[str, float]:
    """Each spec is its text and its overrides. It needs one frame more than `count`, which is not timed."""
    with scratch() as (folder, environment):
        os.environ.update(environment)
        jobs = {}
        for name, (text, overrides) in specs.items():
            (folder / "spec.yaml").write_text(text)
            spec = load_spec(folder / "spec.yaml", overrides)
            context, frames = context_for(spec), list(make_plan(spec).splits[0].frames_in(0, count + 1))
            prepare_bodies(context)
            make_figures(context, list(dict.fromkeys(person for frame in frames for person in frame.everyone)))
            for index in range(warming_streets):
                street_world(
                    lay_street(frames[0].scenario.street, stream("warming", name, index), assets=context.assets)
                )
            cache_frame(context, frames.pop())
            jobs[name] = context, frames
        seconds = dict.fromkeys(jobs, 0.0)
        for index in range(count):
            for name, (context, frames) in jobs.items():
                start = time.process_time()
                cache_frame(context, frames[index])
                seconds[name] += (time.process_time() - start) / count
    return seconds
