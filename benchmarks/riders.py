"""CPU time of a frame with riders, against one with as many pedestrians. Run with OMP_NUM_THREADS=1.

python benchmarks/riders.py [FRAMES]
"""

import sys
import tempfile
import time
from pathlib import Path

import pedspec

SPEC = """
pedspec: 1
splits: {{train: {{frames: {frames}}}}}
population: {{identities: 12, textures: {{backend: painted}}}}
scenarios: [{{use: crosswalk, pedestrians: {pedestrians}, riders: {riders}}}]
rig: kitti
"""
CROWDS = {"8 pedestrians": (8, 0), "6 pedestrians, 2 riders": (6, 2), "4 pedestrians, 4 riders": (4, 4)}


def main(frames: int = 12) -> None:
    seconds = dict.fromkeys(CROWDS, 0.0)
    with tempfile.TemporaryDirectory() as folder:
        streams = {}
        for number, (name, (pedestrians, riders)) in enumerate(CROWDS.items()):
            path = Path(folder, f"{number}.yaml")
            path.write_text(SPEC.format(frames=frames + 1, pedestrians=pedestrians, riders=riders))
            streams[name] = iter(pedspec.frames(path, "train", jobs=1))
            next(streams[name])  # which builds everyone's figure, and compiles the shaders
        for _ in range(frames):  # in turns, so that the machine's other work weighs on each alike
            for name, stream in streams.items():
                start = time.process_time()
                next(stream)
                seconds[name] += time.process_time() - start
    for name, spent in seconds.items():
        print(f"{name:26}{spent / frames:6.3f} s a frame, {spent / next(iter(seconds.values())):.2f} times the first")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
