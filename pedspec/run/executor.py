"""Where tasks run: a pool of single-threaded processes on this machine."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from importlib import import_module
from multiprocessing import resource_tracker
from typing import Any, Protocol

import loky

# A process a core uses the cores better than threads in each library would, and keeps sums in one order.
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
# glibc hands large freed blocks back to the system, and each frame would fault them in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
# loky would take a loaded model for a leak, print a warning, and start a new process that has to load it again.
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}


class Executor(Protocol):
    jobs: int

    def submit(self, task: str, *arguments: object) -> Future[Any]:
        """Run the function of this name in `pedspec.run.tasks`."""

    def close(self) -> None:
        """End the workers and free what they hold. The next task starts new ones."""


class LocalExecutor:
    """Workers start with the first task. Unlike multiprocessing's, loky's do not run the user's script again."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs: int = jobs or loky.cpu_count()
        self._pool: loky.ProcessPoolExecutor | None = None

    def submit(self, task: str, *arguments: object) -> Future[Any]:
        if self._pool is None:
            self._pool = worker_pool(self.jobs)
        return self._pool.submit(_run, task, *arguments)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def worker_pool(processes: int, threads: int = 1) -> loky.ProcessPoolExecutor:
    environment = dict.fromkeys(_THREAD_COUNTS, str(threads)) | _KEEP_MEMORY | _NO_RESTARTS
    pool = loky.ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(os.getpid(),), env=environment)
    with _ctrl_c_held_back():
        pool.submit(int)  # the first task starts the workers
    return pool


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Processes started meanwhile inherit this. Ctrl-C would make each that is still importing print a traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would let the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _run(task: str, *arguments: object) -> object:
    return getattr(import_module("pedspec.run.tasks"), task)(*arguments)


def _start_worker(driver: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the driver hears Ctrl-C, and ends the workers
    os.dup2(2, 1)  # standard output is for results, whatever a library prints
    threading.Thread(target=_exit_with, args=(driver,), daemon=True).start()


def _exit_with(driver: int) -> None:
    while os.getppid() == driver:
        time.sleep(0.2)
    os._exit(1)
