"""One folder of nuScenes' tables, joined into its samples.

The full set has six million records, most of them of sweeps between the samples. So each table is read once, a record
at a time, and only what a sample needs is kept.
"""

from array import array
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from pedspec.backend.faults import BadFile
from pedspec.formats import json_stream
from pedspec.formats.listing import leads_outside

T = TypeVar("T")
_Number = Annotated[float, Meta(gt=-1e12, lt=1e12)]  # which no NaN is
_Length = Annotated[float, Meta(ge=0, lt=1e12)]
_Row = tuple[_Number, _Number, _Number]
NUMBERS_A_BOX = 10  # its translation, size and rotation


class Pose(Struct, gc=False):
    translation: _Row
    rotation: tuple[_Number, _Number, _Number, _Number]  # w, x, y, z

    def __post_init__(self) -> None:
        if not any(self.rotation):
            raise ValueError("its rotation is all zeros")


class Calibration(Pose):
    token: str
    sensor_token: str
    camera_intrinsic: list[_Row] | None = None


class Sensor(Struct):
    token: str
    channel: str
    modality: str


class Scene(Struct):
    token: str
    name: str
    log_token: str
    description: str | None = None


class _Log(Struct):
    token: str
    logfile: str | None = None


class _Named(Struct):
    token: str
    name: str


class _Sample(Struct):
    token: str
    scene_token: str


class _SampleData(Struct):
    ego_pose_token: str
    calibrated_sensor_token: str
    filename: str
    width: int | None = None
    height: int | None = None


class _Instance(Struct):
    token: str
    category_token: str


class _Annotation(Pose):
    instance_token: str
    size: tuple[_Length, _Length, _Length]  # width, length, height
    attribute_tokens: list[str] | None = None
    visibility_token: str | int | None = None
    num_lidar_pts: Annotated[int, Meta(ge=-1, lt=2**31)] | None = None


class KeyFrame(Struct, gc=False):
    """One sensor's file of a sample."""

    sensor: Sensor
    calibration: Calibration
    filename: str
    size_px: tuple[int, int] | None
    ego: Pose  # when it was recorded


class Kind(Struct, frozen=True, gc=False):
    """What many annotations have in common."""

    category: str
    attributes: tuple[str, ...]
    visibility: str  # the level's token


@dataclass(slots=True)
class Sample:
    scene: Scene
    log: str
    key_frames: list[KeyFrame] = field(default_factory=list)
    # Its annotations, as columns:
    kinds: list[Kind] = field(default_factory=list)
    boxes: "array[float]" = field(default_factory=lambda: array("d"))
    instances: "array[int]" = field(default_factory=lambda: array("i"))  # numbered from 1
    points: "array[int]" = field(default_factory=lambda: array("i"))  # -1 where they are not counted


