"""What a frame of nuScenes' six cameras costs, in CPU seconds, beside one of its front camera alone.

    python -m benchmarks.surround [--frames N] [--set KEY=VALUE ...]

Both rigs have the LiDAR. It times layout, pictures, scan and labels, by day, in one process. The people are made
beforehand, and so are the shapes that a process builds only once. The rigs take turns.
"""

import argparse
import json

from benchmarks.frame_costs import frame_costs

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
    text = SPEC.format(frames=arguments.frames + 1)
    specs = {name: (text, [*overrides, *arguments.set]) for name, overrides in RIGS.items()}
    seconds = frame_costs(specs, arguments.frames, WARMING_STREETS)
    result = {**seconds, "ratio": seconds["six"] / seconds["one"]}
    print(json.dumps({name: round(value, 2) for name, value in result.items()}, indent=2))


if __name__ == "__main__":
    main()
