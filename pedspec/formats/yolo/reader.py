"""YOLO: a text file of boxes for each image, in a parallel `labels` folder or beside it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any

import yaml

from pedspec.formats.faults import BadFile
from pedspec.formats.frame import Frame
from pedspec.formats.inspection import only_image, open_picture
from pedspec.formats.listing import entries, stem, walk
from pedspec.formats.reader import (
    CAMERA,
    Files,
    LabelList,
    Reader,
    Record,
    checked_box,
    photograph,
)
from pedspec.sensors.labels import Box2D, FrameLabels, Sighting
from pedspec.spec.model import Rig
from pedspec.spec.roles import split_role

_NAME_LISTS = ("classes.txt", "obj.names", "classes.names")
_SLACK = 0.1  # of the image: how far past its edge a box may reach before it is taken to be in other units


class YoloReader(Reader):
    FOLDERS = "images|labels|train|val|valid|test|obj_.*_data"
    LAYOUT = "images/ and labels/, or data.yaml"
    INNER = "images|labels|train|val|valid|test"

    @staticmethod
    def holds_labels(folder: Path) -> bool:
        names = {entry.name for entry in entries(folder)}
        if names & {"data.yaml", "dataset.yaml", *_NAME_LISTS} or {"images", "labels"} <= names:
            return True
        return any((folder / part / "labels").is_dir() for part in names & {"train", "val", "valid", "test"})

    def records(self) -> Iterator[Record]:
        texts = list(walk(self.root, ".txt", ".names"))
        settings = self._settings()
        names = self._names(settings, texts)
        for number, name in names.items():
            self.classes.declare(name, number)
        lists = [path for path in texts if "/" not in path and stem(path) in ("train", "val", "valid", "test")]
        listed = {
            stem(line.replace("\\", "/")): split_role(path) for path in lists for line in self.guide(path).splitlines()
        }
        pairs = list(self._pairs([path for path in texts if not _is_name_list(path)]))
        parts = [listed.get(name.rpartition("/")[2]) or split_role(name.rpartition("/")[0]) for name, _, _ in pairs]
        # No label file means nobody, but a whole split without any, such as many a test split, was never labelled.
        labelled = {part for part, (_, label_file, _) in zip(parts, pairs, strict=True) if label_file}
        bare = Counter(part in labelled for part, (_, file, _) in zip(parts, pairs, strict=True) if not file)
        for empty, count in bare.items():
            fate = "which in YOLO means that nobody is in them" if empty else "nor has their split, so it is not drawn"
            self.notes.append(f"{count:,} images have no label file, {fate}")
        for part, (name, label_file, found) in self.thinned(zip(parts, pairs, strict=True), itemgetter(0)):
            if part in labelled:
                with self.faults.caught():
                    labels = self._labels(label_file, names, "kpt_shape" in settings) if label_file else FrameLabels(())
                    yield Record(name, labels, label_file, (found or [name])[0], None, part, "", {}, found)

    def frame(self, record: Record, files: Files) -> Frame:
        image, size_px = open_picture(files, only_image(record.name, record.detail, record.label_file))
        return photograph(record, image, size_px, _in_pixels(record.labels, size_px))

    def outline(self, record: Record) -> tuple[Rig, bool, FrameLabels]:
        rig, _, labels = super().outline(record)
        return rig, False, _in_pixels(labels, rig.cameras[0].size_px) if rig.cameras else labels

    def _pairs(self, texts: list[str]) -> Iterator[tuple[str, str | None, list[str]]]:
        """Each frame's name, label file and images. It should have one image, and may have no label file."""
        unclaimed = {path.rpartition(".")[0].casefold(): path for path in texts}
        images: dict[str, list[str]] = {}
        # Where there is an `images` folder, pictures elsewhere are plots and the like.
        for path in [path for path in self.images.paths if "/images/" in f"/{path}"] or self.images.paths:
            images.setdefault(path.rpartition(".")[0], []).append(path)
        for name, found in images.items():
            parallel = unclaimed.pop(_swapped(name, "images", "labels").casefold(), None)
            yield name, parallel or unclaimed.pop(name.casefold(), None), found
        folders = {name.rpartition("/")[0] for name in images} - {""}
        for path in unclaimed.values():
            if "/labels/" in f"/{path}" or path.rpartition("/")[0] in folders:
                yield _swapped(path.rpartition(".")[0], "labels", "images"), path, []

    def _settings(self) -> dict[str, Any]:
        """Of `data.yaml`, by whatever name. Its paths are not followed: they are seldom true after a download."""
        paths = [entry.name for entry in entries(self.root) if entry.name.lower().endswith((".yaml", ".yml"))]
        for path in sorted(paths, key=lambda path: path != "data.yaml"):
            try:
                settings = yaml.load(self.text(path), yaml.BaseLoader)
            except yaml.YAMLError as error:
                raise BadFile(path, f"is not YAML: {' '.join(str(error).split())}") from None
            if isinstance(settings, dict) and "names" in settings:
                self.guides.append(path)
                return settings | {"file": path}
        return {}

    def _names(self, settings: dict[str, Any], texts: list[str]) -> dict[int, str]:
        names = settings.get("names")
        if names is None:
            path = min(filter(_is_name_list, texts), key=len, default=None)
            names = [line.strip() for line in self.guide(path).splitlines() if line.strip()] if path else []
        if isinstance(names, list):
            return dict(enumerate(map(str, names)))
        if isinstance(names, dict) and all(number.isdecimal() for number in names):
            return {int(number): str(name) for number, name in names.items()}
        raise BadFile(settings["file"], "`names` must list the classes, or map their numbers to them")

    def _labels(self, path: str, names: dict[int, str], keypoints: bool) -> FrameLabels:
        """With boxes as shares of the image, whose size is not known yet."""
        labels = LabelList()
        for line, text in enumerate(self.text(path).splitlines(), 1):
            if not (fields := text.split()):
                continue
            try:
                number, *values = map(float, fields)
                if not number.is_integer() or number < 0 or (names and int(number) not in names):
                    raise ValueError(f"class {fields[0]} is not in the list of classes")
                name, box = names.get(int(number), str(int(number))), _box(values[:4] if keypoints else values)
            except ValueError as error:
                raise BadFile(path, str(error), line) from None
            if (role := self.classes.role(name)) != "drop":
                labels.add(role, name, Sighting(box))
        return labels.labels()


