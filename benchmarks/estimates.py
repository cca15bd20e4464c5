"""`plan`'s estimates against the truth, for specs that the machine has never compiled.

    python -m benchmarks.estimates [--scale 0.2] [--jobs N] [--only NAME ...]

One short compile teaches an empty cache. Each case then starts from what that one taught, and from nothing else.
A ratio is the estimate over what was measured, so 0.7 to 1.3 is within 30%.
"""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path

from benchmarks.measure import PEDSPEC, measure, scratch

TEACHER = """\
pedspec: 1
splits: {train: {frames: 30}}
population: {identities: 20}
scenarios: [{use: school_zone, pedestrians: 4, riders: 0}]
rig:
  cameras: {front: {size: [620, 188], fov: 81, position: [0, 0, 1.65]}}
  lidars: {top: {model: vlp16, position: [0, 0, 1.73]}}
"""
SIZE, LIDAR, HEADS = "rig.cameras.front.size=", "rig.lidars.top.model=", "scenarios.0.pedestrians="
# Frames, and what else differs from the teacher.
CASES = {
    "tiny": (5, [f"{SIZE}[320, 160]", f"{HEADS}2", "scenarios.0.distance=[5, 20]"]),
    "kitti": (200, [f"{SIZE}[1242, 375]", f"{LIDAR}hdl64e", f"{HEADS}10", "population.identities=120"]),
    "long": (600, [f"{SIZE}[320, 160]", f"{HEADS}[1, 3]", "rig.lidars=null", "scenarios.0.use=residential"]),
    "full_hd": (60, [f"{SIZE}[1920, 1080]", f"{LIDAR}hdl32e", "render.format=jpeg", "exports=[coco, kitti, nuscenes]"]),
    "crowd": (80, ["scenarios.0.use=crowd", f"{HEADS}[15, 30]", "scenarios.0.time=night"]),
    "lidar": (200, ["rig.cameras=null", f"{LIDAR}hdl64e", "scenarios.0.use=parked_cars"]),
    "clips": (100, ["splits.train.clips={length: 10}", "exports=[coco, depth]", "labels.vehicles=true"]),
}


def size(root: Path) -> int:
    """Hard links count once."""
    return sum({path.stat().st_ino: path.stat().st_size for path in root.rglob("*") if path.is_file()}.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1, help="of the cases' frames")
    parser.add_argument("--jobs", type=int, help="of the cases; the teacher has one a core")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    arguments = parser.parse_args()
    with scratch() as (folder, environment):
        spec, output, cache = folder / "spec.yaml", folder / "dataset", Path(environment["PEDSPEC_CACHE"])
        spec.write_text(TEACHER)
        measure([*PEDSPEC, "compile", spec, "-o", output], environment)
        taught = shutil.copytree(cache / "machines", folder / "taught")
        for name in arguments.only:
            for made in (output, cache / "results", cache / "machines"):
                shutil.rmtree(made)
            shutil.copytree(taught, cache / "machines")
            frames, overrides = CASES[name]
            frames = max(round(frames * arguments.scale), 5)
            given = [str(spec), *(f"--set={each}" for each in (*overrides, f"splits.train.frames={frames}"))]
            given += [f"--jobs={arguments.jobs}"] if arguments.jobs else []
            planned = subprocess.check_output([*PEDSPEC, "plan", *given, "--json"], env=os.environ | environment)
            seconds = measure([*PEDSPEC, "compile", *given, "-o", output], environment).seconds
            truth = {"seconds": seconds, "cache_bytes": size(cache / "results"), "dataset_bytes": size(output)}
            estimate = json.loads(planned)["estimate"]
            ratios = {key: round(estimate[key] / value, 2) for key, value in truth.items()}
            times = {"estimated": estimate["seconds"], "taken": round(seconds, 1)}
            print(json.dumps({"case": name, "frames": frames, "seconds": times, "ratios": ratios}), flush=True)


if __name__ == "__main__":
    main()
