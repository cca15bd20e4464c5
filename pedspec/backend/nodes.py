"""What another machine needs before it may take tasks. This runs on that machine."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pedspec.backend import registry
from pedspec.engine.cache.store import require_writable
from pedspec.engine.keys.context import TaskContext
from pedspec.engine.keys.versions import choices, code_versions, option_paths, stage_versions
from pedspec.errors import PedspecError


def node_check(context: TaskContext) -> tuple[Path, Callable[[Path], None]]:
    """The cache, and a function to pickle and call on each node with the path of a new file in that cache."""
    return context.store.root, partial(check_node, context, code_versions(context.spec))


def check_node(context: TaskContext, code: dict[str, str], marker: Path) -> None:
    """Raise unless this machine's results would deserve the driver's keys, and reach the driver.

    `code` is the driver's `code_versions`, and `marker` a file that the driver has just made in the cache.
    """
    spec = context.spec
    if not marker.exists():
        raise PedspecError(
            f"it does not see the cache at {context.store.root}. "
            "Set PEDSPEC_CACHE to a folder that every node mounts at the same path."
        )
    require_writable(context.store.root)
    for kind, choice in choices(spec).items():
        backend = registry.find(kind, choice.backend)
        if absent := registry.missing(backend):
            raise PedspecError(f"it lacks {', '.join(absent)}, which the {backend.name} backend needs.")
        for option, path in option_paths(backend, choice).items():
            if not path.exists():
                raise PedspecError(f"it does not see {path}, the {backend.name} backend's `{option}`.")
    if stages := _differing(code, code_versions(spec)):
        raise PedspecError(f"its pedspec or a backend has other code ({stages}). Install the same build on every node.")
    if stages := _differing(dict(context.versions), stage_versions(spec)):
        raise PedspecError(
            f"its assets, models or libraries differ from this machine's ({stages}). "
            "Give every node the same files and the same Python environment."
        )


def _differing(ours: dict[str, str], theirs: dict[str, str]) -> str:
    return ", ".join(stage for stage, version in ours.items() if theirs.get(stage) != version)
