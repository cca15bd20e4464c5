"""COCO: a JSON file a split, which may be far larger than memory."""

import itertools
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from pedspec.formats import json_stream, keypoints
from pedspec.formats.faults import BadFile
from pedspec.formats.frame import Frame
from pedspec.formats.inspection import only_image, open_picture
from pedspec.formats.listing import entries, stem
from pedspec.formats.reader import (
    CAMERA,
    Files,
    LabelList,
    Reader,
    Record,
    checked_box,
    photograph,
)
from pedspec.sensors.labels import FrameLabels, Sighting
from pedspec.spec.roles import split_role

T = TypeVar("T")
_FOLDERS = ("annotations", "coco")


class _Category(msgspec.Struct):
    id: int
    name: str


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: int | None = None
    height: int | None = None
    video_id: int | str | None = None
    drive: str = ""
    conditions: dict[str, str] = {}


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int
    bbox: Annotated[list[float], msgspec.Meta(min_length=4, max_length=5)]
    iscrowd: bool | float | None = None
    ignore: bool | float | None = None
    segmentation: Any = None
    keypoints: list[float] | None = None
    attributes: Any = None


def _label_files(root: Path) -> list[str]:
    """In the first of the usual places that has any."""
    splits = [f"{entry.name}/" for entry in entries(root) if split_role(entry.name)]
    for places in (*([f"{folder}/"] for folder in _FOLDERS), [""], splits):
        found = [place + e.name for place in places for e in entries(root / place) if e.name.lower().endswith(".json")]
        if found:
            # COCO's own download has captions and keypoints for the same images.
            return [path for path in found if stem(path).startswith("instances")] or found
    return []


class CocoReader(Reader):
    FOLDERS = r"annotations|coco|images|(train|val|valid|test)\d*"
    LAYOUT = "JSON files, there or in annotations/"
    ONE_FILE = True
    INNER = "annotations|train|val|valid|test"

    @staticmethod
    def holds_labels(folder: Path) -> bool:
        exported = folder.name == "coco" and (folder.parent / "pedspec.lock").exists()  # its images are beside it
        return not exported and bool(_label_files(folder))

    def records(self) -> Iterator[Record]:
        for path in [self.only] if self.only else _label_files(self.root):
            with self.faults.caught():
                yield from self._read(path)
        self.note_unnamed_images()

    def frame(self, record: Record, files: Files) -> Frame:
        name, found, size_px, outlines = record.detail
        image, size_px = open_picture(files, only_image(name, found, record.label_file), size_px)
        try:
            people = tuple(
                replace(person, sightings={CAMERA: _with_mask(person.sightings[CAMERA], outline, size_px)})
                for person, outline in zip(record.labels.people, outlines, strict=True)
            )
        except (ValueError, msgspec.ValidationError) as error:
            raise BadFile(f"{record.label_file}", f"a segmentation in {name} is wrong: {error}") from None
        return photograph(record, image, size_px, FrameLabels(people, record.labels.ignored))

    def picture_size(self, record: Record) -> tuple[int, int] | None:
        return record.detail[2] or super().picture_size(record)

    def _read(self, path: str) -> Iterator[Record]:
        # Categories usually come last, so a first pass finds them, and the second keeps only people.
        stream = itertools.dropwhile(lambda item: item[0] != "categories", json_stream.items(self.root, path))
        listed = itertools.takewhile(lambda item: item[0] == "categories", stream)
        names = {(category := _typed(item, _Category, path, line)).id: category.name for _, item, line in listed}
        if not names:
            self.notes.append(f"{path} has no `categories`, so it is not read")
            return
        for number, name in names.items():
            self.classes.declare(name, number)
        images: dict[str, _Image] = {}
        lines: dict[str, int] = {}  # where each image is first annotated
        labels: dict[str, LabelList] = defaultdict(LabelList)
        outlines: dict[str, list[bytes]] = defaultdict(list)
        sieve = 0  # the bits that the hash of a wanted image's id lacks; it grows, since their number is not known
        for key, item, line in json_stream.items(self.root, path):
            if self.most and max(len(images), len(lines)) > self.most:
                sieve, self.passed_over = 2 * sieve + 1, True
                for owner in [owner for owner in {*images, *lines} if _hash(owner) & sieve]:
                    for table in (images, lines, labels, outlines):
                        table.pop(owner, None)
            if sieve and isinstance(item, dict) and _hash(item.get("id" if key == "images" else "image_id")) & sieve:
                continue
            try:
                if key == "images":
                    image = _typed(item, _Image, path, line)
                    if images.setdefault(str(image.id), image) is not image:
                        raise ValueError(f"two images have the id {image.id}")
                elif key == "annotations" and item is not None:
                    annotation = _typed(item, _Annotation, path, line)
                    lines.setdefault(owner := str(annotation.image_id), line)
                    self._add(annotation, names, labels[owner], outlines[owner])
            except (BadFile, ValueError) as error:
                self.faults.add(error if isinstance(error, BadFile) else BadFile(path, str(error), line))
        for owner in (owner for owner in lines if owner not in images):
            self.faults.add(BadFile(path, f"an annotation is of image {owner}, which is not listed", lines[owner]))
        if not lines and split_role(path) == "test":
            self.notes.append(f"{path} has no annotations, so its images are taken to be unlabelled")
            return
        for owner, image in images.items():
            yield self._record(path, image, labels[owner].labels(), outlines[owner])

    def _add(self, annotation: _Annotation, names: dict[int, str], labels: LabelList, outlines: list[bytes]) -> None:
        if (name := names.get(annotation.category_id)) is None:
            raise ValueError(f"category {annotation.category_id} is not in `categories`")
        name = self.classes.unless_crowd(name, bool(annotation.iscrowd or annotation.ignore))
        if name == "crowd" and isinstance(annotation.attributes, dict):
            name = str(annotation.attributes.get("class", name))  # as the writer beside this keeps it
        if (role := self.classes.role(name, "ignore")) == "drop":
            return
        x, y, width, height = annotation.bbox[:4]
        values = annotation.keypoints or []
        points = tuple(zip(values[::3], values[1::3], map(int, values[2::3]), strict=False))
        known = len(points) == len(keypoints.NAMES) and any(state for *_, state in points)
        seen = Sighting(checked_box(x, y, x + width, y + height), keypoints=points if known else None)
        labels.add(role, name, seen)
        if role == "pedestrian":
            outlines.append(msgspec.json.encode(annotation.segmentation))

    def _record(self, path: str, image: _Image, labels: FrameLabels, outlines: list[bytes]) -> Record:
        folder = path.rpartition("/")[0]
        found = self.images.find(image.file_name, folder, stem(path), stem(path).rpartition("_")[2])
        file = found[0] if found else image.file_name
        name = file.rpartition(".")[0] or file
        video = "" if image.video_id is None else f"{path} video {image.video_id}"
        drive = image.drive or video
        part = split_role(path) or split_role(name.rpartition("/")[0])
        size_px = (image.width, image.height) if image.width and image.height else None
        detail = (image.file_name, found, size_px, outlines)
        return Record(name, labels, path, file, None, part, drive, image.conditions, detail)


