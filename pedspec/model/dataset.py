"""A compiled dataset: its frames, the manifest's entries for them, and the lock that says what it was made from."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from pedspec.model.frame import ClipFrame, Frame, Variant

if TYPE_CHECKING:  # `verify` loads no numpy
    from pedspec.model.arrays import Array


class File(msgspec.Struct, frozen=True, omit_defaults=True):
    path: str  # relative to the dataset
    sha256: str
    size: int
    key: str | None = None  # of the blob that it was copied from


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    split: str
    source: str
    scenario: str
    conditions: dict[str, str]
    files: list[File]
    name: str = ""  # of a real frame, in its source
    drive: str = ""
    variant: Variant | None = None
    clip: ClipFrame | None = None

    def own_files(self) -> list[File]:
        """Those named after this frame, as all that pedspec lists here are."""
        return [file for file in self.files if self.id.isdigit() and file.path.rpartition("/")[2].startswith(self.id)]


@dataclass(frozen=True)
class QuotaGroup:
    """Pedestrians who are counted together: a scenario with its own quotas, or the rest of a split."""

    split: str
    scenario: str | None
    shares: dict[str, dict[str, str]]  # by attribute and value, as exact fractions: "3/10"

    @property
    def name(self) -> str:
        return self.split if self.scenario is None else f"{self.split}, {self.scenario}"


FORMAT_VERSION = 2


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


class Lock(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    pedspec_version: str
    content_key: str  # equal keys mean equal datasets
    spec: dict[str, Any]  # resolved
    backends: list[BackendRecord]
    code: dict[str, str]
    libraries: dict[str, str] | msgspec.UnsetType = msgspec.UNSET  # the versions that the stages ran on, if recorded
    inputs: list[InputRecord]
    frames: dict[str, int]  # by split
    quotas: list[QuotaGroup]
    files: list[File]  # the manifest, and the others that belong to no one frame
    checksum: str = ""  # of this file with an empty checksum, so that an edit to the lock itself shows

    def encode(self) -> bytes:
        def text(checksum: str) -> bytes:
            return msgspec.json.format(msgspec.json.encode(msgspec.structs.replace(self, checksum=checksum))) + b"\n"

        return text(hashlib.sha256(text("")).hexdigest())


@dataclass(frozen=True)
class Dataset(ABC):
    """A sequence of frames whose images and scans are arrays, in the order of the manifest."""

    root: Path
    lock: Lock
    split: str | None = None  # the only one that it holds

    @abstractmethod
    def frames(self, split: str | None = None) -> Iterator[Frame]:
        """The same frames with their files, each of which is read only when its blob is."""

    @abstractmethod
    def __getitem__(self, index: int) -> "Frame[Array]": ...

    def __len__(self) -> int:
        return self.lock.frames[self.split] if self.split else sum(self.lock.frames.values())

    def __iter__(self) -> "Iterator[Frame[Array]]":
        return map(self.__getitem__, range(len(self)))