class Tables:
    """Its methods raise `BadFile`."""

    def __init__(self, root: Path, version: str) -> None:
        self._root, self.version = root, version
        self.paths: list[str] = []  # of the tables that have been read

    def path(self, table: str) -> str:
        return f"{self.version}/{table}.json"

    def is_annotated(self) -> bool:
        return any(json_stream.items(self._root, self.path("sample_annotation")))

    def categories(self) -> dict[str, str]:
        """By token."""
        return dict(self._read("category", _Named, lambda one: (one.token, one.name)))

    def samples(self) -> dict[str, Sample]:
        """By token, and still empty."""
        logs = dict(self._read("log", _Log, lambda log: (log.token, log.logfile or log.token)))
        scenes = dict(self._read("scene", Scene, lambda scene: (scene.token, (scene, logs[scene.log_token]))))
        return dict(self._read("sample", _Sample, lambda one: (one.token, Sample(*scenes[one.scene_token]))))

    def add_key_frames(self, samples: Mapping[str, Sample]) -> None:
        """Those of cameras and LiDARs."""
        sensors = dict(self._read("sensor", Sensor, lambda sensor: (sensor.token, sensor)))

        def calibrated(one: Calibration) -> tuple[str, tuple[Sensor, Calibration]]:
            sensor, rows = sensors[one.sensor_token], one.camera_intrinsic or []
            if sensor.modality == "camera" and not (len(rows) == 3 and rows[0][0] > 0 and rows[1][1] > 0):
                raise ValueError("a camera's camera_intrinsic must be 3 by 3, with focal lengths over 0")
            return one.token, (sensor, one)

        calibrations = dict(self._read("calibrated_sensor", Calibration, calibrated))
        waiting: dict[str, list[KeyFrame]] = {}  # for their poses, by those poses' tokens
        for data, item, line in self._records("sample_data", _SampleData, "sample_token", samples, "is_key_frame"):
            try:
                sensor, calibration = calibrations[data.calibrated_sensor_token]
            except KeyError as error:
                raise self._fault("sample_data", error, line) from None
            if leads_outside(data.filename):
                raise BadFile(self.path("sample_data"), f"{data.filename} lies outside the dataset", line)
            if sensor.modality in ("camera", "lidar"):
                size_px = (data.width, data.height) if data.width and data.height else None
                key_frame = KeyFrame(sensor, calibration, data.filename.replace("\\", "/"), size_px, calibration)
                samples[item["sample_token"]].key_frames.append(key_frame)
                waiting.setdefault(data.ego_pose_token, []).append(key_frame)
        for pose, item, _ in self._records("ego_pose", Pose, "token", waiting):
            for key_frame in waiting.pop(item["token"]):
                key_frame.ego = pose
        for token, (key_frame, *_) in waiting.items():
            raise BadFile(self.path("ego_pose"), f"lacks {token}, the pose of {key_frame.filename}")

    def add_annotations(self, samples: Mapping[str, Sample], categories: Mapping[str, str]) -> None:
        attributes = dict(self._read("attribute", _Named, lambda one: (one.token, one.name)))
        listed = self._read("instance", _Instance, lambda one: (one.token, categories[one.category_token]))
        instances = {token: (number, category) for number, (token, category) in enumerate(listed, 1)}
        kinds: dict[Kind, Kind] = {}
        for one, item, line in self._records("sample_annotation", _Annotation, "sample_token", samples):
            try:
                number, category = instances[one.instance_token]
                kind = Kind(
                    category, tuple(attributes[t] for t in one.attribute_tokens or ()), f"{one.visibility_token}"
                )
            except KeyError as error:
                raise self._fault("sample_annotation", error, line) from None
            sample = samples[item["sample_token"]]
            sample.kinds.append(kinds.setdefault(kind, kind))
            sample.boxes.extend((*one.translation, *one.size, *one.rotation))
            sample.instances.append(number)
            sample.points.append(-1 if one.num_lidar_pts is None else one.num_lidar_pts)

    def _read(self, table: str, kind: type[T], joined: Callable[[T], Any]) -> Iterator[Any]:
        """`joined` looks up a record's links."""
        for record, _, line in self._records(table, kind):
            try:
                yield joined(record)
            except (KeyError, ValueError) as error:
                raise self._fault(table, error, line) from None

    def _records(
        self, table: str, kind: type[T], link: str = "", wanted: Mapping[str, object] | None = None, flag: str = ""
    ) -> Iterator[tuple[T, dict[str, Any], int]]:
        """With `wanted`, only those whose `link` is among its keys, and whose `flag` is set."""
        self.paths.append(self.path(table))
        for _, item, line in json_stream.items(self._root, self.path(table)):
            try:
                if wanted is None or (item[link] in wanted and (not flag or item[flag])):
                    yield msgspec.convert(item, kind, strict=False), item, line
            except (KeyError, TypeError):
                raise self._fault(table, f"it needs {' and '.join(filter(None, (link, flag)))}", line) from None
            except msgspec.ValidationError as error:
                raise self._fault(table, error, line) from None

    def _fault(self, table: str, cause: object, line: int) -> BadFile:
        if isinstance(cause, KeyError):
            cause = f"it links to the token {cause}, which the other tables lack"
        return BadFile(self.path(table), f"the record that starts here is wrong: {cause}", line)
