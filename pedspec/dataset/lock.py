"""`pedspec.lock`: what a dataset was made from. It is written last, so a directory that has one is finished."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from pedspec.errors import PedspecError
from pedspec.model.dataset import FORMAT_VERSION, BackendRecord, InputRecord, Lock

if TYPE_CHECKING:
    from pedspec.backend.protocols import Reject

LOCK = "pedspec.lock"


@dataclass(frozen=True)
class Provenance:
    """Read only after the last frame, so a run may add to it as it goes."""

    backends: Sequence[BackendRecord] = ()
    inputs: Sequence[InputRecord] = ()
    rejects: Iterable[tuple[str, Reject]] = ()  # by identity id, in a fixed order
    code: Mapping[str, str] = field(default_factory=dict)  # by stage: a hash of its code and data, and its backend's
    libraries: Mapping[str, str] = field(default_factory=dict)  # the versions of the stages' own, by module


class _Versioned(msgspec.Struct):
    format_version: int


def read_lock(root: Path, name: str = LOCK) -> tuple[Lock | None, bool]:
    """The lock, or None if none can be read, and whether it is exactly as pedspec wrote it."""
    if not (root / name).is_file():
        return None, False
    data = (root / name).read_bytes()
    try:
        version = msgspec.json.decode(data, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise PedspecError(
                f"{root} has dataset format {version}, and this pedspec knows format {FORMAT_VERSION}. Upgrade pedspec."
            )
        lock = msgspec.json.decode(data, type=Lock)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None, False
    return lock, lock.encode() == data
