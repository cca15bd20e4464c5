"""What is wrong with a spec, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pedspec.errors import InputError
from pedspec.model.location import Location
from pedspec.spec import limits

QUOTED_COLUMNS = 120


@dataclass(frozen=True)
class Diagnostic:
    where: Location
    message: str
    hint: str = ""

    def __str__(self) -> str:
        parts = [f"{self.where}: {self.message}", *self._quotation()]
        if self.hint:
            parts.append(f"   {self.hint}")
        # A spec's own text is quoted, and must not steer the terminal.
        return "\n".join("".join(char if char.isprintable() else " " for char in part) for part in parts)

    def _quotation(self) -> list[str]:
        where = self.where
        if where.line > len(where.source.lines):
            return []
        first = max(0, where.column - QUOTED_COLUMNS // 2)
        text = where.source.lines[where.line - 1][first : first + QUOTED_COLUMNS].rstrip()
        indent = where.column - 1 - first
        carets = "^" * max(1, min(where.width, len(text) - indent))
        return [f"{where.line:5} | {text}", f"      | {' ' * indent}{carets}"]

    def as_dict(self) -> dict[str, Any]:
        where = self.where
        place = {"file": where.source.name, "line": where.line, "column": where.column}
        return {**place, "message": self.message, "hint": self.hint}


class SpecError(InputError):
    """Every problem that was found, in the order of the files."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(sorted(diagnostics, key=lambda d: (d.where.source.name, d.where.line, d.where.column)))
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class Problems(list[Diagnostic]):
    """Collects diagnostics, so that one run reports them all."""

    def add(self, where: Location, message: str, hint: str = "") -> None:
        if (diagnostic := Diagnostic(where, message, hint)) not in self:  # splits share scenarios, and their faults
            self.append(diagnostic)
        if len(self) >= limits.PROBLEMS:
            raise SpecError([*self, Diagnostic(where, f"stopped after {limits.PROBLEMS} problems")])

    def fatal(self, where: Location, message: str, hint: str = "") -> SpecError:
        """The error to raise where there is no sense in reading on."""
        self.add(where, message, hint)
        return SpecError(self)
