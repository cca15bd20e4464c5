"""Where in a user's files something was written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """A file, or a `--set` argument."""

    name: str
    lines: Sequence[str] = field(default=(), compare=False)
    folder: Path = Path()  # what its paths are relative to
    sha256: str = ""  # of a calibration file, which the lock records


@dataclass(frozen=True)
class Location:
    source: Source
    line: int = 1
    column: int = 1
    width: int = 1  # characters; it may run past the end of the line

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"
