"""nuScenes, and other data in its layout. Each sample is a frame, with all its cameras and LiDARs."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from pedspec.backend.faults import BadFile
from pedspec.backend.pictures import header_size, open_picture
from pedspec.backend.reader import Files, Reader, Record
from pedspec.formats import json_stream
from pedspec.formats.classes import OTHER_VEHICLE, RIDER, region_kind
from pedspec.formats.images import frame_names
from pedspec.formats.listing import entries
from pedspec.formats.nuscenes.tables import KeyFrame, Kind, Sample, Tables
from pedspec.formats.nuscenes.vocabulary import scene_names
from pedspec.model.classes import CLASSES
from pedspec.model.digest import digest
from pedspec.model.frame import Blob, Frame
from pedspec.model.groups import drive_of, is_public
from pedspec.model.labels import FrameLabels, IgnoreRegion, Label, as_regions
from pedspec.model.spec import Rig

_MINI_VAL = ("scene-0103", "scene-0916")  # the mini set has a split of its own, in which its other scenes train
_CAMERA_ORDER = ("front", "front_left", "front_right", "back", "back_left", "back_right")
_RIDERS = {"vehicle.bicycle": "cyclist", "vehicle.motorcycle": "motorcyclist"}
_RACK = "static_object.bicycle_rack"  # one box around bicycles that have none of their own
_VISIBILITY = {"1": 0.2, "2": 0.5, "3": 0.7, "4": 0.9}  # the middle of each level
_MOVING = {"vehicle.moving": True, "vehicle.stopped": True, "vehicle.parked": False, "cycle.without_rider": False}
_FLOATS_A_POINT = 5  # x, y, z, intensity from 0 to 255, and the ring
# What a scene's description may say. Where several fit, the last holds.
_WORDS = (
    *(
        ("time", "day", "day|daytime|noon"),
        ("time", "dusk", "dusk|dawn|twilight"),
        ("time", "night", "night|nighttime"),
    ),
    *(("weather", "clear", "sunny"), ("weather", "overcast", "overcast|cloudy"), ("weather", "fog", "fog|foggy")),
    *(("weather", "snow", "snow|snowy|snowing"), ("weather", "rain", "rain|rainy|raining")),
)
_COUNTED = {name: Label(name) for name in CLASSES}


def _versions(root: Path) -> list[str]:
    """The full set comes first, since other folders repeat its samples."""
    found = [entry.name for entry in entries(root) if _is_version(Path(entry.path))]
    return sorted(found, key=lambda name: not name.endswith("trainval"))


def _is_version(folder: Path) -> bool:
    return (folder / "sample_data.json").is_file()


class NuScenesReader(Reader):
    FOLDERS = "samples|sweeps|maps|CAM_.*|LIDAR_.*"
    LAYOUT = "v1.0-trainval/ or v1.0-mini/, beside samples/"

    @staticmethod
    def holds_labels(folder: Path) -> bool:
        return bool(_versions(folder))

    @classmethod
    def is_own_folder(cls, folder: Path) -> bool:
        return super().is_own_folder(folder) or _is_version(folder)

    @classmethod
    def is_version(cls, folder: Path) -> bool:
        return _is_version(folder)

    def records(self) -> Iterator[Record]:
        read: dict[str, tuple[Sample, str, str]] = {}  # by token, with its part and its label file
        for version in [self.only] if self.only else _versions(self.root):
            with self.faults.caught():
                read |= self._read(Tables(self.root, version), read)
        found = self._downloaded([each for each in read.values() if each[0].key_frames])
        firsts = [
            [next(iter(_sensors(each[0], kind).values()), None) for kind in ("camera", "lidar")] for each in found
        ]
        paths = [[first.filename if first else None for first in pair] for pair in firsts]
        names = frame_names([image or f"{scan}".removesuffix(".bin") for image, scan in paths], folders=False)
        for (sample, part, label_file), (image, scan), name in zip(found, paths, names, strict=True):
            # An index counts labels. Their boxes, of which the full set has a million, wait until a frame is used.
            roles = [self.classes.role(_class_name(kind)) for kind in sample.kinds]
            labels = FrameLabels(tuple(_COUNTED[role] for role in roles if role in _COUNTED))
            conditions = _conditions(sample.scene.description or "", sample.log)
            yield Record(name, labels, label_file, image, scan, part, sample.log, conditions, sample)

    def frame(self, record: Record, files: Files) -> Frame | None:
        cameras, lidars = _sensors(record.detail, "camera", record.image), _sensors(record.detail, "lidar", record.scan)
        pictures, scans = {}, {}
        # Each file is tried, whatever became of the others, so that all that are bad are named.
        for name, key_frame in cameras.items():
            with self.faults.caught():
                pictures[name] = open_picture(files, key_frame.filename, key_frame.size_px)
        for name, key_frame in lidars.items():
            with self.faults.caught():
                scans[name] = _open_scan(files, key_frame.filename)
        if len(pictures) + len(scans) < len(cameras) + len(lidars):
            return None
        rig, labels = self._rig_and_labels(record, {name: size_px for name, (_, size_px) in pictures.items()})
        images = {name: image for name, (image, _) in pictures.items()}
        return Frame(0, "", "", "", record.conditions, rig, images, scans, labels, record.name, record.drive)

    def outline(self, record: Record) -> tuple[Rig, bool, FrameLabels]:
        cameras = _sensors(record.detail, "camera", record.image)
        sizes = {name: each.size_px or header_size(self.root, each.filename) for name, each in cameras.items()}
        rig, labels = self._rig_and_labels(record, sizes)
        return rig, True, labels

    def _read(self, tables: Tables, earlier: Mapping[str, object]) -> dict[str, tuple[Sample, str, str]]:
        if tables.version.endswith("test") and not tables.is_annotated():
            self.notes.append(f"{tables.version} has no annotations, so it is not read")
            return {}
        samples = tables.samples()
        parts = self._parts(tables, {sample.scene.name for sample in samples.values()})
        new = (token for token in samples if token not in earlier)
        kept = self.thinned(new, lambda token: parts.get(samples[token].scene.name, ""))
        if samples := {token: samples[token] for token in kept}:
            categories = tables.categories()
            for name in categories.values():
                for each in filter(None, (name, _RIDERS.get(name))):
                    self.classes.declare(each, None, OTHER_VEHICLE if each == _RACK else "drop")
            tables.add_key_frames(samples)
            tables.add_annotations(samples, categories)
            self.guides += tables.paths
        label_file = tables.path("sample_annotation")
        return {token: (sample, parts.get(sample.scene.name, ""), label_file) for token, sample in samples.items()}

    def _parts(self, tables: Tables, scenes: set[str]) -> dict[str, str]:
        """By the scene's name. A folder's `splits.json` holds if it has each scene once; if not, it lists subsets."""
        if (self.root / (path := tables.path("splits"))).is_file():
            listed = [(str(scene), part) for part, scene, _ in json_stream.items(self.root, path)]
            if sorted(scene for scene, _ in listed) == sorted(scenes):
                self.guides.append(path)
                return dict(listed)
        official = {scene: part for part in ("train", "val", "test") for scene in scene_names(part)}
        if tables.version.endswith("mini") and scenes.issuperset(_MINI_VAL):
            return {scene: "val" if scene in _MINI_VAL else "train" for scene in scenes}
        return official

    def _downloaded(self, found: list[tuple[Sample, str, str]]) -> list[tuple[Sample, str, str]]:
        """The full set's files come in ten parts, of which people often have only a few."""
        scenes: dict[str, list[Sample]] = defaultdict(list)
        for sample, *_ in found:
            scenes[sample.scene.token].append(sample)
        here = {
            token
            for token, samples in scenes.items()
            if any((self.root / each.filename).exists() for sample in samples for each in sample.key_frames)
        }
        if not 0 < len(here) < len(scenes):
            return found
        self.notes.append(
            f"{len(scenes) - len(here):,} of {len(scenes):,} scenes have no files here, and are not drawn"
        )
        return [each for each in found if each[0].scene.token in here]

    def _rig_and_labels(self, record: Record, sizes: Mapping[str, tuple[int, int]]) -> tuple[Rig, FrameLabels]:
        """With the cameras whose `sizes` are given."""
        from pedspec.formats.nuscenes.geometry import SampleGeometry  # it loads scipy, which the light install lacks

        sample: Sample = record.detail
        cameras, lidars = _sensors(sample, "camera"), _sensors(sample, "lidar")
        geometry = SampleGeometry(sample, next(iter((lidars or cameras).values())))
        rig = Rig(
            tuple(geometry.camera(name, cameras[name], size_px) for name, size_px in sizes.items()),
            tuple(geometry.lidar(name, key_frame) for name, key_frame in lidars.items() if record.scan),
        )
        seen = {camera.name: geometry.sightings(cameras[camera.name], camera) for camera in rig.cameras}
        objects: list[Label] = []
        ignored: list[IgnoreRegion] = []
        for row, kind in enumerate(sample.kinds):
            if (role := self.classes.roles[name := _class_name(kind)]) == "drop":
                continue
            box, visibility, points = geometry.box(row), _VISIBILITY.get(kind.visibility), sample.points[row]
            label = Label(
                role if role in CLASSES else name,
                box,
                {camera: replace(rows[row], visibility=visibility) for camera, rows in seen.items() if row in rows},
                # nuScenes counts the points of all LiDARs together.
                lidar_points={rig.lidars[0].name: points} if len(rig.lidars) == 1 and points >= 0 else {},
                distance_m=math.hypot(*box.center_m[:2]),
                track=sample.instances[row],
                moving=next((_MOVING[each] for each in kind.attributes if each in _MOVING), None),
            )
            if role in CLASSES:
                objects.append(label)
            else:
                ignored += as_regions(label, role if role in (RIDER, OTHER_VEHICLE) else region_kind(name))
        return rig, replace(record.labels, objects=tuple(objects), ignored=tuple(ignored))