def _in_pixels(labels: FrameLabels, size_px: tuple[int, int]) -> FrameLabels:
    def scaled(box: Box2D) -> Box2D:
        return box[0] * size_px[0], box[1] * size_px[1], box[2] * size_px[0], box[3] * size_px[1]

    return FrameLabels(
        tuple(
            replace(person, sightings={CAMERA: Sighting(scaled(person.sightings[CAMERA].box))})
            for person in labels.people
        ),
        tuple(replace(region, box=region.box and scaled(region.box)) for region in labels.ignored),
    )


def _is_name_list(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _NAME_LISTS or path.endswith(".names")


def _swapped(path: str, folder: str, other: str) -> str:
    return f"/{other}/".join(f"/{path}".rsplit(f"/{folder}/", 1))[1:]


def _box(values: list[float]) -> Box2D:
    """A centre and a size, or an outline's corners. A last value on its own is a score."""
    if len(values) < 4:
        raise ValueError(f"has {len(values) + 1} fields, where YOLO has a class and four numbers")
    if len(values) < 6:
        x, y, width, height = values[:4]
        box = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        used = values[:4]
    else:
        used = values[: len(values) // 2 * 2]
        box = (min(used[::2]), min(used[1::2]), max(used[::2]), max(used[1::2]))
    if not all(-_SLACK <= value <= 1 + _SLACK for value in used):
        raise ValueError("has a value outside 0 to 1. YOLO's boxes are shares of the image's size, not pixels")
    return checked_box(*box)
