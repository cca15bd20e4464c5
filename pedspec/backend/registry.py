"""Finding backends through their entry points, without importing what they need to run."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pedspec.backend import extras
from pedspec.backend.declaration import Backend, Kind
from pedspec.backend.protocols import Setup
from pedspec.errors import PedspecError

GROUP = "pedspec.backends"


@cache
def _scan() -> tuple[dict[str, Backend], dict[str, str]]:
    found, failed = dict[str, Backend](), dict[str, str]()
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            backend = entry.load()
        except Exception as error:  # anybody's code runs here, and its fault must not stop the other backends
            failed[entry.name] = f"{entry.value} does not load: {type(error).__name__}: {error}"
            continue
        if isinstance(backend, Backend):
            found.setdefault(backend.name, backend)
        else:
            failed[entry.name] = f"{entry.value} is not a pedspec.backend.declaration.Backend"
    return found, failed


def backends() -> dict[str, Backend]:
    """Every installed backend, by name."""
    return dict(_scan()[0])


def broken() -> dict[str, str]:
    """The entry points that could not be loaded, each with the reason."""
    return dict(_scan()[1])


def names(kind: Kind) -> list[str]:
    return [name for name, backend in backends().items() if backend.kind == kind]


def find(kind: Kind, name: str) -> Backend:
    if name in names(kind):
        return backends()[name]
    if name in broken():
        raise PedspecError(f"the backend {name!r} is broken: {broken()[name]}")
    raise PedspecError(f"there is no {kind} backend {name!r} (installed: {', '.join(names(kind)) or 'none'})")


def missing(backend: Backend) -> list[str]:
    """The modules that it needs and that are not installed."""
    # Looking up "a.b" would import "a".
    return [module for module in backend.requires if find_spec(module.partition(".")[0]) is None]


def install_hint(backend: Backend) -> str:
    """A sentence on how to get the modules that it lacks."""
    homes = (entry.dist.name for entry in entry_points(group=GROUP) if entry.name == backend.name and entry.dist)
    return backend.install_hint or extras.install_hint(backend.extra, missing(backend), next(homes, "pedspec"))


def create(backend: Backend, setup: Setup) -> Any:
    """The running backend: an object of its kind's protocol."""
    if absent := missing(backend):
        raise PedspecError(f"the {backend.name} backend needs {', '.join(absent)}. {install_hint(backend)}")
    return pkgutil.resolve_name(backend.factory)(setup)


def create_default(backend: Backend, cache: Path) -> Any:
    """The running backend with its default options, outside a compile."""
    return create(backend, Setup(default_options(backend), folder(cache, backend.name)))


def folder(cache: Path, name: str) -> Path:
    """A backend's own, as in its `Setup`."""
    return cache / "backends" / name


def default_options(backend: Backend) -> dict[str, Any]:
    return {name: schema["default"] for name, schema in backend.options.items() if "default" in schema}