def _class_name(kind: Kind) -> str:
    """nuScenes tells a rider from a parked bike by an attribute."""
    return _RIDERS.get(kind.category, kind.category) if "cycle.with_rider" in kind.attributes else kind.category


def _sensors(sample: Sample, modality: str, wanted: object = True) -> dict[str, KeyFrame]:
    """By name, the front camera or the top LiDAR first."""
    found = {_name(each.sensor.channel): each for each in sample.key_frames if each.sensor.modality == modality}
    first = [name for name in (*_CAMERA_ORDER, "top") if name in found]
    return {name: found[name] for name in (*first, *sorted(found))} if wanted else {}


@cache
def _name(channel: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", re.sub("^(cam|camera|lidar)_", "", channel.lower()))


@cache
def _conditions(description: str, log: str) -> dict[str, str]:
    """nuScenes' own descriptions name night and rain wherever they apply. Others may just not tell."""
    text, found = description.lower(), {"time": "day", "weather": "clear"} if is_public(drive_of(log)) else {}
    if "after rain" in text:
        found.pop("weather", None)  # the road is wet, and the sky is not told
    for key, value, pattern in _WORDS:
        if re.search(rf"(?<!after )(?<!no )\b(?:{pattern})\b", text):
            found[key] = value
    return found


def _open_scan(files: Files, path: str) -> Blob:
    if not path.lower().endswith(".bin"):
        raise BadFile(path, "is not a .bin file, as nuScenes' scans are")
    stored, _ = files.open(path, _inspect_scan)
    return Blob(digest(stored.key, "nuscenes"), ".bin", lambda: _points(stored.read()))


def _inspect_scan(data: bytes) -> None:
    import numpy as np

    if not data or len(data) % (4 * _FLOATS_A_POINT):
        raise ValueError("is not a whole scan, of five float32 values a point" if data else "is empty")
    if not np.isfinite(np.frombuffer(data, "<f4")).all():
        raise ValueError("has a value that is not a finite number")


def _points(data: bytes) -> bytes:
    import numpy as np

    return (np.frombuffer(data, "<f4").reshape(-1, _FLOATS_A_POINT)[:, :4] / [1, 1, 1, 255]).astype("<f4").tobytes()
