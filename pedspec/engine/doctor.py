"""`pedspec.doctor`: what is installed, and which devices it takes."""

import platform
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pedspec import __version__
from pedspec.backend import registry
from pedspec.backend.cache import cache_root
from pedspec.backend.declaration import Backend
from pedspec.engine.cache.store import require_writable
from pedspec.engine.run.executor import LocalExecutor

_MOST_AT_ONCE = 4  # a backend may take a gigabyte


@dataclass(frozen=True)
class BackendHealth:
    name: str
    kind: str
    ok: bool  # False where a compile that needs it would fail; an extra that is not installed is no fault
    note: str  # its device, or what is wrong and how to mend it
    installed: bool = True  # whether the modules that it needs are
    warning: str | None = None  # why a better device went unused


@dataclass(frozen=True)
class Health:
    pedspec: str
    python: str
    jobs: int
    cache: Path
    free_bytes: int
    backends: tuple[BackendHealth, ...]

    @property
    def ok(self) -> bool:
        return all(backend.ok for backend in self.backends)


def doctor() -> Health:
    """Start each installed backend in a worker, as a compile would."""
    cache = cache_root()
    require_writable(cache)
    jobs, backends = LocalExecutor().jobs, list(registry.backends().values())
    at_once, checked = min(jobs, _MOST_AT_ONCE), []
    for start in range(0, len(backends), at_once):
        with ExitStack() as workers:
            started = [_start(backend, workers, cache) for backend in backends[start : start + at_once]]
            checked += [answer() for answer in started]
    checked += [BackendHealth(name, "unknown", False, why) for name, why in registry.broken().items()]
    free_bytes = shutil.disk_usage(cache).free
    return Health(__version__, platform.python_version(), jobs, cache, free_bytes, tuple(checked))


def _start(backend: Backend, workers: ExitStack, cache: Path) -> Callable[[], BackendHealth]:
    """Each gets a new worker: torch's Triton crashes a process that has loaded Mesa's LLVM."""
    health = partial(BackendHealth, backend.name, backend.kind)
    if absent := registry.missing(backend):
        note = f"needs {', '.join(absent)}. {registry.install_hint(backend)}"
        return partial(health, backend.extra is not None, note, installed=False)
    task = workers.enter_context(closing(LocalExecutor(1))).submit("backends.examine", backend, cache)

    def answer() -> BackendHealth:
        try:
            device = task.result()
            return health(True, device, warning=backend.device_warning(registry.default_options(backend), device))
        except Exception as error:  # a driver may even crash the worker; finding that out is the purpose
            return health(False, str(error))

    return answer
