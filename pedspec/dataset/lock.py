"""`pedspec.lock`: what a dataset was made from. It is written last, so a directory that has one is finished."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from pedspec.dataset.manifest import File
from pedspec.dataset.quotas import QuotaGroup
from pedspec.errors import PedspecError

if TYPE_CHECKING:
    from pedspec.backend.protocols import Reject

LOCK = "pedspec.lock"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class BackendRecord:
    name: str
    kind: str
    version: str
    licence: str  # of what it puts into a dataset
    device: str | None = None
    libraries: dict[str, str] = field(default_factory=dict)  # the versions of those that it ran on


@dataclass(frozen=True)
class InputRecord:
    name: str  # as the spec names it, never an absolute path
    sha256: str
    licence: str
    commercial: bool  # whether its licence allows commercial use


@dataclass(frozen=True)
class Provenance:
    """Read only after the last frame, so a run may add to it as it goes."""

    backends: Sequence[BackendRecord] = ()
    inputs: Sequence[InputRecord] = ()
    rejects: Iterable[tuple[str, Reject]] = ()  # by identity id, in a fixed order
    code: Mapping[str, str] = field(default_factory=dict)  # by stage: a hash of its code and data, and its backend's


class Lock(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    pedspec_version: str
    content_key: str  # equal keys mean equal datasets
    spec: dict[str, Any]  # resolved
    backends: list[BackendRecord]
    code: dict[str, str]
    inputs: list[InputRecord]
    frames: dict[str, int]  # by split
    quotas: list[QuotaGroup]
    files: list[File]  # the manifest, and the others that belong to no one frame
    checksum: str = ""  # of this file with an empty checksum, so that an edit to the lock itself shows

    def encode(self) -> bytes:
        def text(checksum: str) -> bytes:
            return msgspec.json.format(msgspec.json.encode(msgspec.structs.replace(self, checksum=checksum))) + b"\n"

        return text(hashlib.sha256(text("")).hexdigest())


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
