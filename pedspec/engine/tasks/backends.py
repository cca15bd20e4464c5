"""The backends of a worker process. Each holds its GL context or its network from task to task."""

import gc
import platform
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from pedspec.backend import registry
from pedspec.backend.declaration import Backend, Kind
from pedspec.backend.prepared import share_prepared
from pedspec.backend.protocols import Setup
from pedspec.engine.cache.store import PREPARED
from pedspec.engine.keys.context import TaskContext
from pedspec.engine.keys.versions import choices, prepared_version
from pedspec.errors import PedspecError
from pedspec.model.digest import digest
from pedspec.sensors.camera.capturing import capturing

_running: dict[Kind, dict[str, Any]] = defaultdict(dict)


def share_props(cache: Path) -> None:
    """From now on, this process keeps the props and textures that it builds in the cache."""
    share_prepared(registry.folder(cache, PREPARED), prepared_version)


def backend(context: TaskContext, kind: Kind) -> Any:
    choice = choices(context.spec)[kind]
    key, running = digest(choice, context.store.root), _running[kind]
    if key not in running:
        # People are made before frames, which can use the memory.
        if kind == "camera" and any([_running.pop("texture", None), _running.pop("asset", None)]):
            gc.collect()
        share_props(context.store.root)
        setup = Setup(choice.options, registry.folder(context.store.root, choice.backend))
        running[key] = registry.create(registry.find(kind, choice.backend), setup)
    return running[key]


def pixel_backend(context: TaskContext, kind: Kind) -> Any:
    """Keys name the device, so a worker with another kind must not draw under them."""
    found = device(context, kind)
    if context.devices.get(kind, found) != found:
        raise PedspecError(
            f"this compile's {kind} tasks run on {context.devices[kind]}, but a worker on {platform.node()} has "
            f"{found}, whose pixels may differ. Compile again, with one kind of device in all workers."
        )
    return backend(context, kind)


def examine(declared: Backend, cache: Path) -> str:
    """Start a backend with its default options, and name its device."""
    return getattr(registry.create_default(declared, cache), "device", "CPU")


def prepare_rays(context: TaskContext) -> None:
    """A first cast may compile the backend's code."""
    corners = np.eye(3, dtype=np.float32)
    backend(context, "rays").target(corners, np.array([[0, 1, 2]])).cast(np.zeros(3), corners)


def device(context: TaskContext, kind: Kind) -> str:
    running = backend(context, kind)
    return (capturing(running) if kind == "camera" else running).device
