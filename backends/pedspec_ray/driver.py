"""Ray's driver for one stage. It ends, with all that it started, when its standard input closes.

It reads a pickled `Job`, and then (number, call) for each task. It writes (number, outcome) for each, and
("jobs", count), ("warning", text) and ("error", text) as they arise.
"""

import os
import pickle
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import chdir, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import psutil
import ray
from ray.exceptions import AuthenticationError, RayError

import pedspec
from pedspec.backend.executor import worker_environment
from pedspec.errors import PedspecError
from pedspec_ray import remote
from pedspec_ray.job import Job
from pedspec_ray.lifetime import leave
from pedspec_ray.node import start_node
from pedspec_ray.resources import Node, Request, only_on
from pedspec_ray.settings import LOOPBACK

_ATTEMPTS = 4
_SECONDS_TO_CHECK = 120  # a node hashes the spec's assets and models, perhaps over a slow mount
_SECONDS_TO_POLL = 2
_SECONDS_BEFORE_WARNING = 30

ray.cloudpickle.register_pickle_by_value(remote)
_find_fault: Any = ray.remote(num_cpus=0)(remote.find_fault)  # so that a busy node answers too
_Worker: Any = ray.remote(scheduling_strategy="SPREAD")(remote.Worker)


class Driver:
    def __init__(self, job: Job, folder: Path) -> None:
        self._job, self._folder = job, folder
        self._replies, self._replying = os.fdopen(os.dup(1), "wb"), threading.Lock()
        os.dup2(2, 1)  # for whatever Ray prints
        self._tasks: SimpleQueue[tuple[int, bytes, int]] = SimpleQueue()  # number, call and attempts so far
        self._usable: frozenset[Node] = frozenset()
        self._started = False  # whether Ray has found room for any worker

    def serve(self) -> None:
        self._in_thread(self._run)
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                number, call = pickle.load(sys.stdin.buffer)
                self._tasks.put((number, call, 0))
        leave(self._folder)

    def _in_thread(self, work: Callable[[], None]) -> None:
        def reporting() -> None:
            try:
                work()
            except PedspecError as error:
                self._reply("error", str(error))
            except Exception:
                self._reply("error", f"Ray failed. Compile again to resume.\n{traceback.format_exc()}")

        threading.Thread(target=reporting, daemon=True).start()

    def _reply(self, subject: int | str, content: object) -> None:
        with self._replying, suppress(OSError):
            pickle.dump((subject, content), self._replies)
            self._replies.flush()

    def _run(self) -> None:
        """Keep a thread for each worker that the nodes have room for, as they come and go."""
        job = self._job
        self._connect()
        seen = _living()
        fit = self._checked(seen, strict=job.first)
        self._request = Request.among(fit, job.needs, job.jobs)
        self._usable = self._suitable(fit)
        threads, warn_at = 0, time.monotonic() + _SECONDS_BEFORE_WARNING
        while self._usable:
            room = sum(map(self._request.workers_on, self._usable))
            self._reply("jobs", workers := min(room, job.jobs or room))
            for _ in range(threads, threads := max(threads, workers)):
                self._in_thread(self._feed_worker)
            time.sleep(_SECONDS_TO_POLL)
            if not self._started and time.monotonic() > warn_at:
                self._reply("warning", "Still waiting for Ray to start a worker. Other jobs may hold the CPUs.")
                warn_at = float("inf")
            before, seen = seen, _living()
            for node in self._usable - seen:
                self._reply("warning", f"Node {node.name} was lost. Any others take over its tasks.")
            self._usable = (self._usable & seen) | self._suitable(self._checked(seen - before, strict=False))
        raise PedspecError("the Ray cluster has no node with a CPU for a worker. Add one, and compile again to resume.")

    def _connect(self) -> None:
        if (address := self._job.address) is None:
            assert self._job.jobs
            address = start_node(self._folder, LOOPBACK, self._job.jobs)
        refusal = (
            f"cannot join a Ray cluster at {address}. Give its head's own port, usually 6379, and compile on one of "
            "its nodes; `pedspec node --cpus 0 --join` makes this machine one."
        )
        if not any(process.info["name"] == "raylet" for process in psutil.process_iter(["name"])):
            raise PedspecError(refusal)  # `ray.init` would wait a minute for a node to appear
        try:
            runtime = {"env_vars": worker_environment()} if self._job.address else None  # our own Ray inherits them
            with chdir(self._folder):  # Ray puts the working directory first on its workers' import path
                ray.init(address, log_to_driver=False, runtime_env=runtime)
        except AuthenticationError as error:
            raise PedspecError(
                f"the Ray cluster at {address} needs its token. Set RAY_AUTH_TOKEN to it, or RAY_AUTH_MODE=disabled "
                "if the cluster has none."
            ) from error
        except (ConnectionError, RuntimeError, ValueError, RayError) as error:
            # Older versions of Ray report a wrong token in this way too.
            raise PedspecError(f"{refusal} Check RAY_AUTH_TOKEN too.\n{error}".rstrip()) from error

    def _checked(self, nodes: frozenset[Node], strict: bool) -> frozenset[Node]:
        """Those whose results would deserve this compile's keys."""
        if not (nodes and self._job.address):
            return nodes
        with tempfile.NamedTemporaryFile(dir=self._job.cache, suffix=".partial") as marker:
            question = pedspec.__version__, self._job.check, marker.name
            asked = {node: _find_fault.options(label_selector=only_on([node])).remote(*question) for node in nodes}
            ray.wait(list(asked.values()), num_returns=len(asked), timeout=_SECONDS_TO_CHECK)
            verdicts = {node: _verdict(asked[node]) for node in nodes & _living()}
        lines = []
        for fault in sorted(set(filter(None, verdicts.values()))):
            first, *others = sorted(node.name for node in verdicts if verdicts[node] == fault)
            lines.append(f"node {first}{f' and {len(others)} more' if others else ''} cannot work: {fault}")
        if lines and strict:
            raise PedspecError("\n".join([*lines, "Nothing was run."]))
        if lines:
            self._reply("warning", "\n".join([*lines, "The compile goes on without."]))
        return frozenset(node for node, fault in verdicts.items() if not fault)

    def _suitable(self, nodes: Iterable[Node]) -> frozenset[Node]:
        if others := sorted(node.name for node in nodes if not self._request.workers_on(node)):
            device = self._request.gpu_model or "the CPU"
            self._reply("warning", f"This stage draws on {device}, so not on {', '.join(others)}.")
        return frozenset(filter(self._request.workers_on, nodes))

    def _feed_worker(self) -> None:
        """Keep one worker busy, and replace it when it dies.

        Ray could restart it, but with its task waiting for as long as the cluster has no room, as after a node's loss.
        """
        failed_starts = 0
        while nodes := self._usable:
            worker, task = _Worker.options(label_selector=only_on(nodes), **self._request.options()).remote(), None
            try:
                if self._starts(worker, nodes):
                    self._started, failed_starts = True, 0
                    while True:
                        number, call, attempts = task = self._tasks.get()
                        if attempts:  # a lost node's idle workers must not use up its attempts
                            ray.get(worker.ping.remote())
                        task = number, call, attempts + 1
                        self._reply(number, ray.get(worker.run.remote(call)))
            except RayError as error:
                failed_starts += task is None and nodes == self._usable
                if (task[2] if task else failed_starts) >= _ATTEMPTS:
                    raise PedspecError(
                        f"a worker died {_ATTEMPTS} times, perhaps for want of memory. "
                        f"Compile again to resume; fewer --jobs need less.\n{str(error).splitlines()[-1]}"
                    ) from error
                if task:
                    self._tasks.put(task)
                time.sleep(_SECONDS_TO_POLL)  # for its node's loss to be noticed
            ray.kill(worker)

    def _starts(self, worker: Any, nodes: frozenset[Node]) -> bool:
        """Wait for Ray to place it. False if other nodes could take it by now than those that it asked for."""
        answer = worker.ping.remote()
        while not ray.wait([answer], timeout=_SECONDS_TO_POLL)[0]:
            if self._usable != nodes:
                return False
        ray.get(answer)
        return True


def _living() -> frozenset[Node]:
    return frozenset(node for entry in ray.nodes() if entry["Alive"] and (node := Node.of(entry)).cpus)


def _verdict(answer: "ray.ObjectRef[str | None]") -> str | None:
    try:
        return ray.get(answer, timeout=1)
    except RayError as error:
        return f"it does not answer ({type(error).__name__})."


if __name__ == "__main__":
    Driver(pickle.load(sys.stdin.buffer), Path(sys.argv[1])).serve()
