"""The interface of an executor, and what its workers need to run a task."""

from __future__ import annotations

from concurrent.futures import Future
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from pedspec.engine.keys.context import TaskContext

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


@dataclass(frozen=True)
class WorkerResources:
    """What each worker of a stage takes."""

    cpus: int = 1
    gpu: bool = False  # whether it takes a share of one, where there are any


class Executor(Protocol):
    """An `executor` backend's factory returns this. Its options are `jobs` and `address`, and either may be None."""

    jobs: int  # how many tasks run at once; it may change as workers come and go

    def configure(self, context: TaskContext, needs: WorkerResources) -> None:
        """End the workers. The next task starts new ones, which have what `needs` says and can follow the context."""

    def submit(self, task: str, *arguments: object) -> Future[Any]:
        """Have a worker call `run_task` with these. A worker is a process that started with `worker_environment`."""

    def close(self) -> None:
        """End the workers and free what they hold. The next task starts new ones."""


def worker_environment(threads: int = 1) -> dict[str, str]:
    """Libraries read these as they load, so a worker must be started with them."""
    return dict.fromkeys(_THREAD_COUNTS, str(threads)) | _KEEP_MEMORY


def run_task(task: str, *arguments: object) -> object:
    """A task is a function of `pedspec.engine.tasks.frames`, or "module.function" for another module of that package.

    A function anywhere else is named in full, as "package.module:function".
    """
    module, _, name = task.rpartition(".")
    return resolve_name(task if ":" in task else f"pedspec.engine.tasks.{module or 'frames'}:{name}")(*arguments)
