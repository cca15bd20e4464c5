"""nuScenes: thirteen linked tables, and a file for each sensor of each sample.

A clip is a scene, whose world has its origin where the vehicle starts. A split's other frames are one scene together.
They have nothing to do with one another, so the vehicle stays at the origin, every box is an instance of its own, and
no recording names an earlier one as its sweep.
"""

import json
import math
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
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
from pedspec.formats.nuscenes.chains import Chain, Record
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
    track: int | None = None


@dataclass
class _Scene:
    token: str
    split: str
    clip: str | None
    samples: Chain
    recordings: dict[str, Chain]  # of a clip, by channel
    tracks: dict[int, tuple[Chain, _Object]] = field(default_factory=dict)


class NuScenesWriter:
    def __init__(self, name: str, scratch: Path, large_splits: Container[str] = ()) -> None:
        self._name = name
        self._versions: dict[str, _Version] = defaultdict(lambda: _Version(scratch))

    def files(self, frame: Frame) -> Iterator[FrameFile]:
        return ((f"nuscenes/{recording.filename}", content) for recording, content in recordings(frame))

    def excerpt(self, frame: Frame) -> tuple[list[Recording], list[int]]:
        """With the points in each object's box. nuScenes counts them all, where a label counts the person's own."""
        boxes = [found.box for found in _objects(frame)]
        points = cloud(frame) if boxes else np.empty((0, 3))
        xs = points[:, 0].copy()
        counts = [int(inside_box(box, points[np.abs(xs - box.center_m[0]) < max(box.size_m)]).sum()) for box in boxes]
        return [recording for recording, _ in recordings(frame)], counts

    def index(self, frame: Frame, excerpt: tuple[list[Recording], list[int]]) -> None:
        # Toolkits validate on whatever in v1.0-trainval is not for training, so no other split may be there.
        version = self._versions["trainval" if frame.split in ("train", "val") else frame.split]
        sample = version.add_sample(frame)
        ahead_m = frame.labels.ego.travelled_m if frame.clip and frame.labels.ego else 0.0
        recorded, counts = excerpt
        for recording in recorded:
            version.add_recording(sample, recording, ahead_m)
        for index, (found, points) in enumerate(zip(_objects(frame), counts, strict=True)):
            version.add_object(sample, index, found, points, ahead_m)

    def finish(self) -> Iterator[IndexFile]:
        for name, version in self._versions.items():
            yield from ((f"nuscenes/v1.0-{name}/{table}.json", pieces) for table, pieces in version.close(self._name))
        yield f"nuscenes/{_MAP}", [encode_image(np.zeros((16, 16, 3), np.uint8), ".png")]


