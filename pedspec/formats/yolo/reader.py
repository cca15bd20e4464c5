"""YOLO: a text file of boxes for each image, in a parallel `labels` folder or beside it."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from pedspec.backend.faults import BadFile
from pedspec.backend.pictures import only_image, open_picture
from pedspec.backend.reader import Files, LabelList, Reader, Record, photograph
from pedspec.formats.listing import walk
from pedspec.formats.yolo.layout import YAML_SUFFIXES, holds_yolo, is_name_list, pairs, read_settings
from pedspec.formats.yolo.parts import own_parts
from pedspec.formats.yolo.rows import Layout, Readings, read_row
from pedspec.model.frame import Frame
from pedspec.model.labels import Box2D, FrameLabels, Sighting
from pedspec.model.spec import Rig

_TOSS_UP = (
    "could be a triangle, or a box and two more values. Say which in data.yaml, with `task: segment` or `task: detect`."
)


class _Row(NamedTuple):
    line: int
    name: str
    readings: Readings


class YoloReader(Reader):
    FOLDERS = "images|labels|train|val|valid|test|obj_.*_data"
    LAYOUT = "images/ and labels/, or data.yaml"
    INNER = "images|labels|train|val|valid|test"

    @staticmethod
    def holds_labels(folder: Path) -> bool:
        return holds_yolo(folder)

    def records(self) -> Iterator[Record]:
        texts = list(walk(self.root, ".txt", ".names", ".labels", *YAML_SUFFIXES))
        yamls = [path for path in texts if path.lower().endswith(YAML_SUFFIXES)]
        settings = read_settings(self.root, sorted(yamls, key=lambda path: (path.count("/"), path != "data.yaml")))
        self.guides += [settings["file"]] if settings else []
        name_lists = {path.rpartition("/")[0]: path for path in texts if not settings and is_name_list(path)}
        names_in = cache(lambda path: self._names(settings, path))

        @cache
        def names_for(folder: str) -> dict[int, str]:
            """labelImg and Roboflow keep a list in each folder, and those need not agree."""
            if folder and folder not in name_lists:
                return names_for(folder.rpartition("/")[0])
            return names_in(name_lists.get(folder) or min(name_lists.values(), key=len, default=None))

        names_for("")
        texts = [path for path in texts if path.lower().endswith(".txt") and not is_name_list(path)]
        inner = posixpath.normpath(str(settings.get("path", ""))) + "/"  # a project keeps its data in one folder
        images = [path for path in self.images.paths if path.startswith(inner)]
        paired = list(pairs(images or self.images.paths, [p for p in texts if not images or p.startswith(inner)]))
        label_files = {pair.label_file for pair in paired if pair.images}
        parts = own_parts(self, settings, [p for p in texts if p not in label_files], [pair.name for pair in paired])
        guides = set(self.guides)
        frames = [(part, pair) for part, pair in zip(parts, paired, strict=True) if pair.label_file not in guides]
        # No label file means nobody, but a whole split without any, such as many a test split, was never labelled.
        labelled = {part for part, pair in frames if pair.label_file}
        for empty, count in Counter(part in labelled for part, pair in frames if not pair.label_file).items():
            fate = "which in YOLO means that nobody is in them" if empty else "nor has their split, so it is not drawn"
            self.notes.append(f"{count:,} images have no label file, {fate}")
        task = "pose" if "kpt_shape" in settings else str(settings.get("task", ""))
        read, votes = [], Counter[Layout]()
        for part, (name, file, found) in self.thinned((f for f in frames if f[0] in labelled), itemgetter(0)):
            with self.faults.caught():
                rows = self._rows(file, names_for(file.rpartition("/")[0]), task, votes) if file else []
                read.append((name, file, found, part, rows))
        for name, file, found, part, rows in read:
            with self.faults.caught():
                labels = self._labels(file or "", rows, votes)
                yield Record(name, labels, file, (found or [name])[0], None, part, "", {}, found)

    def frame(self, record: Record, files: Files) -> Frame:
        image, size_px = open_picture(files, only_image(record.name, record.detail, record.label_file))
        return photograph(record, image, size_px, _in_pixels(record.labels, size_px))

    def outline(self, record: Record) -> tuple[Rig, bool, FrameLabels]:
        rig, _, labels = super().outline(record)
        return rig, False, _in_pixels(labels, rig.cameras[0].size_px) if rig.cameras else labels

    def _names(self, settings: dict[str, Any], name_list: str | None) -> dict[int, str]:
        listed = settings.get("names", [])
        if name_list:
            listed = [line.strip() for line in self.guide(name_list).splitlines() if line.strip()]
        if isinstance(listed, list):
            names = dict(enumerate(map(str, listed)))
        elif isinstance(listed, dict) and all(number.isdecimal() for number in listed):
            names = {int(number): str(name) for number, name in listed.items()}
        else:
            raise BadFile(settings["file"], "`names` must list the classes, or map their numbers to them")
        for number, name in names.items():
            self.classes.declare(name, number)
        return names

    def _rows(self, path: str, names: dict[int, str], task: str, votes: Counter[Layout]) -> list[_Row]:
        """Those of the classes that are kept. Each votes for its likeliest layout."""
        rows, dropped = [], []
        for line, text in enumerate(self.text(path).splitlines(), 1):
            if not (fields := text.split()) or fields[0][0] == "#":
                continue
            try:
                if self.classes.drops(name := _class_name(fields[0], names)):
                    dropped.append(fields[1:])
                else:
                    rows.append(_Row(line, name, read_row(fields[1:], task)))
            except ValueError as error:
                raise BadFile(path, str(error), line) from None
        readings = [row.readings for row in rows]
        for fields in dropped if any(each.toss_up for each in readings) else ():
            with suppress(ValueError):
                readings.append(read_row(fields, task))
        for boxes, toss_up in readings:
            votes[next(iter(boxes))] += not toss_up
        return rows

    def _labels(self, path: str, rows: list[_Row], votes: Counter[Layout]) -> FrameLabels:
        """With boxes as shares of the image, whose size is not known yet."""
        labels = LabelList()
        for line, name, (boxes, toss_up) in rows:
            layout = max(boxes, key=votes.__getitem__)
            if toss_up and not votes[layout] and Layout("corners") in boxes:
                raise BadFile(path, _TOSS_UP, line)
            labels.add(self.classes.role(name), name, Sighting(boxes[layout]))
        return labels.labels()


def _class_name(field: str, names: dict[int, str]) -> str:
    with suppress(ValueError):
        if (number := float(field)).is_integer() and number >= 0 and (not names or number in names):
            return names.get(int(number)) or str(int(number))
    if field in names.values():
        return field
    hint = ". Put spaces between a row's fields." if "," in field or ";" in field else ""
    raise ValueError(f"class {field[:40]} is not in the list of classes{hint}")


def _in_pixels(labels: FrameLabels, size_px: tuple[int, int]) -> FrameLabels:
    def scaled(box: Box2D) -> Box2D:
        return box[0] * size_px[0], box[1] * size_px[1], box[2] * size_px[0], box[3] * size_px[1]

    return labels.with_boxes(scaled)
