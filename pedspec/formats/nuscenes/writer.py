"""nuScenes: thirteen linked tables, and a file for each sensor of each sample.

A split is one scene. Its frames have nothing to do with one another, so the vehicle stays at the world's origin, every
box is an instance of its own, and no recording names an earlier one as its sweep.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from pedspec.digest import digest
from pedspec.errors import InputError
from pedspec.formats.clouds import cloud
from pedspec.formats.codecs import encode_image
from pedspec.formats.frame import Frame
from pedspec.formats.nuscenes.sensors import Recording, recordings
from pedspec.formats.writer import FrameFile, IndexFile, Spool, json_list
from pedspec.sensors.geometry import inside_box
from pedspec.sensors.labels import Box3D, PersonLabel

TABLES = (
    *("category", "attribute", "visibility", "sensor", "calibrated_sensor", "ego_pose", "log", "map", "scene"),
    *("sample", "sample_data", "instance", "sample_annotation"),
)
_WORDS = yaml.safe_load(files("pedspec.formats.nuscenes").joinpath("vocabulary.yaml").read_bytes())
_MAP = "maps/blank.png"
_MICROSECONDS_APART = 10**7  # too far for any tool to take two frames for a sequence
_SITTING = ("human.pedestrian.adult", "pedestrian.sitting_lying_down")
_GROWN_UP_YEARS = 18
_VISIBLE_BY_OCCLUSION: dict[int | None, float] = {0: 1.0, 1: 0.7, 2: 0.3}


@dataclass(frozen=True)
class _Object:
    category: str
    attribute: str | None
    box: Box3D
    visibility: float | None
    identity: str = ""


@dataclass
class _Scene:
    first_token: str
    last: dict[str, Any]  # the newest sample, which waits to learn its `next`
    samples: int = 1


class NuScenesWriter:
    def __init__(self, name: str, scratch: Path) -> None:
        self._name = name
        self._versions: dict[str, _Version] = defaultdict(lambda: _Version(scratch))

    def add(self, frame: Frame) -> Iterator[FrameFile]:
        # Toolkits validate on whatever in v1.0-trainval is not for training, so no other split may be there.
        version = self._versions["trainval" if frame.split in ("train", "val") else frame.split]
        sample = version.add_sample(frame)
        for recording in recordings(frame):
            filename = f"samples/{recording.channel}/{frame.id}{recording.content.suffix}"
            version.add_recording(sample, recording, filename)
            yield f"nuscenes/{filename}", recording.content
        objects = list(_objects(frame))
        # nuScenes counts all the points in a box, where a label counts only the person's own.
        points = cloud(frame) if objects else np.empty((0, 3))
        for index, found in enumerate(objects):
            near = points[np.abs(points[:, 0] - found.box.center_m[0]) < max(found.box.size_m)]
            version.add_object(sample, index, found, int(inside_box(found.box, near).sum()))

    def finish(self) -> Iterator[IndexFile]:
        for name, version in self._versions.items():
            yield from ((f"nuscenes/v1.0-{name}/{table}.json", pieces) for table, pieces in version.close(self._name))
        yield f"nuscenes/{_MAP}", [encode_image(np.zeros((16, 16, 3), np.uint8), ".png")]


class _Version:
    """One folder of tables. A token is the hash of what it names, so it is the same in every compile."""

    def __init__(self, scratch: Path) -> None:
        self._tables = {table: Spool(scratch, b",\n") for table in TABLES}
        self._scenes: dict[str, _Scene] = {}  # by split
        self._shared: set[str] = set()  # the tokens of sensors and calibrations

    def _add(self, table: str, token: str, **fields: Any) -> None:
        self._tables[table].append(json.dumps({"token": token, **fields}, separators=(",", ":")).encode())

    def _add_once(self, table: str, **fields: Any) -> str:
        token = digest(table, fields)
        if token not in self._shared:
            self._shared.add(token)
            self._add(table, token, **fields)
        return token

    def add_sample(self, frame: Frame) -> dict[str, Any]:
        token = digest("sample", frame.number)
        sample = {
            "token": token,
            "timestamp": (frame.number + 1) * _MICROSECONDS_APART,
            "scene_token": digest("scene", frame.split),
            "prev": "",
            "next": "",
            "frame": frame.id,
            "source": frame.source,
        }
        if scene := self._scenes.get(frame.split):
            self._add("sample", **scene.last | {"next": token})
            sample["prev"] = scene.last["token"]
            scene.last, scene.samples = sample, scene.samples + 1
        else:
            self._scenes[frame.split] = _Scene(token, sample)
        return sample

    def add_recording(self, sample: dict[str, Any], recording: Recording, filename: str) -> None:
        token = digest("sample_data", sample["token"], recording.channel)
        sensor = self._add_once("sensor", channel=recording.channel, modality=recording.modality)
        self._add("ego_pose", token, timestamp=sample["timestamp"], translation=[0.0] * 3, rotation=_turn(0))
        self._add(
            "sample_data",
            token,
            sample_token=sample["token"],
            ego_pose_token=token,
            calibrated_sensor_token=self._add_once("calibrated_sensor", sensor_token=sensor, **recording.calibration),
            filename=filename,
            fileformat=filename.split(".")[1],
            width=recording.size_px[0],
            height=recording.size_px[1],
            timestamp=sample["timestamp"],
            is_key_frame=True,
            prev="",
            next="",
        )

    def add_object(self, sample: dict[str, Any], index: int, found: _Object, points: int) -> None:
        token, instance = (digest(table, sample["token"], index) for table in ("sample_annotation", "instance"))
        self._add(
            "instance",
            instance,
            category_token=digest("category", found.category),
            nbr_annotations=1,
            first_annotation_token=token,
            last_annotation_token=token,
            identity=found.identity,
        )
        length, width, height = found.box.size_m
        self._add(
            "sample_annotation",
            token,
            sample_token=sample["token"],
            instance_token=instance,
            attribute_tokens=[digest("attribute", found.attribute)] if found.attribute else [],
            visibility_token=_visibility_token(found.visibility),
            translation=found.box.center_m,
            size=[width, length, height],
            rotation=_turn(found.box.yaw_rad),
            num_lidar_pts=points,
            num_radar_pts=0,
            prev="",
            next="",
        )

    def close(self, caption: str) -> Iterator[IndexFile]:
        """Each table, by its name."""
        for table in ("category", "attribute"):
            for name, description in _WORDS[table].items():
                self._add(table, digest(table, name), name=name, description=description)
        limits = [0, *_WORDS["visibility"]]
        for level in range(1, len(limits)):
            low, high = limits[level - 1 : level + 1]
            self._add("visibility", str(level), level=f"v{low}-{high}", description=f"{low}% to {high}% is visible.")
        names = {split: _WORDS["scenes"].get(split, split) for split in self._scenes}
        for split, scene in self._scenes.items():
            self._add("sample", **scene.last)
            self._add("log", digest("log", split), logfile=split, vehicle=caption, date_captured="", location="")
            self._add(
                "scene",
                digest("scene", split),
                name=names[split],
                description=split,
                log_token=digest("log", split),
                nbr_samples=scene.samples,
                first_sample_token=scene.first_token,
                last_sample_token=scene.last["token"],
            )
        logs = [digest("log", split) for split in self._scenes]
        self._add("map", digest("map"), log_tokens=logs, category="semantic_prior", filename=_MAP)
        yield from ((table, json_list(records)) for table, records in self._tables.items())
        yield "splits", [json.dumps({split: [name] for split, name in names.items()}).encode(), b"\n"]


def _turn(yaw_rad: float) -> list[float]:
    return [math.cos(yaw_rad / 2), 0.0, 0.0, math.sin(yaw_rad / 2)]


def _visibility_token(share: float | None) -> str:
    return "" if share is None else str(1 + sum(share * 100 >= limit for limit in _WORDS["visibility"][:-1]))


def _objects(frame: Frame) -> Iterator[_Object]:
    for person in frame.labels.people:
        if person.box3d is None:
            raise InputError(
                f"nuscenes holds only 3D boxes, and a pedestrian in {frame.source} {frame.name or frame.id} has none. "
                "Leave nuscenes out of `exports`."
            )
        yield _pedestrian(person, person.box3d)
    # nuScenes has no ignore regions. It has these two as objects of their own.
    for region in frame.labels.ignored:
        if region.box3d and region.kind != "region":
            cycle = "vehicle.motorcycle" if "motor" in region.name.lower() else "vehicle.bicycle"
            names = (cycle, "cycle.with_rider") if region.kind == "rider" else _SITTING
            visibility = _VISIBLE_BY_OCCLUSION.get(region.occlusion)
            yield _Object(*names, region.box3d, visibility)


def _pedestrian(person: PersonLabel, box: Box3D) -> _Object:
    identity = person.identity
    shares = (_VISIBLE_BY_OCCLUSION.get(seen.occlusion, seen.visibility) for seen in person.sightings.values())
    return _Object(
        category=f"human.pedestrian.{'child' if identity and identity.age_years < _GROWN_UP_YEARS else 'adult'}",
        attribute=person.activity and f"pedestrian.{'standing' if person.activity == 'standing' else 'moving'}",
        box=box,
        visibility=max((share for share in shares if share is not None), default=None),
        identity=identity.id if identity else "",
    )
