"""Bad files in a source, gathered so that one run names them all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pedspec.errors import InputError
from pedspec.words import plural, printable


class BadFile(InputError):
    def __init__(self, path: str, problem: str, line: int | None = None) -> None:
        """`path` is relative to the source's root."""
        super().__init__(f"{path}:{line}: {problem}" if line else f"{path}: {problem}")

    @classmethod
    def unreadable(cls, path: str, error: OSError | UnicodeError) -> Self:
        if isinstance(error, UnicodeError):
            return cls(path, "is not UTF-8 text")
        return cls(path, "is missing" if isinstance(error, FileNotFoundError) else f"cannot be read: {error.strerror}")


class Faults:
    def __init__(self, source: str, root: Path) -> None:
        self._heading = f"source {source}, in {root}"
        self._found: dict[str, None] = {}

    def __bool__(self) -> bool:
        return bool(self._found)

    def add(self, fault: object) -> None:
        self._found[printable(str(fault))] = None

    @contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except BadFile as fault:
            self.add(fault)

    def error(self) -> InputError:
        count = plural(len(self._found), "problem")
        return InputError("\n  ".join([f"{self._heading}, has {count}:", *self._found]))
