"""The compile's side of the executor.

Ray's driver is another process, the broker. Ray takes over signals and the environment of the process that calls it,
allows it one session, and ends it when the cluster is lost. None of that may happen to a user's program.
"""

import itertools
import logging
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import loky

import pedspec
from pedspec.backend.executor import Needs, worker_environment
from pedspec.backend.protocols import Setup
from pedspec.errors import PedspecError
from pedspec.keys.recipe import Recipe
from pedspec.keys.versions import code_versions
from pedspec_ray import settings
from pedspec_ray.address import reachable
from pedspec_ray.lifetime import new_folder
from pedspec_ray.messages import Done, Failure, Headcount, Notice, Staff, Start, Task

_LAST_LINES = 4
_SECONDS_TO_LEAVE = 5


class RayExecutor:
    device = "installed; not started"  # for `doctor`

    def __init__(self, setup: Setup) -> None:
        if sys.platform == "win32":
            raise PedspecError("the ray executor does not run on Windows. Use the local executor, or --shard.")
        address = setup.options.get("address")
        self._address = None if address is None else reachable(address)
        # Ray would count every core of the machine, and not those that this process may use.
        self._most: int | None = setup.options.get("jobs") or (None if self._address else loky.cpu_count())
        self._broker: _Broker | None = None
        self.jobs = self._most or 1

    def staff(self, recipe: Recipe, needs: Needs) -> None:
        self._recipe, self._staff = recipe, Staff(needs.cpus, needs.gpu)
        if self._broker:
            self._broker.send(self._staff)

    def submit(self, task: str, *arguments: object) -> Future[Any]:
        if self._broker is None:
            expected = pickle.dumps((self._recipe, code_versions(self._recipe.spec)))
            cache = str(self._recipe.store.root)
            self._broker = _Broker(self, self._address is None)
            self._broker.send(
                Start(self._address, self._most, worker_environment(), cache, pedspec.__version__, expected)
            )
            self._broker.send(self._staff)
        return self._broker.submit(pickle.dumps((task, *arguments)))

    def close(self) -> None:
        if self._broker:
            self._broker.end()
            self._broker = None


class _Broker:
    def __init__(self, executor: RayExecutor, own_ray: bool) -> None:
        self._executor = executor
        if own_ray:
            # Its workers inherit this, and so import what this process would.
            path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
            environment = settings.for_own_ray(os.environ) | worker_environment() | path
        else:
            environment = settings.for_joining(os.environ)
        self._folder = new_folder()
        self._log = (self._folder / "broker.log").open("w+", errors="replace")
        self._socket, theirs = socket.socketpair()
        for end in (self._socket, theirs):
            end.setblocking(True)  # whatever default timeout the user's program has set
        self._pipe = Connection(os.dup(self._socket.fileno()))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "pedspec_ray.broker", str(theirs.fileno()), self._folder],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                env=environment,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the compile, which ends this whole group
            )
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._open: dict[int, Future[Any]] = {}
        self._failure: PedspecError | None = None
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def send(self, message: object) -> None:
        with suppress(OSError):  # the listener says why it has gone
            self._pipe.send(message)

    def submit(self, call: bytes) -> Future[Any]:
        number, future = next(self._numbers), Future[Any]()
        with self._lock:
            if self._failure:
                raise self._failure
            self._open[number] = future
        self.send(Task(number, call))
        return future

    def end(self) -> None:
        with self._socket, suppress(OSError, subprocess.TimeoutExpired):
            self._socket.shutdown(socket.SHUT_WR)  # as if this process had died
            self._process.wait(_SECONDS_TO_LEAVE)
        with suppress(ProcessLookupError, PermissionError):  # what is left if the broker hangs or was killed
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._listener.join()
        self._pipe.close()
        self._log.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _listen(self) -> None:
        try:
            why = self._take_messages()
        except (EOFError, OSError):
            self._log.seek(0)
            last = self._log.read().splitlines()[-_LAST_LINES:]
            why = "\n  ".join(["Ray stopped, or the connection to it was lost. Compile again to resume.", *last])
        with self._lock:
            self._failure = PedspecError(why)
            for future in self._open.values():
                future.set_exception(self._failure)

    def _take_messages(self) -> str:
        """Until the broker fails, and says why."""
        while True:
            match self._pipe.recv():
                case Done(number, outcome):
                    _settle(self._open.pop(number), outcome)
                case Headcount(workers):
                    self._executor.jobs = workers
                case Notice(text):
                    logging.getLogger("pedspec").warning(text)
                case Failure(text):
                    return text


def _settle(future: Future[Any], outcome: bytes) -> None:
    try:
        result = pickle.loads(outcome)
    except Exception as error:  # some libraries' exceptions cannot be rebuilt
        result = error
    if isinstance(result, BaseException):
        future.set_exception(result)
    else:
        future.set_result(result)
