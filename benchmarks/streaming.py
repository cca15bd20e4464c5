"""Streaming against compiling, in one run; or with `--memory`, what a long stream holds as it goes.

    python -m benchmarks.streaming [--frames 200] [--rounds 2] [--memory | --handover] [--set KEY=VALUE ...]

Each time is a whole program. Both start with the spec's people in the cache, and with none of its frames.
`--handover` gives the most frames a second that a loop can take from any number of workers.
"""

import argparse
import json
import pickle
import shutil
import sys
import time
from collections import deque
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import pedspec
from benchmarks.measure import PEDSPEC, measure, scratch
from pedspec.engine.run.executor import LocalExecutor
from pedspec.model.stages import FRAME_STAGES

SPEC = Path(__file__).with_name("frames.yaml")
STREAM = "import sys, pedspec\nfor frame in pedspec.frames(sys.argv[1], 'train', sys.argv[2:]): pass"
PREPARE = "import sys, pedspec\nnext(pedspec.frames(sys.argv[1], 'train', sys.argv[2:]))"


def speed(overrides: list[str], rounds: int) -> dict[str, object]:
    seconds: dict[str, list[float]] = {"stream": [], "compile": []}
    with scratch() as (folder, environment):
        measure([sys.executable, "-c", PREPARE, SPEC, *overrides], environment)
        commands = {
            "stream": [sys.executable, "-c", STREAM, SPEC, *overrides],
            "compile": [*PEDSPEC, "compile", SPEC, "-o", folder / "dataset", *(f"--set={each}" for each in overrides)],
        }
        for _ in range(rounds):
            for name, command in commands.items():
                seconds[name].append(round(measure(command, environment).seconds, 2))
            for made in (folder / "dataset", *(folder / "cache/results" / stage for stage in FRAME_STAGES)):
                shutil.rmtree(made, ignore_errors=True)
    return {"seconds": seconds, "stream_rate_over_compile": round(min(seconds["compile"]) / min(seconds["stream"]), 3)}


def memory(overrides: list[str], frames: int, jobs: int | None) -> None:
    """Prints resident megabytes after each tenth of the frames."""
    own = psutil.Process()
    for done, _ in enumerate(pedspec.frames(SPEC, "train", overrides, jobs), 1):
        if done % max(frames // 10, 1) == 0:
            worker = max(child.memory_info().rss for child in own.children())
            print(json.dumps({"frames": done, "loop_mb": own.memory_info().rss // 10**6, "worker_mb": worker // 10**6}))


@cache
def unpickled(path: Path) -> object:
    return pickle.loads(path.read_bytes())


def handover(overrides: list[str], frames: int) -> float:
    """Workers return one frame again and again, so that making it takes no time."""
    with TemporaryDirectory() as folder, closing(LocalExecutor()) as executor:
        (path := Path(folder, "frame")).write_bytes(pickle.dumps(next(pedspec.frames(SPEC, "train", overrides))))
        for _ in range(2):  # the first round starts the workers
            start = time.perf_counter()
            tasks = deque(executor.submit("benchmarks.streaming:unpickled", path) for _ in range(frames))
            while tasks:
                tasks.popleft().result()
        return frames / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--handover", action="store_true")
    parser.add_argument("--jobs", type=int, help="with --memory")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    overrides = [f"splits.train.frames={arguments.frames}", *arguments.set]
    if arguments.memory:
        memory(overrides, arguments.frames, arguments.jobs)
    elif arguments.handover:
        print(f"{handover(overrides, arguments.frames):.0f} frames a second")
    else:
        print(json.dumps(speed(overrides, arguments.rounds), indent=2))


if __name__ == "__main__":
    main()
