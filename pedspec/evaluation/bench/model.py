"""A checked benchmark, with every default filled in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pedspec.backend import registry
from pedspec.backend.declaration import Backend
from pedspec.model.spec import BackendChoice, Spec

Boxes = Literal["2d", "3d"]
SENSORS: dict[Boxes, str] = {"2d": "pictures", "3d": "LiDAR scans"}


@dataclass(frozen=True)
class TestSet:
    name: str
    title: str
    spec: Spec  # of one held-out split
    origin: str  # "file:line:column", for messages
    min_height_px: float = 0  # a shorter pedestrian is ignored


@dataclass(frozen=True)
class Row:
    """A training mix and its detector. Other rows and test sets go by their names."""

    name: str
    title: str
    spec: Spec  # of one split, `train`
    detector: BackendChoice
    baseline: str | None
    start: str | None
    same_size_as: str | None
    same_steps_as: str | None
    published: Mapping[str, float]  # AP50 from 0 to 1, by test set
    origin: str

    @property
    def backend(self) -> Backend:
        return registry.find("detector", self.detector.backend)

    @property
    def boxes(self) -> Boxes:
        return "3d" if "3d" in self.backend.capabilities["boxes"] else "2d"


@dataclass(frozen=True)
class Benchmark:
    name: str
    notes: tuple[str, ...]
    seeds: tuple[int, ...]
    rows: tuple[Row, ...]  # each after those that it takes its start, size or steps from
    tests: tuple[TestSet, ...]
    scale: float = 1


def frame_count(spec: Spec) -> int | None:
    """Of its one split; None where it takes all of a source."""
    (split,) = spec.splits
    return None if None in split.real.values() else split.frames + sum(filter(None, split.real.values()))
