"""CPU time and peak memory of `validate` and `plan`, each in a fresh process. Run: python benchmarks/spec_speed.py"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

SPEC = str(Path(__file__).parents[1] / "specs" / "school_zone.yaml")
MILLION = "splits={train: {frames: 1000000}}"
AWKWARD = "population.quotas={age: {very_young: 37.1234567%}, sex: {male: 2/7}, skin_tone: {dark: 0.0001%}}"
DEALT = "population.quotas={aid: {wheelchair: 5%}, activity: {running: 20%}, visibility: uniform, distance: {}}"
GROUPS = "population.quotas={group: {in_group: 30%}}"
REPEATS = 11


def cost(*arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one run of Python."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: python {' '.join(arguments)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    bare, validate = ("-c", "import yaml, jsonschema, click"), ("-m", "pedspec", "validate", SPEC)
    runs = [(cost(*bare)[0], cost(*validate)[0]) for _ in range(REPEATS)]
    bare_s, validate_s = map(statistics.median, zip(*runs, strict=True))
    print(f"validate: {validate_s * 1000:.0f} ms, {validate_s / bare_s:.2f} times the bare imports")
    cases = {"the demo's shares": [], "awkward shares": [AWKWARD], "a look and bands": [DEALT], "groups": [GROUPS]}
    for name, overrides in cases.items():
        seconds, megabytes = cost("-m", "pedspec", "plan", SPEC, *(f"--set={each}" for each in (MILLION, *overrides)))
        print(f"plan, a million frames, {name}: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
