"""COCO: a JSON file a split, which may be far larger than memory."""

import itertools
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from pedspec.backend.faults import BadFile
from pedspec.backend.pictures import only_image, open_picture
from pedspec.backend.reader import CAMERA, Files, LabelList, Reader, Record, checked_box, photograph
from pedspec.formats import json_stream
from pedspec.formats.coco.items import Annotation, Category, Image, id_key, typed
from pedspec.formats.coco.layout import is_beside_pictures, label_files
from pedspec.formats.coco.outlines import mask_of, polygon_bounds
from pedspec.formats.coco.videos import drives, video_name
from pedspec.formats.images import ImageName, frame_names
from pedspec.formats.listing import stem
from pedspec.model import keypoints
from pedspec.model.classes import CLASSES
from pedspec.model.frame import Frame
from pedspec.model.labels import Box2D, FrameLabels, Sighting
from pedspec.model.spec import Rig
from pedspec.spec.roles import split_role

_NO_BOX = (0.0, 0.0, 0.0, 0.0)  # until its mask is decoded
_Outlines = dict[tuple[str, Box2D], list[bytes]]  # by class or region's name, and box; as JSON, to take less memory


class _Labels(LabelList):
    def __init__(self) -> None:
        super().__init__()
        self.outlines: _Outlines = {}


class _Detail(NamedTuple):
    file_name: str
    found: list[str]
    size_px: tuple[int, int] | None
    outlines: _Outlines
    labelled: Any  # the ids of the categories that it is labelled for, where our own writer has said


