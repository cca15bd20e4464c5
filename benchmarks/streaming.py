"""Streaming against compiling, in one run; or with `--memory`, what a long stream holds as it goes.

    python -m benchmarks.streaming [--frames 200] [--rounds 2] [--memory] [--set KEY=VALUE ...]

Each time is a whole program. Both start with the spec's people in the cache, and with none of its frames.
"""

import argparse
import json
import shutil
import sys
from pathlib import Path

import psutil

import pedspec
from benchmarks.measure import PEDSPEC, measure, scratch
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--jobs", type=int, help="with --memory")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    overrides = [f"splits.train.frames={arguments.frames}", *arguments.set]
    if arguments.memory:
        memory(overrides, arguments.frames, arguments.jobs)
    else:
        print(json.dumps(speed(overrides, arguments.rounds), indent=2))


if __name__ == "__main__":
    main()
