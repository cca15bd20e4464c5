"""pedspec's frame rate beside BlenderProc's, in one run.

    python -m benchmarks.frames --blenderproc-python ENV/bin/python [--set KEY=VALUE ...]

pedspec's time is the whole command on an empty cache: start-up, faces, pedestrians, frames, exports and report.
`peers/time_blenderproc.py` says what ENV needs, and times only BlenderProc's render call.
"""

import argparse
import json
import subprocess
from pathlib import Path

from benchmarks.measure import PEDSPEC, measure, scratch

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--blenderproc-python", type=Path)
    arguments, passed_on = parser.parse_known_args()
    with scratch() as (folder, environment):
        command = [*PEDSPEC, "compile", HERE / "frames.yaml", "-o", folder / "dataset", "--json", *passed_on]
        first, again = measure(command, environment), measure(command, environment)
    seconds_a_frame = first.seconds / json.loads(first.output)["frames"]
    result = {
        "seconds": first.seconds,
        "seconds_a_frame": seconds_a_frame,
        "driver_mb": first.driver_mb,
        "worker_mb": first.worker_mb,
        "unchanged_seconds": again.seconds,
    }
    if arguments.blenderproc_python:
        # Its exit status says nothing: the bpy module crashes as Python shuts down, after the result is printed.
        peer = [arguments.blenderproc_python, HERE / "peers" / "time_blenderproc.py", "--samples", "16"]
        lines = subprocess.run(peer, stdout=subprocess.PIPE, text=True).stdout.splitlines()
        [printed] = (line for line in lines if line.startswith("{"))
        result["blenderproc_seconds_a_frame"] = json.loads(printed)["seconds_a_frame"]
        result["ratio"] = result["blenderproc_seconds_a_frame"] / seconds_a_frame
    print(json.dumps({name: round(value, 3) for name, value in result.items()}, indent=2))


if __name__ == "__main__":
    main()
