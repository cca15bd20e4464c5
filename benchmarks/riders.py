"""CPU time of a frame with riders, against one with as many pedestrians. Run with OMP_NUM_THREADS=1.

python benchmarks/riders.py [FRAMES]
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pedspec
from pedspec.engine.keys.context import context_for
from pedspec.engine.tasks.frames import cache_frame
from pedspec.engine.tasks.people import make_figures
from pedspec.planner.plan import make_plan

SPEC = """
pedspec: 1
splits: {{train: {{frames: {frames}}}}}
population: {{identities: 12, textures: {{backend: painted}}}}
scenarios: [{{use: crosswalk, pedestrians: {pedestrians}, riders: {riders}}}]
rig: kitti
"""
# Whichever comes first builds the shapes of the street's props, so that one is left out of the result.
CROWDS = {
    "warming": (8, 0),
    "8 pedestrians": (8, 0),
    "6 pedestrians, 2 riders": (6, 2),
    "4 pedestrians, 4 riders": (4, 4),
}


def main(frames: int = 12) -> None:
    seconds, jobs = dict.fromkeys(CROWDS, 0.0), {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spec.yaml")
        for name, (pedestrians, riders) in CROWDS.items():
            path.write_text(SPEC.format(frames=frames + 1, pedestrians=pedestrians, riders=riders))
            spec = pedspec.load_spec(path)
            context, split = context_for(spec), make_plan(spec).splits[0]
            make_figures(context, [one for one in split.everyone if not context.store.get(context.asset(one))])
            # A version of its own keeps it from finding an earlier run's frames in the cache.
            versions = {**context.versions, "scene": folder + name}
            jobs[name] = replace(context, versions=versions), list(split.frames_in())
    for index in range(frames + 1):  # in turns, so that the machine's other work weighs on each alike
        for name, (context, plans) in jobs.items():
            start = time.process_time()
            cache_frame(context, plans[index])
            seconds[name] += (time.process_time() - start) * (index > 0)  # the first compiles the shaders
    del seconds["warming"]
    for name, spent in seconds.items():
        print(f"{name:26}{spent / frames:6.3f} s a frame, {spent / next(iter(seconds.values())):.2f} times the first")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
