"""A pool of worker processes on this machine, which end with their driver and leave Ctrl-C to it."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker

import loky
import psutil
from loky.backend import resource_tracker as loky_tracker

from pedspec.backend.executor import worker_environment

# loky would take a loaded model for a leak, print a warning, and start a new process that has to load it again.
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
# At Python's 700, searching freshly imported modules for garbage is a sixth of a worker's start.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


def worker_pool(
    processes: int, threads: int = 1, idle_s: float | None = None, reducers: Mapping[type, object] | None = None
) -> loky.ProcessPoolExecutor:
    """`reducers` pickle the results of their types."""
    environment = worker_environment(threads) | _NO_RESTARTS
    _start_trackers()
    pool = loky.ProcessPoolExecutor(
        processes,
        result_reducers=reducers,
        timeout=idle_s,
        initializer=_start_worker,
        initargs=(os.getpid(),),
        env=environment,
    )
    with _ctrl_c_held_back():
        pool.submit(int)  # the first task starts the workers
    return pool


def _start_trackers() -> None:
    """The processes that free a killed driver's semaphores. They take its warning options, and need not call it a leak.

    Starting them later would also let Ctrl-C through again while it is held back.
    """
    if sys.platform != "win32":
        sys.warnoptions.append("ignore:resource_tracker")
        try:
            resource_tracker.ensure_running()
            loky_tracker.ensure_running()
        finally:
            sys.warnoptions.pop()


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Processes started meanwhile inherit this. Ctrl-C would make each that is still importing print a traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(driver: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the driver hears Ctrl-C, and ends the workers
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.dup2(2, 1)  # standard output is for results, whatever a library prints
    threading.Thread(target=_exit_with, args=(driver,), daemon=True).start()


def _exit_with(driver: int) -> None:
    """On Windows an orphan keeps its parent's id, so `os.getppid` would not tell."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(driver)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)
