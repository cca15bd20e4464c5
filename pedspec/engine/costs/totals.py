"""What the tasks of a run cost in time and disk."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

_MOST_WORKERS = 1024  # the limit of --jobs. Each worker's first task is kept apart, as its warm-up


@dataclass(frozen=True)
class Cost:
    """Of one task that ran."""

    stage: str
    seconds: float
    size: int


@dataclass
class CostTotals:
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
