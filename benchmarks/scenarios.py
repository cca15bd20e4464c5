"""What a frame of each scenario preset costs, in CPU seconds, beside one of the school zone.

    python -m benchmarks.scenarios [--frames N] [--set KEY=VALUE ...]

It times layout, picture, scan and labels on KITTI's rig, by day, in one process. The people are made beforehand, and
so are the shapes that a process builds only once. Scenarios take turns, so that a busy machine slows them alike.
"""

import argparse
import json

from benchmarks.frame_costs import frame_costs
from pedspec.spec.layers import DEFAULT_SCENARIO, presets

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
    specs = {name: (SPEC.format(frames=arguments.frames + 1, name=name), arguments.set) for name in presets("scenario")}
    seconds = frame_costs(specs, arguments.frames, WARMING_STREETS)
    result = {
        name: {"seconds": round(each, 3), "ratio": round(each / seconds[DEFAULT_SCENARIO], 2)}
        for name, each in seconds.items()
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