def _hash(image_id: object) -> int:
    return zlib.crc32(str(image_id).encode(errors="replace"))


def _typed(item: object, kind: type[T], path: str, line: int) -> T:
    try:
        return msgspec.convert(item, kind, strict=False)
    except msgspec.ValidationError as error:
        raise BadFile(path, f"the {kind.__name__[1:].lower()} that starts here is wrong: {error}", line) from None


class _Runs(msgspec.Struct):
    size: tuple[int, int]
    counts: str | list[Annotated[int, msgspec.Meta(ge=0)]]


def _with_mask(seen: Sighting, outline: bytes, size_px: tuple[int, int]) -> Sighting:
    """pycocotools trusts what it is given, so that is checked first."""
    from pycocotools import mask as rle  # a plan needs no masks, and the light install lacks this

    width, height = size_px
    shape = msgspec.json.decode(outline, type=list[list[float]] | _Runs | None, strict=False)
    if isinstance(shape, _Runs):
        if shape.size != (height, width) or (isinstance(shape.counts, list) and sum(shape.counts) != width * height):
            raise ValueError("it is not of the image's size")
        runs = {"size": [height, width], "counts": shape.counts}
        mask = rle.frPyObjects(runs, height, width) if isinstance(shape.counts, list) else runs
    elif polygons := [polygon for polygon in shape or () if len(polygon) >= 6]:
        if max(max(map(abs, polygon)) for polygon in polygons) > 10 * max(size_px):
            raise ValueError("it lies far outside the image")
        mask = rle.merge(rle.frPyObjects(polygons, height, width))
    else:
        return seen
    counts: Any = mask["counts"]
    return replace(seen, mask=counts if isinstance(counts, str) else counts.decode(), area_px=int(rle.area(mask)))
