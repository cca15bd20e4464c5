"""The time and the disk that a compile takes: usual unit costs, corrected by what this machine has compiled."""

import math
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pedspec.backend.cache import read_checked, write_checked
from pedspec.engine.costs.totals import CostTotals
from pedspec.engine.costs.workload import Terms, face_costs, people_a_frame, task_bytes, task_seconds, unit_costs
from pedspec.engine.keys.devices import machine_folder
from pedspec.errors import PedspecError
from pedspec.model.digest import digest
from pedspec.model.spec import DENSE_EXPORTS, Spec
from pedspec.model.stages import FRAME_STAGES, PEOPLE_STAGES

_STAGES = (*PEOPLE_STAGES, *FRAME_STAGES, "insertion")
_CPU_STAGES = ("asset", "scene", "lidar", "labels")  # they tell how fast this machine is, whatever its GPU
_REMEMBERED = 12  # compiles; an older one would weigh under 2% of the newest
_DECAY = 0.7  # the weight of a compile, against the one after it
_WEAK_PRIOR = 0.05  # the usual cost's weight: so little that one small compile outweighs it
_SHOWN_IN_REPORT = 8  # pictures on the report's contact sheet


@dataclass(frozen=True)
class _Sample:
    """What one compile measured of one thing."""

    terms: Terms  # as they were expected
    ratio: float  # measured over expected
    tasks: int


def usable_cores() -> int:
    """Those that a compile would find: a container or a batch job may have fewer than its machine."""
    try:
        import loky
    except ModuleNotFoundError:  # the light install, which only plans
        return os.cpu_count() or 1
    return loky.cpu_count()


