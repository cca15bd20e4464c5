"""Where tasks run: a pool of single-threaded processes on this machine, or an executor from a plug-in."""

import pickle
from concurrent.futures import Future
from functools import lru_cache
from typing import Any

import loky
import numpy as np

from pedspec.backend import registry
from pedspec.backend.cache import cache_root
from pedspec.backend.executor import Executor, WorkerResources, run_task
from pedspec.backend.protocols import Setup
from pedspec.backend.workers import worker_pool
from pedspec.engine.keys.context import TaskContext
from pedspec.engine.run.arrays import ArrayFiles
from pedspec.errors import PedspecError


class LocalExecutor:
    """Workers start with the first task. Unlike multiprocessing's, loky's do not run the user's script again."""

    def __init__(self, jobs: int | None = None, idle_s: float | None = None) -> None:
        """A worker that has had no task for `idle_s` ends, and the next task starts another."""
        self.jobs: int = jobs or loky.cpu_count()
        self._idle_s = idle_s
        self._arrays = ArrayFiles()
        self._pool: loky.ProcessPoolExecutor | None = None

    def configure(self, context: TaskContext, needs: WorkerResources) -> None:
        self.close()

    def submit(self, task: str, *arguments: object) -> Future[Any]:
        if self._pool is None:
            self._pool = worker_pool(self.jobs, idle_s=self._idle_s, reducers={np.ndarray: self._arrays})
        return self._pool.submit(run_task, task, *arguments)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None
            self._arrays.clear()


class Pickled:
    """Stands for an argument that many tasks share. It is pickled once, and unpickled once in each worker."""

    def __init__(self, value: object) -> None:
        self._pickled = pickle.dumps(value)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (self._pickled,)


@lru_cache(maxsize=4)
def _unpickled(pickled: bytes) -> object:
    return pickle.loads(pickled)


def choose_executor(name: str | None, address: str | None, jobs: int | None) -> Executor:
    """It starts nothing yet. An address alone means Ray."""
    name = name or ("local" if address is None else "ray")
    if name == "local":
        if address is not None:
            raise PedspecError("the local executor takes no address. Leave it out, or choose the ray executor.")
        return LocalExecutor(jobs)
    if name not in (known := ["local", *registry.names("executor")]) and name not in registry.broken():
        raise PedspecError(f"there is no executor {name!r}. Choose from: {', '.join(known)}.")
    setup = Setup({"jobs": jobs, "address": address}, registry.folder(cache_root(), name))
    return registry.create(registry.find("executor", name), setup)
