import os
from concurrent.futures import Future
from pickle import dumps, loads

import pytest

import pedspec
from pedspec.backend.executor import run_task
from pedspec.backend.registry import formats
from pedspec.dataset.write.frame_writer import FrameWriter
from pedspec.engine.run.executor import LocalExecutor
from tests.known_frames import contents

EVERY_EXPORT = [f"exports=[{', '.join(formats('writer'))}]"]


def tasks_run_here(monkeypatch, times=1):
    """Every frame goes to a worker, which gets copies of its arguments and sends back a copy of its answer."""

    def submit(_, task, *arguments):
        for _ in range(times):
            (future := Future()).set_result(loads(dumps(run_task(task, *loads(dumps(arguments))))))
        return future

    monkeypatch.setattr(LocalExecutor, "submit", submit)
    monkeypatch.setattr("pedspec.engine.run.pipeline._CACHED_FOR_WORKERS", 0)


@pytest.fixture
def by_driver(spec, cache, tmp_path):
    return contents(pedspec.compile(spec, tmp_path / "by driver", overrides=EVERY_EXPORT).output)


def test_workers_pack_the_same_bytes_as_the_driver_which_then_packs_nothing(spec, output, by_driver, monkeypatch):
    monkeypatch.setattr("pedspec.engine.run.pipeline._CACHED_FOR_WORKERS", 0)
    monkeypatch.setattr("pedspec.engine.run.pipeline._TASKS_A_WORKER", 1)  # so that frames share tasks
    monkeypatch.delattr(FrameWriter, "write")  # in this process only
    pedspec.compile(spec, output, overrides=EVERY_EXPORT, jobs=2)
    assert contents(output) == by_driver
    assert pedspec.verify(output).ok


def test_a_task_that_runs_twice_changes_nothing(spec, output, by_driver, monkeypatch):
    tasks_run_here(monkeypatch, times=2)
    pedspec.compile(spec, output, overrides=EVERY_EXPORT)
    assert contents(output) == by_driver


def test_driver_packs_for_workers_that_cannot_see_the_dataset(spec, output, by_driver, monkeypatch):
    tasks_run_here(monkeypatch)
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, *how: str(output) not in str(path) and access(path, *how))
    monkeypatch.delattr("pedspec.engine.tasks.exporting.FrameWriter")
    pedspec.compile(spec, output, overrides=EVERY_EXPORT)
    assert contents(output) == by_driver
