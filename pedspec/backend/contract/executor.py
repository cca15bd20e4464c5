"""What an executor promises: lasting worker processes, whose results and errors arrive, and which end when told."""

import os
import signal
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from typing import ClassVar

import psutil
import pytest

import pedspec
from pedspec.backend.contract.base import Contract
from pedspec.backend.executor import Executor, WorkerResources, worker_environment
from pedspec.engine.keys.context import TaskContext, context_for
from pedspec.engine.run.executor import choose_executor
from pedspec.errors import PedspecError

_SPEC = "{pedspec: 1, splits: {train: {frames: 1}}, population: {textures: {backend: painted}}}"
_JOBS = 2
_SECONDS = 300  # only keeps a broken executor from hanging the tests


class WorkersContract:
    """The part that also holds for the local executor, which has no declaration. It runs workers on this machine."""

    @classmethod
    def executor_name(cls) -> str:
        return "local"

    @pytest.fixture(scope="class")
    @classmethod
    def context(cls, tmp_path_factory: pytest.TempPathFactory) -> TaskContext:
        spec = tmp_path_factory.mktemp("executor") / "spec.yaml"
        spec.write_text(_SPEC, "utf-8")
        return context_for(pedspec.load_spec(spec))

    @pytest.fixture(scope="class")
    @classmethod
    def executor(cls, context: TaskContext) -> Iterator[Executor]:
        before = dict(os.environ), signal.getsignal(signal.SIGTERM)
        with closing(choose_executor(cls.executor_name(), None, _JOBS)) as executor:
            executor.configure(context, WorkerResources())
            executor.submit("os:getpid").result(_SECONDS)
            assert (dict(os.environ), signal.getsignal(signal.SIGTERM)) == before, "it changed the user's program"
            yield executor

    def test_each_task_gets_its_own_answer(self, executor: Executor) -> None:
        answers = [executor.submit("operator:mul", b"%d" % number, 100_000) for number in range(20)]
        assert all(answer.result(_SECONDS) == b"%d" % number * 100_000 for number, answer in enumerate(answers))

    def test_at_most_jobs_workers_last_from_task_to_task(self, executor: Executor) -> None:
        workers = {answer.result(_SECONDS) for answer in [executor.submit("os:getpid") for _ in range(20)]}
        assert len(workers) <= executor.jobs <= _JOBS, "a worker keeps its GL context or its network for a stage"
        assert os.getpid() not in workers, "backends must not load in the user's program"

    def test_workers_have_the_worker_environment(self, executor: Executor) -> None:
        found = {name: executor.submit("os:getenv", name).result(_SECONDS) for name in worker_environment()}
        assert found == worker_environment(), "with other numbers of threads, sums end in other bits"

    def test_a_tasks_error_arrives_as_it_is_and_stops_no_other_task(self, executor: Executor) -> None:
        failing, other = executor.submit("builtins:int", "many"), executor.submit("builtins:int", "7")
        with pytest.raises(ValueError, match="'many'"):
            failing.result(_SECONDS)
        assert other.result(_SECONDS) == 7

    def test_a_new_stage_and_closing_end_even_a_busy_worker(self, executor: Executor, context: TaskContext) -> None:
        for end in (lambda: executor.configure(context, WorkerResources()), executor.close):
            worker = psutil.Process(executor.submit("os:getpid").result(_SECONDS))
            for _ in range(_JOBS):
                executor.submit("time:sleep", 2 * _SECONDS)
            deadline = time.monotonic() + _SECONDS
            end()
            with suppress(psutil.NoSuchProcess):
                while worker.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                    time.sleep(0.05)
            assert time.monotonic() < deadline, "workers that made faces hold torch, which frame workers must not"

    def test_a_task_that_kills_every_worker_ends_in_an_error(self, executor: Executor) -> None:
        with closing(executor), pytest.raises((BrokenExecutor, PedspecError)):
            executor.submit("os:_exit", 1).result(_SECONDS)


class ExecutorContract(Contract, WorkersContract):
    kind: ClassVar = "executor"

    @classmethod
    def executor_name(cls) -> str:
        return cls.backend.name
