"""The devices that this machine's backends took last, which are a part of the keys of pixels."""

import platform
from pathlib import Path

from pedspec.backend.cache import read_checked, write_checked
from pedspec.engine.keys.versions import choices
from pedspec.model.digest import digest
from pedspec.model.spec import Spec


def machine_folder(cache: Path) -> Path:
    """Machines that share a cache keep their notes apart."""
    return cache / "machines" / digest(platform.node())


class Machine:
    """Notes kept in the cache, so that `plan` knows devices without loading a backend."""

    def __init__(self, cache: Path, spec: Spec) -> None:
        self._folder = machine_folder(cache)
        chosen = choices(spec)
        self._backend_of = {"texture": chosen["texture"], "camera": chosen.get("camera")}

    def device(self, stage: str) -> str | None:
        note = read_checked(self._path(stage))
        return note.decode() if note else None

    def note_device(self, stage: str, device: str) -> None:
        write_checked(self._path(stage), device.encode())

    def _path(self, stage: str) -> Path:
        return self._folder / f"device-{stage}-{digest(self._backend_of.get(stage))}.note"
