"""What tasks cost in time and disk, and what this machine has learnt about itself."""

import platform
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import msgspec

from pedspec.backend import registry
from pedspec.digest import digest
from pedspec.run.store import write_whole
from pedspec.run.versions import choices
from pedspec.spec.model import Spec

T = TypeVar("T")

# Seconds of one core and bytes for each unit of `_units`, until this machine has measured its own.
_USUAL_RATES = {
    "texture": (0.02, 100e3),
    "asset": (0.05, 1e6),
    "scene": (0.01, 2e3),
    "camera": (0.3, 1.7e6),
    "lidar": (0.3, 15e6),
    "labels": (0.001, 1e3),
    "dense": (0.2, 0.4e6),
}
_ENOUGH_TO_LEARN = 20  # tasks; fewer would mostly measure start-up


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
    totals: dict[str, tuple[float, int]] = field(default_factory=dict)

    def add(self, costs: Iterable[Cost]) -> None:
        for cost in costs:
            seconds, size = self.totals.get(cost.stage, (0.0, 0))
            self.totals[cost.stage] = (seconds + cost.seconds, size + cost.size)
            self.tasks[cost.stage] += 1


class Machine:
    """Notes kept in the cache, so that `plan` knows devices and rates without loading a backend."""

    def __init__(self, cache: Path, spec: Spec) -> None:
        self._spec = spec
        self._folder = cache / "machines" / digest(platform.node())
        chosen = choices(spec)
        self._backend_of = {"texture": chosen["texture"], "camera": chosen.get("camera")}

    def device(self, stage: str) -> str | None:
        return self._recall("device", stage, str)

    def note_device(self, stage: str, device: str) -> None:
        self._note("device", stage, device)

    def estimate(self, tasks: Mapping[str, int]) -> dict[str, tuple[float, float]]:
        """Seconds of one core and bytes, by stage."""
        estimates = {}
        camera = registry.find("camera", self._spec.render.backend)
        for stage, usual in _USUAL_RATES.items():
            if stage == "camera" and camera.seconds_a_megapixel:
                usual = camera.seconds_a_megapixel, usual[1]
            seconds, size = self._recall("rate", stage, tuple[float, float]) or usual
            units = tasks.get(stage, 0) * _units(self._spec, stage)
            estimates[stage] = (seconds * units, size * units)
        return estimates

    def note_rates(self, ledger: Ledger) -> None:
        for stage, (seconds, size) in ledger.totals.items():
            if ledger.tasks[stage] >= _ENOUGH_TO_LEARN:
                units = ledger.tasks[stage] * _units(self._spec, stage)
                self._note("rate", stage, (seconds / units, size / units))

    def _path(self, topic: str, stage: str) -> Path:
        image_format = self._spec.image_format if (topic, stage) == ("rate", "camera") else None
        return self._folder / f"{topic}-{stage}-{digest(self._backend_of.get(stage), image_format)}.json"

    def _note(self, topic: str, stage: str, value: object) -> None:
        write_whole(self._path(topic, stage), msgspec.json.encode(value))

    def _recall(self, topic: str, stage: str, kind: type[T]) -> T | None:
        try:
            return msgspec.json.decode(self._path(topic, stage).read_bytes(), type=kind)
        except (OSError, ValueError):
            return None


def _units(spec: Spec, stage: str) -> float:
    """The size of a usual task: millions of pixels or rays, or people, with the street counted as four."""
    if stage in ("camera", "dense") and spec.rig.cameras:
        return fmean(camera.size_px[0] * camera.size_px[1] for camera in spec.rig.cameras) / 1e6
    if stage == "lidar" and spec.rig.lidars:
        return fmean(len(lidar.elevations_deg) * lidar.columns for lidar in spec.rig.lidars) / 1e6
    if stage in ("scene", "labels"):
        return 4 + fmean(fmean(scenario.pedestrians) for split in spec.splits for scenario in split.scenarios)
    return 1
