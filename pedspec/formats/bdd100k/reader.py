"""BDD100K's boxes: a file an image (before 2018), a file a split (2018 and 2020), or a file a video (tracking)."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from pedspec.backend.faults import BadFile
from pedspec.backend.pictures import only_image, open_picture
from pedspec.backend.reader import Files, LabelList, Reader, Record, checked_box, photograph
from pedspec.formats import json_stream
from pedspec.formats.images import ImageName, frame_names
from pedspec.formats.listing import entries, stem, walk
from pedspec.model.frame import Frame
from pedspec.model.labels import Sighting
from pedspec.spec.roles import split_role

# A whole download labels the same images several times, and for other tasks too. The first kind found is read.
_STYLES = (r"(^|/)det_[^/]*$", r"bdd100k_labels_images_[^/]*$", r"(^|/)100k/", r"(^|/)box_track", r"(^|/)labels/", "")
TIMES = {"daytime": "day", "dawn/dusk": "dusk"}
WEATHERS = {"rainy": "rain", "snowy": "snow", "foggy": "fog", "partly cloudy": "partly_cloudy"}


class _Box(msgspec.Struct):
    x1: float
    y1: float
    x2: float
    y2: float


class _Label(msgspec.Struct):
    category: Annotated[str, msgspec.Meta(min_length=1)]
    box2d: _Box | None = None
    attributes: dict[str, Any] | None = None


class _Frame(msgspec.Struct, rename={"video": "videoName"}):
    name: str
    video: str | None = None
    attributes: dict[str, Any] | None = None
    labels: list[Any] | None = None


class Bdd100kReader(Reader):
    CLASSES = (
        *("pedestrian", "person", "rider", "other person", "car", "truck", "bus", "train", "trailer", "other vehicle"),
        *("motorcycle", "motor", "bicycle", "bike", "traffic light", "traffic sign"),
    )
    FOLDERS = "images|labels|100k|bdd100k.*"
    INNER = "images|labels"
    LAYOUT = "labels/ with JSON files, beside images/"
    ONE_FILE = True

    @staticmethod
    def holds_labels(folder: Path) -> bool:
        names = {entry.name for entry in entries(folder)}
        if any(name.startswith(("bdd100k_labels", "bdd100k_det_20")) for name in names):
            return True
        return any(next(walk(folder, ".json", under=name), None) for name in names & {"labels", "100k"})

    def records(self) -> Iterator[Record]:
        self.classes.keep_bikes()
        paths = [self.only] if self.only else list(walk(self.root, ".json"))
        chosen = next(filter(None, ([path for path in paths if re.search(style, path)] for style in _STYLES)), [])
        if len(chosen) < len(paths):
            self.notes.append(f"{len(paths) - len(chosen):,} JSON files of other kinds than {chosen[0]} are not read")
        chosen = self.thinned(chosen, split_role)
        files = Counter(map(split_role, chosen))
        read: list[Record] = []
        for path in chosen:
            part = split_role(path)
            with self.faults.caught():
                for count, (item, line) in enumerate(self._items(path)):
                    if self.most and count * files[part] >= self.most:
                        self.passed_over = True  # its frames are in the order of random names, so the first will do
                        break
                    try:
                        read.append(self._record(msgspec.convert(item, _Frame, strict=False), path, part))
                    except (ValueError, msgspec.ValidationError) as error:
                        self.faults.add(BadFile(path, f"the frame that starts here is wrong: {error}", line))
        subset = ("100k",) if self.images.has_folder("100k") else ()  # `10k` has some of its pictures again
        names = [ImageName(record.name, (*filter(None, (record.drive, record.part)), *subset)) for record in read]
        found = self.images.find(names)
        images = [(paths or [record.name])[0] for record, paths in zip(read, found, strict=True)]
        for record, paths, image, name in zip(read, found, images, frame_names(images, folders=False), strict=True):
            own_part = record.part or split_role(image.rpartition("/")[0])
            yield replace(record, name=name, image=image, part=own_part, detail=(record.name, paths))
        self.note_unnamed_images()

    def frame(self, record: Record, files: Files) -> Frame:
        name, found = record.detail
        path = only_image(name, found, record.label_file)
        return photograph(record, *open_picture(files, path), record.labels)

    def _items(self, path: str) -> Iterator[tuple[Any, int]]:
        """A file's frames, each as the later styles write one."""
        single: dict[str, Any] = {}
        for key, item, line in json_stream.items(self.root, path):
            if key == "frames" and isinstance(item, dict) and "name" not in item:
                single["labels"] = item.get("objects")
            elif key in ("", "frames"):
                yield item, line
            elif key == "labels" and item is not None:
                single.setdefault(key, []).append(item)
            elif key in ("name", "videoName", "attributes"):
                single[key] = item
        if single:
            yield {"name": stem(path)} | single, 1

    def _is_left_out(self, label: dict[str, Any]) -> bool:
        """Lanes and drivable areas have no box, and are not counted among the classes."""
        name = label.get("category")
        if label.get("box2d") is None and name and isinstance(name, str):
            return (self.classes.roles.get(name) or self.classes.declare(name)) == "drop"
        return self.classes.drops(name)

    def _record(self, frame: _Frame, path: str, part: str) -> Record:
        """Under the name that its label gives its picture."""
        labels = LabelList()
        for item in frame.labels or ():
            if isinstance(item, dict) and self._is_left_out(item):
                continue
            name, seen, flags = parse_label(item)
            category = self.classes.flagged(name, bool(flags.get("crowd")))
            if (role := self.classes.role(category)) != "drop":
                labels.add(role, category, seen)
        attributes = frame.attributes or {}
        conditions = {
            key: words.get(value, value)
            for key, own, words in (("time", "timeofday", TIMES), ("weather", "weather", WEATHERS))
            if (value := str(attributes.get(own) or "undefined")) != "undefined"
        }
        return Record(frame.name, labels.labels(), path, None, None, part, frame.video or "", conditions)


def parse_label(item: object) -> tuple[str, Sighting, dict[str, Any]]:
    """Its class, its box and its attributes."""
    label = msgspec.convert(item, _Label, strict=False)
    if label.box2d is None:
        raise ValueError(f"a {label.category} has no box2d")
    box, flags = label.box2d, label.attributes or {}
    seen = Sighting(
        checked_box(box.x1, box.y1, box.x2 + 1, box.y2 + 1),  # its corners are inclusive
        occlusion=int(bool(flags["occluded"])) if "occluded" in flags else None,
        truncated=bool(flags["truncated"]) if "truncated" in flags else None,
    )
    return label.category, seen, flags
