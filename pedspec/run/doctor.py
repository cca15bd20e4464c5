"""`pedspec.doctor`: what is installed, and which devices it takes."""

import platform
import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from pedspec import __version__
from pedspec.backend import registry
from pedspec.backend.declaration import Backend
from pedspec.run.executor import LocalExecutor
from pedspec.run.store import cache_root, require_writable


@dataclass(frozen=True)
class BackendHealth:
    name: str
    kind: str
    ok: bool  # False where a compile that needs it would fail; an extra that is not installed is no fault
    note: str  # its device, or what is wrong and how to mend it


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
    with closing(LocalExecutor()) as executor:
        checked = [_examine(backend, executor, cache) for backend in registry.backends().values()]
    checked += [BackendHealth(name, "unknown", False, why) for name, why in registry.broken().items()]
    free_bytes = shutil.disk_usage(cache).free
    return Health(__version__, platform.python_version(), executor.jobs, cache, free_bytes, tuple(checked))


def _examine(backend: Backend, executor: LocalExecutor, cache: Path) -> BackendHealth:
    if absent := registry.missing(backend):
        note = f"needs {', '.join(absent)}. {registry.install_hint(backend)}"
        return BackendHealth(backend.name, backend.kind, backend.extra is not None, note)
    try:
        return BackendHealth(backend.name, backend.kind, True, executor.submit("examine", backend, cache).result())
    except Exception as error:  # a driver may even crash the worker; finding that out is the purpose
        return BackendHealth(backend.name, backend.kind, False, str(error))
    finally:
        executor.close()  # each gets a new worker: torch's Triton crashes a process that has loaded Mesa's LLVM
