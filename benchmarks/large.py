"""The driver's time and memory as datasets grow, with stand-ins for what workers make.

    python -m benchmarks.large [--frames 10000 100000] [--set KEY=VALUE ...]

One tiny frame is really made, and every task stores a copy of it. All else is as in any compile: keys, the cache,
exports, manifest and report. The commands that follow, on that cache and dataset, are the real ones.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

import pedspec
from benchmarks.measure import scratch
from pedspec.backend.executor import WorkerResources
from pedspec.engine.compiling import compile_plan
from pedspec.engine.keys.context import TaskContext, context_for
from pedspec.engine.run.real import RealFrames
from pedspec.model.labels import FrameLabels
from pedspec.model.plan import FramePlan
from pedspec.planner.plan import make_plan

SPEC = """\
pedspec: 1
splits: {train: {frames: 1}}
population: {identities: 20, textures: {backend: painted}}
scenarios: [{use: school_zone, pedestrians: 1, riders: 0, distance: [4, 8]}]
rig:
  cameras: {front: {size: [48, 32], fov: 40, position: [0, 0, 1.65]}}
  lidars: {top: {elevations: [-10, -5], columns: 64, position: [0, 0, 1.73]}}
"""
# A process's peak memory starts at its parent's, so a small one has to start it.
LAUNCH = """\
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class StandIns:
    """An executor that runs in the driver, and copies the results of the spec's first frame."""

    jobs = 1

    def __init__(self, context: TaskContext, first: FramePlan) -> None:
        self._context = context
        people = [at(first.people[0]) for at in (context.texture, context.asset, context.head_rejects)]
        self._person, self._frame = (
            [context.store.get(at) or b"" for at in ats] for ats in (people, context.frame(first).all())
        )
        self._labels = msgspec.msgpack.decode(context.store.get(context.frame(first).labels) or b"", type=FrameLabels)

    def configure(self, context: TaskContext, needs: WorkerResources) -> None:
        pass

    def close(self) -> None:
        pass

    def submit(self, task: str, *arguments: Any) -> Future[Any]:
        context, subject, future = self._context, arguments[-1], Future[Any]()
        if task == "people.make_figures":
            for identity in subject:
                for at, result in zip(
                    (context.texture, context.asset, context.head_rejects), self._person, strict=True
                ):
                    context.store.put(at(identity), result)
        for frame, _ in subject if task == "exporting.export_frames" else ():
            addresses = context.frame(frame)
            people = tuple(replace(self._labels.people[0], identity=identity) for identity in frame.people)
            labels = msgspec.msgpack.encode(replace(self._labels, objects=people))
            for address, result in zip(addresses.all(), self._frame, strict=True):
                own = {addresses.labels: labels, addresses.scene: b"never read"}
                context.store.put(address, own.get(address, result))
        # With no files in the answer, the driver packs each frame.
        future.set_result(context.devices[subject] if task == "backends.device" else [])
        return future


def compile_stand_ins(spec: Path, output: Path, overrides: Sequence[str]) -> None:
    one = make_plan(pedspec.load_spec(spec, [*overrides, "splits.train.frames=1"]))
    executor = StandIns(context_for(one.spec), next(one.splits[0].frames_in()))
    compile_plan(make_plan(pedspec.load_spec(spec, overrides)), (), RealFrames(), output, executor, None)


def usage(*arguments: object) -> dict[str, float]:
    """Of Python with these arguments, as the kernel counts it."""
    seconds, kibibytes = subprocess.check_output([sys.executable, "-S", "-c", LAUNCH, *map(str, arguments)]).split()
    return {"cpu_seconds": round(float(seconds), 2), "peak_mb": round(int(kibibytes) * 1024 / 1e6)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--set", action="append", default=[], dest="overrides")
    parser.add_argument("--inside", type=Path, nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        compile_stand_ins(arguments.inside[0], arguments.inside[1], arguments.overrides)
        return
    for frames in arguments.frames:
        with scratch() as (folder, environment):
            os.environ.update(environment)
            spec, output = folder / "spec.yaml", folder / "dataset"
            spec.write_text(SPEC)
            given = [f"--set={override}" for override in arguments.overrides]
            usage("-m", "pedspec", "compile", spec, "-o", folder / "first", *given)
            given.append(f"--set=splits.train.frames={frames}")
            result: dict[str, Any] = {
                "frames": frames,
                "compile": usage("-m", "benchmarks.large", "--inside", spec, output, *given),
                "unchanged": usage("-m", "pedspec", "compile", spec, "-o", output, *given),
                "plan": usage("-m", "pedspec", "plan", spec, *given),
                "verify": usage("-m", "pedspec", "verify", output),
                "cache": usage("-m", "pedspec", "cache", "--limit", "1MB"),
                "report_bytes": (output / "report.html").stat().st_size,
            }
            fullest = Counter[str]()
            for parent, folders, files in os.walk(output):
                top = Path(parent).relative_to(output).as_posix().partition("/")[0]
                fullest[top] = max(fullest[top], len(folders) + len(files))
            print(json.dumps(result | {"fullest_folder": fullest}), flush=True)


if __name__ == "__main__":
    main()
