"""The compile's side of the executor.

Ray's driver is another process. Ray takes over the signals and the environment of the process that calls it, allows it
one session, and ends it when the cluster is lost. None of that may happen to a user's program.
"""

import itertools
import logging
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import loky

from pedspec.backend.executor import WorkerResources, worker_environment
from pedspec.backend.nodes import node_check
from pedspec.backend.protocols import Setup
from pedspec.errors import PedspecError
from pedspec_ray import settings
from pedspec_ray.address import reachable
from pedspec_ray.job import Job
from pedspec_ray.lifetime import new_folder, require_posix

_LAST_LINES = 4
_SECONDS_TO_LEAVE = 5


class RayExecutor:
    device = "installed; not started"  # for `doctor`

    def __init__(self, setup: Setup) -> None:
        require_posix()
        address = setup.options.get("address")
        self._address = None if address is None else reachable(address)
        # Ray would count every core of the machine, and not those that this process may use.
        self._most: int | None = setup.options.get("jobs") or (None if self._address else loky.cpu_count())
        self._driver: _Driver | None = None
        self._first = True
        self.jobs = self._most or 1

    def configure(self, context: Any, needs: WorkerResources) -> None:
        self.close()
        self._context, self._needs = context, needs

    def submit(self, task: str, *arguments: object) -> Future[Any]:
        if self._driver is None:
            cache, check = node_check(self._context)
            job = Job(self._address, self._most, self._needs, str(cache), pickle.dumps(check), self._first)
            self._driver, self._first = _Driver(self, job), False
        return self._driver.submit(pickle.dumps((task, *arguments)))

    def close(self) -> None:
        if self._driver:
            self._driver.end()
            self._driver = None


class _Driver:
    """The process that runs `pedspec_ray.driver`."""

    def __init__(self, executor: RayExecutor, job: Job) -> None:
        self._executor = executor
        if job.address:
            environment = settings.for_joining(os.environ)
        else:
            # Its workers inherit this, and so import what this process would.
            path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
            environment = settings.for_own_ray(os.environ) | worker_environment() | path
        self._folder = new_folder()
        self._log = (self._folder / "driver.log").open("w+", errors="replace")
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", "pedspec_ray.driver", self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            start_new_session=True,  # Ctrl-C is for the compile, which ends this whole group
        )
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._open: dict[int, Future[Any]] = {}
        self._failure: PedspecError | None = None
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        self._send(job)

    def submit(self, call: bytes) -> Future[Any]:
        number, future = next(self._numbers), Future[Any]()
        with self._lock:
            if self._failure:
                raise self._failure
            self._open[number] = future
        self._send((number, call))
        return future

    def end(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()  # as if this process had died
            self._process.wait(_SECONDS_TO_LEAVE)
        with suppress(ProcessLookupError, PermissionError):  # what is left if the driver hangs or was killed
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._listener.join()
        self._process.stdout.close()
        self._log.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _send(self, message: object) -> None:
        with suppress(OSError):  # the listener says why it has gone
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def _listen(self) -> None:
        try:
            why = self._take_replies()
        except (EOFError, pickle.UnpicklingError):
            self._log.seek(0)
            last = self._log.read().splitlines()[-_LAST_LINES:]
            why = "\n  ".join(["Ray stopped, or the connection to it was lost. Compile again to resume.", *last])
        with self._lock:
            self._failure = PedspecError(why)
            for future in self._open.values():
                future.set_exception(self._failure)

    def _take_replies(self) -> str:
        """Until the driver fails, and says why."""
        while True:
            match pickle.load(self._process.stdout):
                case "jobs", count:
                    self._executor.jobs = count
                case "warning", text:
                    logging.getLogger("pedspec").warning(text)
                case "error", text:
                    return text
                case number, outcome:
                    _settle(self._open.pop(number), outcome)


def _settle(future: Future[Any], outcome: bytes) -> None:
    try:
        result = pickle.loads(outcome)
    except Exception as error:  # some libraries' exceptions cannot be rebuilt
        result = error
    if isinstance(result, BaseException):
        future.set_exception(result)
    else:
        future.set_result(result)
