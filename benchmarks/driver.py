"""How many frames a second the driver can schedule and export when tasks do nothing, and how many workers that feeds.

    python -m benchmarks.driver [--frames 2000] [--executors local ray] [--set KEY=VALUE ...]

A few real frames are made, and their results linked under the keys of all the others. Every frame is then sent to a
worker. In `schedule`, as in a shard, it returns at once. `export` is a whole compile, in which it writes the files.
Rates run from the first finished frame to the end. The rate on the clock includes the worker's and Ray's share of
this machine's cores; that by CPU is what the driver allows with a core to itself and a disk that keeps up.
"""

import argparse
import json
import operator
import os
import shutil
import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil

from benchmarks.measure import scratch
from pedspec.backend.executor import Executor, WorkerResources
from pedspec.engine.compiling import compile_plan
from pedspec.engine.keys.context import FrameAddresses, TaskContext
from pedspec.engine.run.executor import LocalExecutor, choose_executor
from pedspec.engine.run.pipeline import Pipeline, open_pipeline
from pedspec.engine.run.real import check_real
from pedspec.model.split_plan import Plan
from pedspec.planner.plan import make_plan
from pedspec.spec.load import load_spec

SPEC = Path(__file__).with_name("frames.yaml")


@dataclass
class Nobody:
    """Carries a frame's plan to the worker, and arrives as an empty list of people."""

    frame: object

    def __reduce__(self) -> tuple[object, ...]:
        return operator.getitem, (([], self.frame), 0)


class Idle:
    """An executor whose frame tasks do nothing."""

    def __init__(self, executor: Executor) -> None:
        self._executor, self.jobs = executor, executor.jobs

    def configure(self, context: TaskContext, needs: WorkerResources) -> None:
        self._executor.configure(context, needs)

    def submit(self, task: str, *arguments: object) -> Future[Any]:
        if task == "cache_frame":
            return self._executor.submit("people.make_faces", arguments[0], Nobody(arguments[1]))
        return self._executor.submit(task, *arguments)

    def close(self) -> None:
        self._executor.close()


class Clock:
    """A compile's progress, which notes the time and the CPU seconds at the first frame and at the last."""

    def __init__(self, frames: int) -> None:
        self.frames = frames

    def __call__(self, label: str, done: int, total: int | None) -> None:
        if (label, done) == ("frames", 1):
            self._wall, self._cpu, self._ray_driver_before = (
                time.perf_counter(),
                time.process_time(),
                _ray_driver_seconds(),
            )
        elif label == "frames" and done == self.frames:
            self._ray_driver = _ray_driver_seconds() - self._ray_driver_before

    def rates(self, seconds_a_frame: float) -> dict[str, float]:
        wall, cpu = time.perf_counter() - self._wall, time.process_time() - self._cpu
        by_cpu = self.frames / max(cpu, self._ray_driver)
        return {
            "driver_cpu_ms_a_frame": round(1000 * cpu / self.frames, 2),
            "ray_driver_cpu_ms_a_frame": round(1000 * self._ray_driver / self.frames, 2),
            "frames_a_second_on_the_clock": round(self.frames / wall),
            "frames_a_second_by_cpu": round(by_cpu),
            "workers_fed": round(by_cpu * seconds_a_frame),
        }


def _ray_driver_seconds() -> float:
    running = (child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE)
    return sum(sum(child.cpu_times()[:2]) for child in running if "pedspec_ray.driver" in child.cmdline())


def fill_cache(plan: Plan, real_frames: int) -> float:
    """Returns a worker's CPU seconds for a real frame."""
    [split] = plan.splits
    with open_pipeline(plan.spec, LocalExecutor(1), None) as pipeline:
        pipeline.make_people(split.everyone)
        if plan.spec.rig.cameras:
            pipeline.confirm_device("camera")
        context, made = pipeline.context, list(pipeline.make_frames(split.frames_in(0, 1), 1))
        before = _children_seconds()
        made += pipeline.make_frames(split.frames_in(1, real_frames), real_frames - 1)
        seconds_a_frame = (_children_seconds() - before) / (real_frames - 1)
    for frame, (_, real) in zip(split.frames_in(real_frames), cycle(made)):
        for source, target in zip(real.all(), context.frame(frame).all(), strict=True):
            context.store.path(target).parent.mkdir(exist_ok=True)
            os.link(context.store.path(source), context.store.path(target))
    return seconds_a_frame


def _children_seconds() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def drive(plan: Plan, executor: str, output: Path | None) -> Clock:
    [split] = plan.splits
    clock, idle = Clock(split.frames), Idle(choose_executor(executor, None, 1))
    with patch.object(Pipeline, "is_finished", _looked_for):
        if output:
            compile_plan(plan, (), check_real(plan.spec, (), None), output, idle, clock)
        else:
            with open_pipeline(plan.spec, idle, clock) as pipeline:
                pipeline.make_people()
                deque(pipeline.make_frames(split.with_copies(), split.frames), maxlen=0)
    return clock


def _looked_for(pipeline: Pipeline, frame: FrameAddresses) -> bool:
    """One look in the cache, as for a frame that is missing."""
    pipeline.context.store.has(frame.scene)
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=2000)
    parser.add_argument("--real-frames", type=int, default=20)
    parser.add_argument("--executors", nargs="+", default=["local", "ray"])
    parser.add_argument("--set", action="append", default=[], dest="overrides", metavar="KEY=VALUE")
    arguments = parser.parse_args()
    with scratch() as (folder, environment), patch.dict(os.environ, environment):
        plan = make_plan(load_spec(SPEC, [f"splits.train.frames={arguments.frames}", *arguments.overrides]))
        seconds_a_frame = fill_cache(plan, arguments.real_frames)
        result: dict[str, object] = {"worker_cpu_seconds_a_real_frame": round(seconds_a_frame, 3)}
        for executor in arguments.executors:
            for job, output in (("schedule", None), ("export", folder / "dataset")):
                result[f"{executor}_{job}"] = drive(plan, executor, output).rates(seconds_a_frame)
            shutil.rmtree(folder / "dataset")
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