class _Version:
    """One folder of tables. A token is the hash of what it names, so it is the same in every compile."""

    def __init__(self, scratch: Path) -> None:
        self._tables = {table: Spool(scratch, b",\n") for table in TABLES}
        self._scene: _Scene | None = None  # a scene's frames come one after another
        self._names: dict[str, list[str]] = defaultdict(list)  # of the scenes that have ended, by split
        self._shared: set[str] = set()  # the tokens of sensors and calibrations

    def _add(self, table: str, token: str, **fields: Any) -> None:
        self._tables[table].append(json.dumps({"token": token, **fields}, separators=(",", ":")).encode())

    def _add_once(self, table: str, **fields: Any) -> str:
        token = digest(table, fields)
        if token not in self._shared:
            self._shared.add(token)
            self._add(table, token, **fields)
        return token

    def _chain(self, table: str) -> Chain:
        return Chain(partial(self._add, table))

    def add_sample(self, frame: Frame) -> Record:
        clip, scene = frame.clip, self._scene
        key = (frame.split, clip.id if clip else None)
        if scene is None or (scene.split, scene.clip) != key:
            self._end_scene()
            channels = defaultdict[str, Chain](partial(self._chain, "sample_data"))
            scene = self._scene = _Scene(digest("scene", *filter(None, key)), *key, self._chain("sample"), channels)
        start, time_s = (int(clip.id), clip.time_s) if clip else (frame.number, 0)
        sample = {
            "token": digest("sample", frame.number),
            "timestamp": (start + 1) * _MICROSECONDS_APART + round(time_s * 1e6),
            "scene_token": scene.token,
            "frame": frame.id,
            "source": frame.source,
        }
        scene.samples.append(sample)
        return sample

    def add_recording(self, sample: Record, recording: Recording, ahead_m: float) -> None:
        token = digest("sample_data", sample["token"], recording.channel)
        sensor = self._add_once("sensor", channel=recording.channel, modality=recording.modality)
        self._add("ego_pose", token, timestamp=sample["timestamp"], translation=[ahead_m, 0.0, 0.0], rotation=_turn(0))
        calibration = self._add_once("calibrated_sensor", sensor_token=sensor, **recording.calibration)
        record = {
            "token": token,
            "sample_token": sample["token"],
            "ego_pose_token": token,
            "calibrated_sensor_token": calibration,
            "filename": recording.filename,
            "fileformat": recording.filename.split(".")[1],
            "width": recording.size_px[0],
            "height": recording.size_px[1],
            "timestamp": sample["timestamp"],
            "is_key_frame": True,
        }
        if self._scene and self._scene.clip:
            self._scene.recordings[recording.channel].append(record)
        else:
            self._add("sample_data", **record, prev="", next="")

    def add_object(self, sample: Record, index: int, found: _Object, points: int, ahead_m: float) -> None:
        chain, instance = self._chain("sample_annotation"), digest("instance", sample["token"], index)
        scene, track = self._scene, None
        if scene and scene.clip and (track := found.track):
            chain, instance = scene.tracks.setdefault(track, (chain, found))[0], digest("instance", track)
        (x_m, y_m, z_m), (length, width, height) = found.box.center_m, found.box.size_m
        chain.append(
            {
                "token": digest("sample_annotation", sample["token"], index),
                "sample_token": sample["token"],
                "instance_token": instance,
                "attribute_tokens": [digest("attribute", found.attribute)] if found.attribute else [],
                "visibility_token": _visibility_token(found.visibility),
                "translation": [round(x_m + ahead_m, 4) if ahead_m else x_m, y_m, z_m],
                "size": [width, length, height],
                "rotation": _turn(found.box.yaw_rad),
                "num_lidar_pts": points,
                "num_radar_pts": 0,
            }
        )
        if not track:
            self._add_instance(instance, chain, found)

    def _add_instance(self, token: str, annotations: Chain, found: _Object) -> None:
        count, first, last = annotations.close()
        links = {"nbr_annotations": count, "first_annotation_token": first, "last_annotation_token": last}
        self._add(
            "instance", token, category_token=digest("category", found.category), **links, identity=found.identity
        )

    def _end_scene(self) -> None:
        if (scene := self._scene) is None:
            return
        for channel in scene.recordings.values():
            channel.close()
        for track, (annotations, found) in scene.tracks.items():
            self._add_instance(digest("instance", track), annotations, found)
        names, (count, first, last) = self._names[scene.split], scene.samples.close()
        known = _scene_names(scene.split)[len(names) :]
        names.append(known[0] if known else f"{scene.split}-{len(names)}" if names else scene.split)
        self._add(
            "scene",
            scene.token,
            name=names[-1],
            description=f"{scene.split} clip {scene.clip}" if scene.clip else scene.split,
            log_token=digest("log", scene.split),
            nbr_samples=count,
            first_sample_token=first,
            last_sample_token=last,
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
        self._end_scene()
        for split in self._names:
            self._add("log", digest("log", split), logfile=split, vehicle=caption, date_captured="", location="")
        logs = [digest("log", split) for split in self._names]
        self._add("map", digest("map"), log_tokens=logs, category="semantic_prior", filename=_MAP)
        yield from ((table, json_list(records)) for table, records in self._tables.items())
        yield "splits", [json.dumps(self._names).encode(), b"\n"]


@cache
def _scene_names(split: str) -> list[str]:
    spans = [span.split("-") for span in _WORDS["scenes"].get(split, "").split()]
    return [f"scene-{number:04}" for span in spans for number in range(int(span[0]), int(span[-1]) + 1)]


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
    for vehicle in frame.labels.vehicles or ():
        attribute = "vehicle.moving" if vehicle.moving else "vehicle.parked"
        visibility = max((seen.visibility or 0 for seen in vehicle.sightings.values()), default=None)
        yield _Object(_WORDS["vehicles"][vehicle.category], attribute, vehicle.box3d, visibility, track=vehicle.track)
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
        attribute=person.activity
        and f"pedestrian.{'moving' if person.activity in ('walking', 'running') else 'standing'}",
        box=box,
        visibility=max((share for share in shares if share is not None), default=None),
        identity=identity.id if identity else "",
        track=person.track,
    )