class Estimator:
    """`tasks` are counts by stage. Real frames count toward "export" and "insertion" alone."""

    def __init__(self, cache: Path, spec: Spec) -> None:
        self._spec, self._path = spec, machine_folder(cache) / f"history-{digest(unit_costs())}.msgpack"
        stored = read_checked(self._path)
        self._history = defaultdict[str, list[_Sample]](list)  # by topic, the newest first
        self._history |= msgspec.msgpack.decode(stored, type=dict[str, list[_Sample]]) if stored else {}

    def cache_bytes(self, tasks: Mapping[str, int]) -> int:
        deflated = unit_costs()["deflated"]
        return round(sum(self._bytes(stage) * tasks.get(stage, 0) * deflated.get(stage, 1) for stage in _STAGES))

    def shared_bytes(self, tasks: Mapping[str, int]) -> int:
        """Of `cache_bytes`, what takes no room where the dataset is on the cache's disk."""
        shares = unit_costs()["shared"]
        return round(sum(self._bytes(stage) * tasks.get(stage, 0) * share for stage, share in shares.items()))

    def dataset_bytes(self, tasks: Mapping[str, int], kept: Mapping[str, float] | None = None) -> int:
        """Without real frames' own files. `kept` is, by stage, the share of the files that need not be written."""
        spec, table, kept = self._spec, unit_costs()["dataset"], kept or {}
        exports, frames = set(spec.exports), tasks.get("labels", 0)
        rig = spec.rig
        as_it_is = len(rig.lidars) == 1 and rig.lidars[0].mount.is_nearly_level(rig.primary.mount.yaw_deg)
        converted = "kitti" in exports and spec.image_format == "jpeg" and rig.cameras
        merged = "kitti" in exports and (not as_it_is or any(split.real for split in spec.splits))
        sizes = table["point_labels"] if spec.labels.points else {}
        point_labels = sum(sizes.get(name, 0) for name in ("frames", *spec.exports))
        multiples = {  # of the stage's results in the cache
            "camera": 1 + (table["png_of_jpeg"] / len(rig.cameras) if converted else 0),
            "lidar": table["scan"] * (1 + merged + table["nuscenes_scan"] * ("nuscenes" in exports) + point_labels),
            "dense": sum(table[name] for name in DENSE_EXPORTS if name in exports),
        }
        if "webdataset" in exports:
            multiples["camera"] += 1
            multiples["lidar"] += table["scan"]
        sensors = sum(
            self._bytes(stage) * tasks.get(stage, 0) * multiple * (1 - kept.get(stage, 0))
            for stage, multiple in multiples.items()
        )
        rows = [table["text"][name] for name in ("frames", *spec.exports) if name in table["text"]]
        text = sum(row["frame"] + row["labels"] * self._bytes("labels") for row in rows) * frames
        shown = min(tasks.get("export", 0) * max(len(rig.cameras), 1), _SHOWN_IN_REPORT)
        return round(sensors + text + table["report"] + table["tile"] * shown)

    def seconds(self, tasks: Mapping[str, int], jobs: int, real_bytes: int = 0) -> float:
        """From the start of the command to its end."""
        terms = self._phases(tasks, jobs, {})
        total = sum(terms.values()) * _correction(self._history["whole"], terms, 1, prior=1)
        alone = unit_costs()["start"]["command"] + unit_costs()["export"]["real_megabyte"] * real_bytes / 1e6
        return total + alone * self._slowness()

    def learn(self, totals: CostTotals, jobs: int, local: bool, frames: int = 0, seconds: float = 0) -> None:
        """Times count only if the workers were `local`. A compile also gives its `frames`, and its `seconds` in all."""
        # A machine's first compile also prepares the base body, and reads every library from a cold disk.
        has_compiled, crowding = bool(self._history), max(jobs / usable_cores(), 1)
        each = {}
        for stage, count in totals.tasks.items():
            self._note(self._topic("bytes", stage), task_bytes(self._spec, stage), totals.sizes[stage] / count, count)
            if local and (warm := count - jobs) > 0:  # each worker's first task is its warm-up
                each[stage] = (totals.seconds[stage] - sum(totals.first[stage][:jobs])) / warm / crowding
                expected = task_seconds(self._spec, stage, warm / jobs)
                self._note(self._topic("seconds", stage), expected, each[stage], warm)
        if has_compiled and local and frames:
            terms = self._phases({**totals.tasks, "export": frames}, jobs, each)
            total = sum(terms.values())
            self._note("whole", terms, min(max(seconds, total / 2), total * 2), frames)
        with suppress(PedspecError):  # the dataset is finished, even if the cache's disk is now full
            write_checked(self._path, msgspec.msgpack.encode(self._history))

    def _phases(self, tasks: Mapping[str, int], jobs: int, measured: Mapping[str, float]) -> Terms:
        """Seconds on the clock. `measured` is a stage's mean task, where a compile has just shown it."""
        spec, cores, slowness, start = self._spec, usable_cores(), self._slowness(), unit_costs()["start"]
        sensors = {"camera": spec.rig.cameras, "lidar": spec.rig.lidars, "dense": spec.rig.cameras}
        built = max(tasks.get(stage, 0) / max(len(sensors.get(stage, ())), 1) for stage in FRAME_STAGES)

        def work(stages: Sequence[str]) -> float:
            return sum(
                count * (measured.get(stage) or self._seconds(stage, count / jobs))
                for stage in stages
                if (count := tasks.get(stage, 0))
            )

        people, frames = work(PEOPLE_STAGES), work(FRAME_STAGES)
        frames += (built - tasks.get("scene", 0)) * self._seconds("scene", built / jobs) * unit_costs()["rebuilding"]
        frames += built * unit_costs()["frame"] * slowness
        workers = bool(people) * (start["people"] + face_costs(spec)["start"]) + bool(built) * start["frames"]
        workers += bool(tasks.get("camera")) * start["camera"]
        exported, export = tasks.get("export", 0), unit_costs()["export"]
        # Workers write the frames, and the driver lists them, on a core of its own if one is left.
        writing = exported * slowness * self._writing_seconds()
        listing = exported * slowness * (export["listed_frame"] + export["listed_person"] * people_a_frame(spec))
        sharing = min(jobs, cores, max(built, 1))
        working = frames / sharing + writing / min(jobs, cores)
        return {
            "start": slowness * (workers * max(jobs / cores, 1) + start["driver"] + self._report_seconds(exported)),
            "insertion": work(["insertion"]) / min(jobs, cores),
            "people": people / min(jobs, cores),
            "frames": max(working + listing * (jobs >= cores) / cores, listing),
        }

    def _writing_seconds(self) -> float:
        spec, table = self._spec, unit_costs()["export"]
        counts = {"camera": len(spec.rig.cameras), "lidar": len(spec.rig.lidars), "dense": len(spec.dense_cameras)}
        converted = "kitti" in spec.exports and spec.image_format == "jpeg" and spec.rig.cameras
        return (
            sum(table["format"].get(name, 0) for name in ("frames", *spec.exports))
            + table["person"] * people_a_frame(spec) * len(spec.exports)
            + table["megabyte"] * self.cache_bytes(counts) / 1e6
            + table["nuscenes_megabyte"] * self._bytes("lidar") * counts["lidar"] / 1e6 * ("nuscenes" in spec.exports)
            + (table["conversion"] * math.prod(spec.rig.cameras[0].size_px) / 1e6 if converted else 0)
        )

    def _report_seconds(self, frames: int) -> float:
        spec, table = self._spec, unit_costs()["export"]
        sensors = self.cache_bytes({"camera": bool(spec.rig.cameras), "lidar": len(spec.rig.lidars)})
        return min(frames, _SHOWN_IN_REPORT) * (table["tile"] + table["tile_megabyte"] * sensors / 1e6)

    def _seconds(self, stage: str, tasks_a_worker: float) -> float:
        terms = task_seconds(self._spec, stage, tasks_a_worker)
        # A few tasks are a poor measure of a stage, but the only one where a GPU may run it.
        history, prior = (
            self._history[self._topic("seconds", stage)],
            0.3 if stage in _CPU_STAGES else _WEAK_PRIOR,
        )
        return sum(terms.values()) * _correction(history, terms, self._slowness(), prior)

    def _bytes(self, stage: str) -> float:
        terms = task_bytes(self._spec, stage)
        return sum(terms.values()) * _correction(self._history[self._topic("bytes", stage)], terms, 1)

    def _slowness(self) -> float:
        """Of this machine, against the one that the unit costs are from."""
        weighed = [
            (sample.ratio, sum(sample.terms.values()) * _weight(sample, age))
            for stage in _CPU_STAGES
            for age, sample in enumerate(self._history.get(self._topic("seconds", stage), ()))
        ]
        return _geometric_mean(weighed) if weighed else 1

    def _topic(self, measure: str, stage: str) -> str:
        """Measurements carry over between a backend's options, but not to another device or model."""
        choice = {"texture": self._spec.textures, "camera": self._spec.render}.get(stage)
        backend = choice and (choice.backend, choice.options.get("device"), choice.options.get("model"))
        return f"{measure} {stage} {digest(backend)}"

    def _note(self, topic: str, terms: Terms, measured: float, tasks: int) -> None:
        if measured > 0 and (expected := sum(terms.values())):
            self._history[topic] = [_Sample(terms, measured / expected, tasks), *self._history[topic]][:_REMEMBERED]


def _correction(history: Sequence[_Sample], terms: Terms, usual: float, prior: float = _WEAK_PRIOR) -> float:
    """Each compile counts by how recent and how large it was, and by how like this one in what took its time or room.

    `usual` is the answer without any, and has the weight `prior` among them.
    """
    weighed = [(usual, prior)]
    if total := sum(terms.values()):
        for age, sample in enumerate(history):
            own = sum(sample.terms.values())
            unlike = sum(abs(part / total - sample.terms.get(term, 0) / own) for term, part in terms.items())
            weighed.append((sample.ratio, _weight(sample, age) / (0.2 + unlike) ** 2))
    return _geometric_mean(weighed)


def _weight(sample: _Sample, age: int) -> float:
    return _DECAY**age * sample.tasks / (sample.tasks + 10)


def _geometric_mean(weighed: Sequence[tuple[float, float]]) -> float:
    return math.exp(sum(math.log(value) * weight for value, weight in weighed) / sum(weight for _, weight in weighed))
