"""`pedspec.blend`: one of a spec's frames as a Blender file."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pedspec import load_spec
from pedspec.backend import registry
from pedspec.backend.cache import cache_root
from pedspec.backend.paths import user_path
from pedspec.backend.protocols import Setup
from pedspec.backend.still import still
from pedspec.errors import InputError
from pedspec.model.progress import Progress
from pedspec_cycles import BACKEND


def blend(
    spec: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    frame: int = 0,
    split: str | None = None,
    overrides: Sequence[str] = (),
    progress: Progress | None = None,
) -> Path:
    """Save a synthetic frame's street, people, light and cameras in a new file, with every texture packed."""
    path = user_path(output)
    if path.suffix.lower() != ".blend":
        raise InputError(f"{path} does not end in .blend")
    if path.exists():
        raise InputError(f"{path} exists, and may hold your own changes. Remove it, or give another name.")
    loaded = load_spec(spec, overrides)
    options = loaded.render.options if loaded.render.backend == BACKEND.name else {}
    # Nothing is rendered, so the file can be made on a machine without the spec's GPU.
    setup = Setup({**options, "device": "cpu"}, registry.folder(cache_root(), BACKEND.name))
    renderer = registry.create(BACKEND, setup)
    world, lighting = still(loaded, frame, split, progress)
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:  # a crash must not leave half a file under the name
        partial = Path(folder, "frame.blend")
        renderer.save(world, lighting, loaded.rig.cameras, partial)
        partial.rename(path)
    return path