class CocoReader(Reader):
    FOLDERS = r"annotations|coco|images|(train|val|valid|test)\d*"
    LAYOUT = "JSON files, there or in annotations/"
    ONE_FILE = True
    INNER = "annotations|train|val|valid|test"

    @classmethod
    def is_root(cls, folder: Path) -> bool:
        return super().is_root(folder) and not is_beside_pictures(folder)

    @classmethod
    def is_own_folder(cls, folder: Path) -> bool:
        return super().is_own_folder(folder) or is_beside_pictures(folder)

    @staticmethod
    def holds_labels(folder: Path) -> bool:
        exported = folder.name == "coco" and (folder.parent / "pedspec.lock").exists()  # its images are beside it
        return not exported and bool(label_files(folder))

    def records(self) -> Iterator[Record]:
        read: list[tuple[str, Image, _Labels]] = []
        videos: dict[str, dict[str, str]] = defaultdict(dict)
        for path in [self.only] if self.only else label_files(self.root):
            with self.faults.caught():
                read += self._read(path, videos[path])
        hints, parts = {path: self._hints(path) for path in videos}, {path: split_role(path) for path in videos}
        from_videos = drives([(path, image) for path, image, _ in read], videos)
        # A video's pictures may be in a folder of its name, which their own names leave out.
        folders = {drive: (drive,) if self.images.has_folder(drive) else () for drive in set(from_videos)}
        names = [
            ImageName(image.file_name, hints[path] + folders[drive])
            for (path, image, _), drive in zip(read, from_videos, strict=True)
        ]
        found = self.images.find(names)
        files = [(paths or [wanted.name])[0] for wanted, paths in zip(names, found, strict=True)]
        located = zip(found, files, frame_names(files), strict=True)
        for (path, image, labels), drive, (paths, file, name) in zip(read, from_videos, located, strict=True):
            size_px = (image.width, image.height) if image.width and image.height else None
            detail = _Detail(image.file_name, paths, size_px, labels.outlines, image.labelled_category_ids)
            part = parts[path] or split_role(name.rpartition("/")[0])
            yield Record(name, labels.labels(), path, file, None, part, drive, _conditions(image), detail)
        self.note_unnamed_images()

    def frame(self, record: Record, files: Files) -> Frame:
        detail: _Detail = record.detail
        stated = _with_masks(record, detail.size_px) if detail.size_px else None
        path = only_image(detail.file_name, detail.found, record.label_file)
        if 0 < max(map(max, _boxes(record.labels)), default=0) < 2:
            problem = f"the boxes of {detail.file_name} are shares of the image's size, where COCO's are in pixels"
            raise BadFile(f"{record.label_file}", problem)
        image, size_px = open_picture(files, path, detail.size_px, _boxes(stated or record.labels))
        return photograph(record, image, size_px, stated or _with_masks(record, size_px))

    def outline(self, record: Record) -> tuple[Rig, bool, FrameLabels]:
        rig, _, labels = super().outline(record)
        if rig.cameras and _NO_BOX in _boxes(labels):
            labels = _with_masks(record, rig.cameras[0].size_px)
        return rig, False, labels

    def labelled(self, record: Record) -> Collection[str]:
        found, stated = super().labelled(record), record.detail.labelled
        if not isinstance(stated, list):
            return found
        return [name for number, name in enumerate(CLASSES, 1) if name in found and number in stated]

    def picture_size(self, record: Record) -> tuple[int, int] | None:
        return record.detail.size_px or super().picture_size(record)

    def _hints(self, path: str) -> tuple[str, ...]:
        own = [folder for folder in path.split("/")[:-1] if folder != "annotations"]
        named = filter(self.images.has_folder, (stem(path), stem(path).rpartition("_")[2]))
        return tuple(filter(None, (split_role(path), *own, *named)))

    def _categories(self, path: str) -> dict[str, str]:
        """They usually come last, so a first pass finds them, and the second keeps only the wanted classes."""
        stream = itertools.dropwhile(lambda item: item[0] != "categories", json_stream.items(self.root, path))
        names = {}
        for _, item, line in itertools.takewhile(lambda item: item[0] == "categories", stream):
            try:
                category = typed(item, Category)
            except ValueError as error:
                raise BadFile(path, str(error), line) from None
            names[number := str(category.id)] = category.name
            self.classes.declare(category.name, number)
        return names

    def _read(self, path: str, videos: dict[str, str]) -> list[tuple[str, Image, _Labels]]:
        """It fills `videos` with their names by id."""
        if not (names := self._categories(path)):
            self.notes.append(f"{path} has no `categories`, so it is not read")
            return []
        images: dict[str, Image | None] = {}
        lines: dict[str, int] = {}  # where each image is first annotated
        labels: dict[str, _Labels] = defaultdict(_Labels)
        annotated = False
        sieve = 0  # the bits that the hash of a wanted image's id lacks; it grows, since their number is not known
        for key, item, line in json_stream.items(self.root, path):
            if key in ("videos", "sequences"):
                videos[id_key(item.get("id")) if isinstance(item, dict) else str(len(videos))] = video_name(item)
            if key not in ("images", "annotations") or item is None:
                continue
            if self.most and max(len(images), len(lines)) > self.most:
                sieve, self.passed_over = 2 * sieve + 1, True
                for owner in [owner for owner in {*images, *lines} if _hash(owner) & sieve]:
                    for table in (images, lines, labels):
                        table.pop(owner, None)
            fields = item if isinstance(item, dict) else {}
            owner = id_key(fields.get("id", fields.get("image_id")) if key == "images" else fields.get("image_id"))
            annotated |= key == "annotations"
            if sieve and _hash(owner) & sieve:
                continue
            try:
                if key == "images":
                    if images.setdefault(owner, None):
                        raise ValueError(f"two images have the id {owner}")
                    images[owner] = typed(item, Image)
                elif name := self._kept_class(fields, names):
                    lines.setdefault(owner, line)
                    self._add(typed(item, Annotation), name, labels[owner])
            except (ValueError, msgspec.ValidationError) as error:
                self.faults.add(BadFile(path, str(error), line))
        for owner in (owner for owner in lines if owner not in images):
            self.faults.add(BadFile(path, f"an annotation is of image {owner}, which is not listed", lines[owner]))
        if not annotated and split_role(path) == "test":
            self.notes.append(f"{path} has no annotations, so its images are taken to be unlabelled")
            return []
        return [(path, image, labels[owner]) for owner, image in images.items() if image]

    def _kept_class(self, fields: dict[str, Any], names: dict[str, str]) -> str | None:
        if (name := names.get(id_key(number := fields.get("category_id")))) is None:
            raise ValueError(f"category {number} is not in `categories`" if fields else "an annotation is no object")
        flagged = fields.get("ignore") or fields.get("ignored")
        return None if not flagged and self.classes.drops(name) else name

    def _add(self, annotation: Annotation, name: str, labels: _Labels) -> None:
        attributes = annotation.attributes if isinstance(annotation.attributes, dict) else {}
        ignore = bool(annotation.ignore) or attributes.get("ignore") in (True, "true")
        name = self.classes.flagged(name, bool(annotation.iscrowd), ignore)
        if annotation.iscrowd and "class" in attributes:  # as the writer beside this keeps it
            name = self.classes.as_region(str(attributes["class"]))
            if attributes.get("repeated"):
                return
        if (role := self.classes.role(name, "ignore")) == "drop":
            return
        box = annotation_box(annotation)
        labels.add(role, name, Sighting(box, keypoints=_keypoints(annotation.keypoints)))
        if role in CLASSES or box == _NO_BOX:
            key = role if role in CLASSES else name, box
            labels.outlines.setdefault(key, []).append(msgspec.json.encode(annotation.segmentation))


