"""One core against two, and Ray against the local pool, in one run.

    python -m benchmarks.executors [--frames 1000] [--set KEY=VALUE ...]

Each time is the whole command on an empty cache, confined to its cores with `taskset`. It needs the `cluster` extra.
"""

import argparse
import json
import os
from pathlib import Path

from benchmarks.measure import PEDSPEC, measure, scratch

SPEC = Path(__file__).with_name("frames.yaml")


def timed(executor: str, cores: int, frames: int, options: list[str]) -> tuple[float, bytes]:
    """Seconds, and the dataset's lock, which hashes all its files."""
    confined = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]
    job = ["--executor", executor, "--jobs", str(cores), "--set", f"splits.train.frames={frames}", *options]
    with scratch() as (folder, environment):
        took = measure([*confined, *PEDSPEC, "compile", SPEC, "-o", folder / "dataset", *job], environment)
        return took.seconds, (folder / "dataset" / "pedspec.lock").read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=1000)
    arguments, options = parser.parse_known_args()
    timed("local", 1, 1, options)  # what is done once a machine, and a cold disk, count toward none
    runs = {
        f"{executor}_{cores}": timed(executor, cores, arguments.frames, options)
        for executor, cores in (("local", 1), ("local", 2), ("ray", 2))
    }
    seconds = {name: took for name, (took, _) in runs.items()}
    result = {
        "frames": arguments.frames,
        "cores_at_hand": len(os.sched_getaffinity(0)),
        "seconds": {name: round(took, 1) for name, took in seconds.items()},
        "two_cores_over_one": round(seconds["local_1"] / seconds["local_2"], 3),
        "ray_time_over_local": round(seconds["ray_2"] / seconds["local_2"], 3),
        "identical": len({lock for _, lock in runs.values()}) == 1,
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
