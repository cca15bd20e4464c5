"""Finding backends and formats through their entry points, without importing what they need to run."""

from __future__ import annotations

import pkgutil
import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, TypeVar

from pedspec.backend import extras
from pedspec.backend.declaration import Backend, Format, Kind
from pedspec.backend.protocols import Setup
from pedspec.errors import PedspecError

GROUP = "pedspec.backends"
FORMAT_GROUP = "pedspec.formats"
FORMAT_NAME = re.compile(r"(?!frames$)[a-z][a-z0-9_-]*")  # it names a folder beside the dataset's own `frames`
Declared = TypeVar("Declared", Backend, Format)


@cache
def _entry_points() -> EntryPoints:
    """Read once for all groups, since that opens a file of every installed package."""
    found = entry_points()
    return EntryPoints(
        entry for group in found.groups if group.startswith("pedspec.") for entry in found.select(group=group)
    )


def entries(group: str) -> list[EntryPoint]:
    """pedspec's own come first, and so keep their names."""
    return sorted(_entry_points().select(group=group), key=lambda entry: (not is_own(entry.value), entry.name))


def is_own(target: str) -> bool:
    return target.startswith("pedspec.")


def _load(group: str, kind: type[Declared], failed: dict[str, str]) -> Iterator[tuple[Declared, EntryPoint]]:
    for entry in entries(group):
        try:
            loaded = entry.load()
        except Exception as error:  # anybody's code runs here, and its fault must not stop the other plug-ins
            failed[entry.name] = f"{entry.value} does not load: {type(error).__name__}: {error}"
            continue
        for declared in loaded if isinstance(loaded, tuple) else (loaded,):
            if isinstance(declared, kind):
                yield declared, entry
            else:
                failed[entry.name] = f"{entry.value} is not a pedspec.backend.declaration.{kind.__name__}"


@cache
def _scan() -> tuple[dict[str, Backend], dict[str, str]]:
    found, failed = dict[str, Backend](), dict[str, str]()
    for backend, _ in _load(GROUP, Backend, failed):
        found.setdefault(backend.name, backend)
    return found, failed


@cache
def _scan_formats() -> tuple[dict[str, tuple[Format, EntryPoint]], dict[str, str]]:
    found, failed = dict[str, tuple[Format, EntryPoint]](), dict[str, str]()
    for declared, entry in _load(FORMAT_GROUP, Format, failed):
        if declared.name in found or not FORMAT_NAME.fullmatch(declared.name):
            failed[entry.name] = f"{entry.value} needs another name than {declared.name!r}: a free, lower-case word"
        else:
            found[declared.name] = declared, entry
    return found, failed


def formats(having: Literal["name", "reader", "writer"] = "name") -> dict[str, Format]:
    """Every installed format by name, or only the sources or the exports."""
    return {name: declared for name, (declared, _) in _scan_formats()[0].items() if getattr(declared, having)}


def format_entry(name: str) -> EntryPoint:
    return _scan_formats()[0][name][1]


def backends() -> dict[str, Backend]:
    """Every installed backend, by name."""
    return dict(_scan()[0])


def broken() -> dict[str, str]:
    """The entry points that could not be loaded, each with the reason."""
    return _scan()[1] | _scan_formats()[1]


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
    homes = (entry.dist.name for entry in entries(GROUP) if entry.name == backend.name and entry.dist)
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
