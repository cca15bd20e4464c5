"""What a frame of each scenario preset costs, in CPU seconds, beside one of the school zone.

    python -m benchmarks.scenarios [--frames N] [--set KEY=VALUE ...]

It times layout, picture, scan and labels on KITTI's rig, by day, in one process. The people are made beforehand, and
so are the shapes that a process builds only once. Scenarios take turns, so that a busy machine slows them alike.
"""

import argparse
import json
import os
import time

from benchmarks.measure import scratch
from pedspec.engine.keys.context import context_for
from pedspec.engine.tasks.frames import cache_frame
from pedspec.engine.tasks.people import make_figures, prepare_bodies
from pedspec.planner.plan import make_plan
from pedspec.spec.layers import DEFAULT_SCENARIO, presets
from pedspec.spec.load import load_spec
from pedspec.streams import stream
from pedspec.world.roads.street_mesh import street_world
from pedspec.world.roads.street_rules import lay_street

SPEC = """\
pedspec: 1
splits: {{train: {{frames: {frames}}}}}
population: {{identities: 40, textures: {{backend: painted}}}}
scenarios: [{{use: {name}, time: day}}]
"""
WARMING_STREETS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=10)
    parser.add_argument("--set", action="append", default=[])
    arguments = parser.parse_args()
    with scratch() as (folder, environment):
        os.environ.update(environment)
        jobs = {}
        for name in presets("scenario"):
            (folder / "spec.yaml").write_text(SPEC.format(frames=arguments.frames + 1, name=name))
            spec = load_spec(folder / "spec.yaml", arguments.set)
            context, frames = context_for(spec), list(make_plan(spec).splits[0].frames_in(0, arguments.frames + 1))
            prepare_bodies(context)
            make_figures(context, list(dict.fromkeys(person for frame in frames for person in frame.everyone)))
            for index in range(WARMING_STREETS):
                street_world(lay_street(frames[0].scenario.street, stream("warming", name, index)))
            cache_frame(context, frames.pop())
            jobs[name] = context, frames
        seconds = dict.fromkeys(jobs, 0.0)
        for index in range(arguments.frames):
            for name, (context, frames) in jobs.items():
                start = time.process_time()
                cache_frame(context, frames[index])
                seconds[name] += (time.process_time() - start) / arguments.frames
    result = {
        name: {"seconds": round(each, 3), "ratio": round(each / seconds[DEFAULT_SCENARIO], 2)}
        for name, each in seconds.items()
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
