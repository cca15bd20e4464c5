"""What the tasks of a run cost in time and disk, and what this machine has learnt about its devices."""

import platform
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pedspec.digest import digest
from pedspec.run.store import read_checked, write_checked
from pedspec.run.versions import choices
from pedspec.spec.model import Spec

_MOST_WORKERS = 1024


@dataclass(frozen=True)
class Cost:
    """Of one task that ran."""

    stage: str
    seconds: float
    size: int


@dataclass
class Ledger:
    """The costs of a run, added up by stage."""

    tasks: Counter[str] = field(default_factory=Counter)
    sizes: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    first: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # the earliest tasks' seconds

    def add(self, costs: Iterable[Cost]) -> None:
        for cost in costs:
            self.tasks[cost.stage] += 1
            self.sizes[cost.stage] += cost.size
            self.seconds[cost.stage] += cost.seconds
            if self.tasks[cost.stage] <= _MOST_WORKERS:
                self.first[cost.stage].append(cost.seconds)

    @property
    def size(self) -> int:
        return self.sizes.total()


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
