"""The devices that this machine's backends took last, which are a part of the keys of pixels."""

import platform
from pathlib import Path

from pedspec.backend.cache import read_checked, write_checked
from pedspec.engine.keys.versions import choices
from pedspec.model.digest import digest
from pedspec.model.spec import Spec
from pedspec.model.stages import Kind


def machine_folder(cache: Path) -> Path:
    """Machines that share a cache keep their notes apart."""
    return cache / "machines" / digest(platform.node())


def last_device(cache: Path, spec: Spec, stage: Kind) -> str | None:
    """From a note in the cache, so that `plan` knows devices without loading a backend."""
    note = read_checked(_note(cache, spec, stage))
    return note.decode() if note else None


def note_device(cache: Path, spec: Spec, stage: Kind, device: str) -> None:
    write_checked(_note(cache, spec, stage), device.encode())


def _note(cache: Path, spec: Spec, stage: Kind) -> Path:
    return machine_folder(cache) / f"device-{stage}-{digest(choices(spec).get(stage))}.note"
