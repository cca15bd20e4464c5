"""A benchmark's results as one page that needs no other file."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pedspec.dataset.report.templating import template
from pedspec.evaluation.bench.results import Results, RowResult, Score, SliceResult
from pedspec.evaluation.bench.statistics import Estimate
from pedspec.model.spec import SYNTHETIC

_TICKS = 5
LOSS_BOX = (240, 48)  # of a loss curve's drawing


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @property
    def ticks(self) -> list[float]:
        return [self.low + (self.high - self.low) * step / (_TICKS - 1) for step in range(_TICKS)]

    def at(self, value: float) -> str:
        return f"{(value - self.low) / (self.high - self.low):.2%}"


@dataclass(frozen=True)
class Panel:
    """The rows with one kind of box, on one test set."""

    title: str
    rows: list[tuple[RowResult, Score]]

    @property
    def scored(self) -> list[tuple[RowResult, Score]]:
        return [(row, score) for row, score in self.rows if score.overall]

    @property
    def slices(self) -> dict[str, dict[str, SliceResult]]:
        """The first model's, less any attribute that everyone has the same value of."""
        _, score = self.scored[0]
        everyone = [score.overall.count if score.overall else 0]
        return {name: parts for name, parts in score.slices.items() if [p.count for p in parts.values()] != everyone}

    @property
    def score_axis(self) -> Axis:
        ends = (_reach(score.overall.ap50) for _, score in self.rows if score.overall)
        return Axis(0, min(1, _round_up([*ends, *(score.published or 0 for _, score in self.rows)])))

    @property
    def difference_axis(self) -> Axis | None:
        found = [score.overall.difference for _, score in self.rows if score.overall and score.overall.difference]
        reach = _round_up(map(_reach, found))
        return Axis(-reach, reach) if found else None


def render_page(results: Results) -> str:
    groups = {}
    for boxes in sorted({row.boxes for row in results.rows.values()}):
        rows = [row for row in results.rows.values() if row.boxes == boxes]
        sources = dict.fromkeys(name for row in rows for name in row.frames)
        groups[boxes] = {
            "rows": rows,
            "panels": [
                Panel(test.title, [(row, row.scores[name]) for row in rows]) for name, test in results.tests.items()
            ],
            "sources": sorted(sources, key=lambda name: name != SYNTHETIC),
            "quoted": any(score.published is not None for row in rows for score in row.scores.values()),
            "shared": _shared([row.detector for row in rows]),
        }
    page = template("benchmark.html", "pedspec.evaluation.bench")
    return page.render(results=results, groups=groups, loss_curve=_loss_curve, loss_box=LOSS_BOX)


def _reach(estimate: Estimate) -> float:
    return max(map(abs, estimate.interval or [estimate.value]))


def _round_up(values: Iterable[float]) -> float:
    """The end of an axis whose quarters are round numbers."""
    most = max(values, default=0)
    return next((end for end in (0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8) if most <= end), 1.0)


def _shared(detectors: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in detectors[0].items() if all(each.get(name) == value for each in detectors)}


def _loss_curve(losses: Sequence[float], row: RowResult) -> str:
    """A polyline's points, on the scale of all the row's seeds."""
    top = max((loss for run in row.runs for loss in run.losses if math.isfinite(loss)), default=0) or 1
    width, height = LOSS_BOX
    last = max(max(len(run.losses) for run in row.runs) - 1, 1)
    points = ((epoch / last * width, height * (1 - loss / top)) for epoch, loss in enumerate(losses))
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points if math.isfinite(y))
