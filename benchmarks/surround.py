"""What a frame of nuScenes' six cameras costs, in CPU seconds, beside one of its front camera alone.

    python -m benchmarks.surround [--frames N] [--set KEY=VALUE ...]

Both rigs have the LiDAR. It times layout, pictures, scan and labels, by day, in one process. The people are made
beforehand, and so are the shapes that a process builds only once. The rigs take turns.
"""

import argparse
import json
import os
import time
from collections import Counter

from benchmarks.measure import scratch
from pedspec.engine.keys.context import context_for
from pedspec.engine.tasks.frames import cache_frame
from pedspec.engine.tasks.people import make_figures, prepare_bodies
from pedspec.planner.plan import make_plan
from pedspec.spec.load import load_spec
from pedspec.streams import stream
from pedspec.world.roads.street_mesh import street_world
from pedspec.world.roads.street_rules import lay_street

SPEC = """\
pedspec: 1
splits: {{train: {{frames: {frames}}}}}
population: {{identities: 12, textures: {{backend: painted}}}}
scenarios: [{{use: school_zone, time: day}}]
rig: nuscenes
"""
OTHER_CAMERAS = ("front_left", "front_right", "back", "back_left", "back_right")
RIGS = {"one": [f"rig.cameras.{name}=null" for name in OTHER_CAMERAS], "six": []}
WARMING_STREETS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=6)
    parser.add_argument("--set", action="append", default=[])
    arguments = parser.parse_args()
    with scratch() as (folder, environment):
        os.environ.update(environment)
        (folder / "spec.yaml").write_text(SPEC.format(frames=arguments.frames + 1))
        jobs = {}
        for name, overrides in RIGS.items():
            spec = load_spec(folder / "spec.yaml", [*overrides, *arguments.set])
            context, frames = context_for(spec), list(make_plan(spec).splits[0].frames_in())
            prepare_bodies(context)
            make_figures(context, list(dict.fromkeys(person for frame in frames for person in frame.everyone)))
            for index in range(WARMING_STREETS):
                street_world(lay_street(frames[0].scenario.street, stream("warming", name, index)))
            cache_frame(context, frames.pop())
            jobs[name] = context, frames
        seconds: Counter[str] = Counter()
        for index in range(arguments.frames):
            for name, (context, frames) in jobs.items():
                start = time.process_time()
                cache_frame(context, frames[index])
                seconds[name] += (time.process_time() - start) / arguments.frames
    result = {**seconds, "ratio": seconds["six"] / seconds["one"]}
    print(json.dumps({name: round(value, 2) for name, value in result.items()}, indent=2))


if __name__ == "__main__":
    main()