def annotation_box(annotation: Annotation) -> Box2D:
    values = annotation.bbox or []
    if not any(values):
        if bounds := polygon_bounds(annotation.segmentation):
            return checked_box(*bounds)
        if isinstance(annotation.segmentation, dict):
            return _NO_BOX
    if len(values) < 4:
        raise ValueError("the annotation that starts here has neither a `bbox` of four numbers nor a `segmentation`")
    x, y, width, height = values[:4]
    if annotation.bbox_mode in (0, "XYXY_ABS", "BoxMode.XYXY_ABS"):
        return checked_box(x, y, width, height)
    return checked_box(x, y, x + width, y + height)


def _keypoints(values: Any) -> tuple[tuple[float, float, int], ...] | None:
    """Only COCO's own seventeen mean anything here."""
    if isinstance(values, list) and len(values) == 3 * len(keypoints.NAMES):
        with suppress(msgspec.ValidationError, ValueError, OverflowError):
            values = msgspec.convert(values, list[float], strict=False)
            points = tuple(zip(values[::3], values[1::3], map(int, values[2::3]), strict=True))
            return points if any(state for *_, state in points) else None
    return None


def _conditions(image: Image) -> dict[str, str]:
    stated = image.conditions if isinstance(image.conditions, dict) else {}
    return {key: value for key, value in stated.items() if isinstance(value, str)}


def _boxes(labels: FrameLabels) -> list[Box2D]:
    return [one.sightings[CAMERA].box for one in labels.objects] + [r.box for r in labels.ignored if r.box]


def _hash(image_id: str) -> int:
    return zlib.crc32(image_id.encode(errors="replace"))


def _with_masks(record: Record, size_px: tuple[int, int]) -> FrameLabels:
    outlines = {key: iter(found) for key, found in record.detail.outlines.items()}

    def masked(seen: Sighting, name: str) -> Sighting:
        outline = next(outlines.get((name, seen.box), iter(())), b"null")
        try:
            mask = mask_of(msgspec.json.decode(outline), size_px)
        except (ValueError, msgspec.ValidationError) as error:
            problem = f"a segmentation in {record.detail.file_name} is wrong: {error}"
            raise BadFile(f"{record.label_file}", problem) from None
        if mask is None:
            return seen
        return replace(seen, mask=mask[0], area_px=mask[1], box=mask[2] if seen.box == _NO_BOX else seen.box)

    objects = (
        replace(one, sightings={CAMERA: masked(one.sightings[CAMERA], one.category)}) for one in record.labels.objects
    )
    ignored = (
        replace(region, box=masked(Sighting(_NO_BOX), region.name).box) if region.box == _NO_BOX else region
        for region in record.labels.ignored
    )
    return replace(record.labels, objects=tuple(objects), ignored=tuple(ignored))
