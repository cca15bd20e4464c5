"""The commands that CI runs: `validate` beside a bare import of its libraries, and `plan` on a million frames.

python -m benchmarks.light
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.measure import PEDSPEC, measure, scratch

SPEC = Path(__file__).parents[1] / "specs" / "school_zone.yaml"


def seconds(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    pairs = [
        (seconds(*PEDSPEC, "validate", SPEC), seconds(sys.executable, "-c", "import yaml, jsonschema, click"))
        for _ in range(21)
    ]
    validate, bare = map(median, zip(*pairs, strict=True))
    result = {"validate_seconds": validate, "bare_seconds": bare, "ratio": validate / bare}
    for frames in (100_000, 1_000_000):
        odd = ["--set", f"splits.train.frames={frames}", "--set", "population.quotas.age={very_young: 37%, old: 13%}"]
        with scratch() as (_, environment):
            planned = measure([*PEDSPEC, "plan", SPEC, *odd], environment)
        result |= {f"plan_{frames}_seconds": planned.seconds, f"plan_{frames}_mb": planned.driver_mb}
    print(json.dumps({name: round(value, 3) for name, value in result.items()}, indent=2))


if __name__ == "__main__":
    main()
