"""Runs the tasks that the cache lacks. A dataset is compiled only when a task needs it, and removed after."""

import shutil
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import filelock
import msgspec

from pedspec.backend import registry
from pedspec.backend.detectors import Detection
from pedspec.backend.executor import Executor
from pedspec.backend.protocols import Setup
from pedspec.dataset.read import open_dataset
from pedspec.engine.compiling import Compiled, compile_plan
from pedspec.errors import InputError, PedspecError
from pedspec.evaluation.bench import worker
from pedspec.evaluation.bench.data import Frames
from pedspec.evaluation.bench.model import Boxes, TestSet
from pedspec.evaluation.bench.tasks import Job, Tasks, Trained, read_epochs
from pedspec.evaluation.scoring.ground_truth import GroundTruth
from pedspec.evaluation.scoring.metrics import Metrics, detector_metrics
from pedspec.model.digest import digest
from pedspec.model.progress import Progress


@dataclass(frozen=True)
class Outcome:
    job: Job
    trained: Trained
    weights: Path | None = None  # there for as long as the runner is open
    metrics: dict[str, Metrics | str] = field(default_factory=dict)  # by test set; or why there are none
    failed_on: list[str] = field(default_factory=list)  # the test sets on which its prediction failed


class Runner:
    def __init__(
        self, tasks: Tasks, scratch: Path, process: worker.Worker, executor: Executor, progress: Progress
    ) -> None:
        self.tasks, self.store, self._scratch = tasks, tasks.store, scratch
        self._worker, self._executor, self._progress = process, executor, progress
        self.ran, self.cached = Counter[str](), Counter[str]()
        self._datasets: dict[str, Compiled] = {}
        self._ground_truths: dict[tuple[str, Boxes, float], GroundTruth] = {}

    def run(self) -> list[Outcome]:
        jobs, outcomes = list(self.tasks.jobs()), dict[tuple[str | None, int], Outcome]()
        self._check_detectors([job for job in jobs if not self.tasks.trained(job)])
        for job, following in zip(jobs, [*jobs[1:], None], strict=True):
            outcome = outcomes[job.row.name, job.seed] = self._train(job, outcomes.get((job.row.start, job.seed)))
            frames = self.tasks.data.rows[job.row.name]
            if not (following and self.tasks.data.rows[following.row.name].key == frames.key):
                self._discard(frames)
            for test in self.tasks.benchmark.tests if outcome.weights else ():
                outcome.metrics[test.name] = self.tasks.data.tests[test.name].unfit(job.row.boxes) or self._score(
                    outcome, test
                )
        return list(outcomes.values())

    def _check_detectors(self, jobs: list[Job]) -> None:
        """So that a wrong model or file of weights stops the run now, and not hours later."""
        problems: list[str] = []
        for job in {digest(job.detector): job for job in reversed(jobs)}.values():
            self._progress("checking detectors", 0, None)
            try:
                self._worker.call(worker.check_setup, job.row.backend, self._setup(job))
            except InputError as error:
                problems.insert(0, f"{job.row.origin}: {job.row.name}: {error}")
        if problems:
            raise InputError("\n".join([*problems, "Nothing was trained."]))

    def _train(self, job: Job, start: Outcome | None) -> Outcome:
        frames = self.tasks.data.rows[job.row.name]
        if start and not start.weights:
            return Outcome(job, Trained((), "", failure=f"it starts from {start.job.row.name}, which failed"))
        if reason := frames.unfit(job.row.boxes):
            return Outcome(job, Trained((), "", failure=f"its training set teaches nothing: {reason}"))
        training_folder = self.tasks.training_folder(job)
        # Another benchmark may be training this very model. This one then waits, and finds it done.
        with filelock.FileLock(training_folder / "claim"):
            if outcome := self._stored(job):
                self.cached["train"] += 1
            else:
                dataset = self._dataset(frames, job.row.name)
                self.ran["train"] += 1
                try:
                    trained = self._fit(job, dataset, start.weights if start else None)
                except PedspecError as error:  # the next run tries again, from its checkpoint
                    return Outcome(job, Trained((), "", failure=str(error)))
                self.store.put(self.tasks.train(job), msgspec.msgpack.encode(trained))
                outcome = self._stored(job)
        shutil.rmtree(training_folder, ignore_errors=True)
        return outcome or Outcome(job, Trained((), "", failure="the cache lost its weights"))

    def _fit(self, job: Job, dataset: Compiled, start: Path | None) -> Trained:
        training_folder, shown = self.tasks.training_folder(job), None

        def show() -> None:
            nonlocal shown
            if (epochs := read_epochs(training_folder)) != shown:
                shown = epochs
                self._progress(f"training {job}", epochs.done, epochs.total)

        # Another device draws other pixels, which a checkpoint's frames would not match.
        folder = training_folder / digest(dataset.devices)
        folder.mkdir(parents=True, exist_ok=True)
        show()
        arguments = (dataset.output, job.seed, folder, start, self.store, self.tasks.weights(job))
        trained = self._worker.call(worker.train, job.row.backend, self._setup(job), *arguments, meanwhile=show)
        show()
        return trained

    def _stored(self, job: Job) -> Outcome | None:
        if (trained := self.tasks.trained(job)) is None or trained.failure:
            return Outcome(job, trained) if trained else None
        if (weights := self.store.get(self.tasks.weights(job))) is None:
            return None
        file = self._scratch / f"{trained.sha256}{trained.suffix}"
        file.write_bytes(weights)
        return Outcome(job, trained, file)

    def _score(self, outcome: Outcome, test: TestSet) -> Metrics | str:
        job, frames = outcome.job, self.tasks.data.tests[test.name]
        address = self.tasks.score(job, outcome.trained, test)
        if stored := self.store.get(address):
            self.cached.update(("predict", "score"))
            return msgspec.msgpack.decode(stored, type=Metrics)
        dataset = self._dataset(frames, f"test set {test.name}").output
        self._progress(f"scoring {job}, on {test.name}", 0, None)
        try:
            if (kind := (frames.key, job.row.boxes, test.min_height_px)) not in self._ground_truths:
                labelled = open_dataset(dataset).frames(frames.split)
                self._ground_truths[kind] = GroundTruth(labelled, job.row.boxes, min_height_px=test.min_height_px)
        except InputError as error:  # all its pedestrians have turned out to be ignored
            return str(error)
        try:
            metrics = detector_metrics(self._ground_truths[kind], list(self._predict(outcome, test, dataset)))
        except PedspecError as error:
            outcome.failed_on.append(test.name)
            return f"its prediction failed: {error}"
        self.ran["score"] += 1
        self.store.put(address, msgspec.msgpack.encode(metrics))
        self._progress(f"scoring {job}, on {test.name}", 1, 1)
        return metrics

    def _predict(self, outcome: Outcome, test: TestSet, dataset: Path) -> list[Detection]:
        job, split = outcome.job, self.tasks.data.tests[test.name].split
        address = self.tasks.predict(job, outcome.trained, test)
        if stored := self.store.get(address):
            self.cached["predict"] += 1
        else:
            stored = self._worker.call(
                worker.predict, job.row.backend, self._setup(job), outcome.weights, dataset, split
            )
            self.store.put(address, stored)
            self.ran["predict"] += 1
        return msgspec.msgpack.decode(stored, type=list[Detection])

    def _setup(self, job: Job) -> Setup:
        return Setup(job.detector.options, registry.folder(self.store.root, job.detector.backend), self._worker.threads)

    def _dataset(self, frames: Frames, name: str) -> Compiled:
        def progress(label: str, done: int, total: int | None) -> None:
            self._progress(f"{name}: {label}", done, total)

        if frames.key not in self._datasets:
            folder = self._scratch / frames.key
            compiled = compile_plan(frames.plan, frames.draws, frames.real, folder, self._executor, progress)
            self._datasets[frames.key] = compiled
            self.ran.update({stage: count.run for stage, count in compiled.stages.items()})
            self.cached.update({stage: count.cached for stage, count in compiled.stages.items()})
        return self._datasets[frames.key]

    def _discard(self, frames: Frames) -> None:
        if compiled := self._datasets.pop(frames.key, None):
            shutil.rmtree(compiled.output)


@contextmanager
def open_runner(tasks: Tasks, jobs: int | None, executor: Executor, progress: Progress) -> Iterator[Runner]:
    with _scratch(tasks.store.root / "benchmarks" / "scratch") as scratch, closing(worker.Worker(jobs)) as process:
        yield Runner(tasks, scratch, process, executor, progress)


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """A folder for this run alone. A run that was killed has left one, which nobody holds any more."""
    for lock in parent.glob("*.lock"):
        with suppress(filelock.Timeout), filelock.FileLock(lock, blocking=False):
            if lock.with_suffix("").exists():
                shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
                lock.unlink(missing_ok=True)
    folder = parent / uuid.uuid4().hex
    with ExitStack() as undo:
        undo.callback(folder.with_suffix(".lock").unlink, missing_ok=True)
        undo.enter_context(filelock.FileLock(folder.with_suffix(".lock")))
        undo.callback(shutil.rmtree, folder, ignore_errors=True)
        folder.mkdir()
        yield folder
