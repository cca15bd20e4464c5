"""What `results.json` holds. Scores are shares from 0 to 1, and KITTI's are in percent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from pedspec import __version__
from pedspec.engine.keys.versions import option_paths
from pedspec.evaluation.bench.data import Frames
from pedspec.evaluation.bench.licences import Licence, weights_licences
from pedspec.evaluation.bench.model import Boxes, Row
from pedspec.evaluation.bench.runner import Outcome
from pedspec.evaluation.bench.statistics import Difference, Estimate, difference, estimate
from pedspec.evaluation.bench.tasks import Tasks
from pedspec.evaluation.scoring.boxes import Space
from pedspec.evaluation.scoring.kitti import KittiScore
from pedspec.evaluation.scoring.metrics import Metrics, SliceMetrics
from pedspec.planner.mix import notes


@dataclass(frozen=True)
class SliceResult:
    count: int  # distinct objects
    too_few: bool  # groups hold them, so that there are no intervals
    ap50: Estimate
    recall: Estimate
    miss_rate: Estimate
    ap50_all_points: Estimate
    difference: Difference | None  # of AP50, from the baseline's


@dataclass(frozen=True)
class Score:
    """One row on one test set: the mean over the seeds that were scored."""

    published: float | None
    not_scored: str = ""  # why nothing below is filled in
    ap50_by_seed: dict[int, float] = field(default_factory=dict)
    ap: float | None = None
    resampled: str = ""
    overall: SliceResult | None = None
    slices: dict[str, dict[str, SliceResult]] = field(default_factory=dict)
    kitti: dict[Space, dict[str, KittiScore]] = field(default_factory=dict)
    classes: dict[str, SliceResult] = field(default_factory=dict)  # where the detector finds more than pedestrians


@dataclass(frozen=True)
class Run:
    seed: int
    status: str  # "trained" or "failed"
    failure: str
    losses: tuple[float, ...]
    device: str
    weights: str | None  # relative to the results


@dataclass(frozen=True)
class SetResult:
    title: str
    frames: dict[str, int | None]  # by source
    pedestrians: int


@dataclass(frozen=True)
class RowResult(SetResult):
    boxes: Boxes
    detector: dict[str, Any]
    baseline: str | None
    start: str | None
    runs: list[Run]
    licences: list[Licence]  # that bear on its weights
    scores: dict[str, Score]  # by test set


@dataclass(frozen=True)
class Results:
    benchmark: int  # the format's version
    pedspec_version: str
    name: str
    scale: float
    seeds: tuple[int, ...]
    warnings: list[str]  # what limits the reading of these results
    notes: list[str]
    source_notes: list[str]
    tests: dict[str, SetResult]
    rows: dict[str, RowResult]

    @property
    def weights(self) -> list[str]:
        return [run.weights for row in self.rows.values() for run in row.runs if run.weights]

    @property
    def licences(self) -> dict[Licence, list[str]]:
        """With the rows whose weights each bears on."""
        rows: dict[Licence, list[str]] = {}
        for name, row in self.rows.items():
            for licence in row.licences if any(run.weights for run in row.runs) else ():
                rows.setdefault(licence, []).append(name)
        return rows


def weights_stem(row: str, seed: int) -> str:
    return f"weights/{row}.seed{seed}"


def gather(tasks: Tasks, outcomes: Sequence[Outcome]) -> Results:
    benchmark, data = tasks.benchmark, tasks.data
    by_row = {row.name: [each for each in outcomes if each.job.row is row] for row in benchmark.rows}
    rows = {
        row.name: RowResult(
            **vars(_set(row.title, data.rows[row.name])),
            boxes=row.boxes,
            detector=_detector(row, tasks),
            baseline=row.baseline,
            start=row.start,
            runs=list(map(_run, by_row[row.name])),
            licences=weights_licences(row, data),
            scores={test.name: _score(row, test.name, by_row) for test in benchmark.tests},
        )
        for row in benchmark.rows
    }
    return Results(
        benchmark=1,
        pedspec_version=__version__,
        name=benchmark.name,
        scale=benchmark.scale,
        seeds=benchmark.seeds,
        warnings=[
            *_warnings(benchmark.scale, benchmark.seeds, rows),
            *(f"{each.job}, on {test}: {each.metrics[test]}" for each in outcomes for test in each.failed_on),
        ],
        notes=list(benchmark.notes),
        source_notes=list(dict.fromkeys(notes(data.draws))),
        tests={test.name: _set(test.title, data.tests[test.name]) for test in benchmark.tests},
        rows=rows,
    )


def _set(title: str, frames: Frames) -> SetResult:
    pedestrians = frames.plan.splits[0].pedestrians + sum(draw.pedestrians for draw in frames.draws)
    return SetResult(title, frames.counts, pedestrians)


def _detector(row: Row, tasks: Tasks) -> dict[str, Any]:
    """A file goes by its name alone, since results are passed around."""
    choice = tasks.detectors[row.name]
    files = {name: Path(path).name for name, path in option_paths(row.backend, choice).items()}
    return {"backend": choice.backend, **choice.options, **files}


def _run(outcome: Outcome) -> Run:
    job, trained = outcome.job, outcome.trained
    weights = weights_stem(job.row.name, job.seed) + trained.suffix if outcome.weights else None
    return Run(job.seed, "trained" if weights else "failed", trained.failure, trained.losses, trained.device, weights)


def _score(row: Row, test: str, by_row: Mapping[str, Sequence[Outcome]]) -> Score:
    def scored(name: str | None) -> dict[int, Metrics]:
        found = {each.job.seed: each.metrics.get(test) for each in by_row.get(name or "", ())}
        return {seed: metrics for seed, metrics in found.items() if isinstance(metrics, Metrics)}

    by_seed, published = scored(row.name), row.published.get(test)
    if not by_seed:
        reasons = (str(each.metrics[test]) for each in by_row[row.name] if each.metrics)
        return Score(published, next(reasons, "its training failed"))
    own, baseline = list(by_seed.values()), list(scored(row.baseline).values())
    first = own[0]
    return Score(
        published=published,
        ap50_by_seed={seed: metrics.overall.ap50[0] for seed, metrics in by_seed.items()},
        ap=fmean(metrics.ap for metrics in own),
        resampled=first.resampled,
        overall=_slice([metrics.overall for metrics in own], [metrics.overall for metrics in baseline]),
        slices={
            name: {
                value: _slice(*([metrics.slices[name][value] for metrics in side] for side in (own, baseline)))
                for value in values
            }
            for name, values in first.slices.items()
        },
        kitti={
            space: {level: _kitti([metrics.kitti[space][level] for metrics in own]) for level in levels}
            for space, levels in first.kitti.items()
        },
        classes={
            name: _slice(*([metrics.classes[name] for metrics in side] for side in _with_classes(own, baseline)))
            for name in first.classes
            if all(metrics.classes for metrics in own)
        },
    )


def _with_classes(*sides: Sequence[Metrics]) -> list[Sequence[Metrics]]:
    """A baseline that finds only pedestrians has no scores by class."""
    return [side if all(metrics.classes for metrics in side) else () for side in sides]


def _slice(own: Sequence[SliceMetrics], baseline: Sequence[SliceMetrics]) -> SliceResult:
    ap50, groups = [metrics.ap50 for metrics in own], own[0].groups
    return SliceResult(
        count=own[0].count,
        too_few=not groups,
        ap50=estimate(ap50, groups),
        recall=estimate([metrics.recall for metrics in own], groups),
        miss_rate=estimate([metrics.miss_rate for metrics in own], groups),
        ap50_all_points=estimate([metrics.ap50_all_points for metrics in own], groups),
        difference=difference(ap50, [metrics.ap50 for metrics in baseline], groups) if baseline else None,
    )


def _kitti(scores: Sequence[KittiScore]) -> KittiScore:
    return KittiScore(scores[0].truths, fmean(score.r40 for score in scores), fmean(score.r11 for score in scores))


def _warnings(scale: float, seeds: Sequence[int], rows: Mapping[str, RowResult]) -> Iterator[str]:
    if scale < 1:
        yield (
            f"This is a trial at scale {scale:g}, with fewer frames and epochs and narrower models. "
            "Its scores say nothing of the full size, and cannot be held against published ones."
        )
    if len(seeds) == 1:
        yield (
            "There is one seed, so intervals cover the test frames but not how trainings vary, "
            "and no difference is called a gain or a loss. Set seeds to [0, 1, 2]."
        )
    for name, row in rows.items():
        yield from (f"{name}, seed {run.seed}, failed: {run.failure}" for run in row.runs if run.failure)
        if 0 < (trained := sum(not run.failure for run in row.runs)) < len(seeds):
            yield f"The scores of {name} are of {trained} of its {len(seeds)} seeds, which flatters it."
