"""The key of every training, prediction and scoring. Each holds what can change its result, and nothing else."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from pedspec.backend.cache import cache_root, write_whole
from pedspec.engine.cache.store import Address, Store
from pedspec.engine.keys.versions import backend_version, code_version, hash_tree, libraries, option_paths
from pedspec.evaluation.bench.data import Data
from pedspec.evaluation.bench.model import Row, TestSet
from pedspec.model.digest import digest
from pedspec.model.spec import BackendChoice

STAGES = ("train", "predict", "score")
_SCORING_CODE = ("model", "evaluation/scoring", "evaluation/bootstrap.py")
_EPOCHS = "epochs.msgpack"


@dataclass(frozen=True)
class Trained:
    """The result of a training. Its weights are stored apart."""

    losses: tuple[float, ...]  # the mean of each epoch
    device: str
    suffix: str = ""  # of the weights' file
    sha256: str = ""
    failure: str = ""  # why there are no weights


@dataclass(frozen=True)
class Epochs:
    """How far an unfinished training has come."""

    losses: Mapping[int, float]  # by epoch, from 1
    total: int | None

    @property
    def done(self) -> int:
        return max(self.losses, default=0)


def read_epochs(training_folder: Path) -> Epochs:
    try:
        return msgspec.msgpack.decode((training_folder / _EPOCHS).read_bytes(), type=Epochs)
    except (FileNotFoundError, msgspec.DecodeError):
        return Epochs({}, None)


def write_epochs(training_folder: Path, losses: Mapping[int, float], total: int) -> None:
    write_whole(training_folder / _EPOCHS, msgspec.msgpack.encode(Epochs(losses, total)))


@dataclass(frozen=True)
class Job:
    """One row with one seed."""

    row: Row
    seed: int
    detector: BackendChoice  # the row's, with the steps that `same_steps_as` gives it

    def __str__(self) -> str:
        return f"{self.row.name}, seed {self.seed}"


class Tasks:
    def __init__(self, data: Data) -> None:
        self.data, self.benchmark, self.store = data, data.benchmark, Store(cache_root())
        self.detectors: dict[str, BackendChoice] = {}
        for row in self.benchmark.rows:
            steps = {"steps": self._steps(row.same_steps_as)} if row.same_steps_as else {}
            self.detectors[row.name] = replace(row.detector, options={**row.detector.options, **steps})
        self._keys: dict[tuple[str, int], str] = {}

    def jobs(self) -> Iterator[Job]:
        for row in self.benchmark.rows:
            yield from (Job(row, seed, self.detectors[row.name]) for seed in self.benchmark.seeds)

    def start_of(self, job: Job) -> Job | None:
        return next((each for each in self.jobs() if (each.row.name, each.seed) == (job.row.start, job.seed)), None)

    def tests_of(self, row: Row) -> list[TestSet]:
        """Those that it can be scored on."""
        return [test for test in self.benchmark.tests if not self.data.tests[test.name].unfit(row.boxes)]

    def train(self, job: Job) -> Address:
        if (job.row.name, job.seed) not in self._keys:
            backend, start = job.row.backend, self.start_of(job)
            files = {name: hash_tree(path) for name, path in option_paths(backend, job.detector).items()}
            self._keys[job.row.name, job.seed] = digest(
                (
                    backend_version("detector", backend.name),
                    libraries(backend.requires),
                    code_version("model", "backend"),
                ),
                {**job.detector.options, **files},
                (self.data.rows[job.row.name].key, job.seed, start and self.train(start).key),
            )
        return _address("train", self._keys[job.row.name, job.seed])

    def weights(self, job: Job) -> Address:
        return _address("weights", self.train(job).key)

    def trained(self, job: Job) -> Trained | None:
        """Its result, if the cache holds all of it."""
        stored = self.store.get(self.train(job))
        trained = msgspec.msgpack.decode(stored, type=Trained) if stored else None
        return trained if trained and (trained.failure or self.store.has(self.weights(job))) else None

    def predict(self, job: Job, trained: Trained, test: TestSet) -> Address:
        """Training again may give other weights, on another device or with other threads."""
        return _address("predict", digest(self.train(job).key, trained.sha256, self.data.tests[test.name].key))

    def score(self, job: Job, trained: Trained, test: TestSet) -> Address:
        return _address(
            "score", digest(self.predict(job, trained, test).key, test.min_height_px, code_version(*_SCORING_CODE))
        )

    def training_folder(self, job: Job) -> Path:
        """The folder of an unfinished training."""
        return self.store.root / "benchmarks" / "training" / self.train(job).key

    def _steps(self, row: str) -> int:
        options, frames = self.detectors[row].options, self.data.rows[row]
        batches = math.ceil((options.get("tiles", 0) * len(frames.counts) or frames.total) / options["batch"])
        return options["steps"] or options["epochs"] * math.ceil(batches / options.get("accumulate", 1))


def _address(stage: str, key: str) -> Address:
    return Address(stage, key[:2], key)
