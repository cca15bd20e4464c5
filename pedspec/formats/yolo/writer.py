"""YOLO: a text file of boxes beside each image, in the layout that Ultralytics trains on."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path

import yaml

from pedspec.formats.frame import Frame, thousand
from pedspec.formats.writer import FrameFile, IndexFile, Spool, camera_stem
from pedspec.sensors.labels import VEHICLE_CLASSES, Box2D
from pedspec.spec.model import Camera

_DATA = "yolo/data.yaml"
_NAMES = ("pedestrian", *VEHICLE_CLASSES)
_UNLABELLED = ("dontcare", "ignore")  # patches that need hold no person; in KITTI, mostly far cars


class YoloWriter:
    def __init__(self, name: str, scratch: Path, large_splits: Container[str] = ()) -> None:
        self._large = large_splits
        # By split: the images in which every person has a box.
        self._clean: dict[str, Spool] = defaultdict(lambda: Spool(scratch))
        self._unclean: set[str] = set()  # the splits that have other images too
        self._names: Sequence[str] = _NAMES[:1]

    def files(self, frame: Frame) -> Iterator[FrameFile]:
        for camera in frame.rig.cameras:
            image, stem = frame.images[camera.name], f"yolo/{self._stem(frame, camera)}"
            yield stem + image.suffix, image
            found = [(0, person.sightings.get(camera.name)) for person in frame.labels.people]
            found += [(_NAMES.index(v.category), v.sightings.get(camera.name)) for v in frame.labels.vehicles or ()]
            rows = (_row(number, seen.box, camera.size_px) for number, seen in found if seen and not seen.ignore)
            # Ultralytics' own rule, which holds for a split called "images" too.
            yield "/labels/".join(stem.rsplit("/images/", 1)) + ".txt", "".join(rows).encode()

    def excerpt(self, frame: Frame) -> list[bytes]:
        """The lines of the images in which every person has a box."""
        clean = (camera for camera in frame.rig.cameras if not _shows_unboxed_people(frame, camera.name))
        return [f"./{self._stem(frame, camera)}{frame.images[camera.name].suffix}\n".encode() for camera in clean]

    def index(self, frame: Frame, excerpt: list[bytes]) -> None:
        if frame.labels.vehicles is not None:
            self._names = _NAMES
        if len(excerpt) < len(frame.rig.cameras):
            self._unclean.add(frame.split)
        if frame.rig.cameras:
            self._clean[frame.split].extend(excerpt)

    def _stem(self, frame: Frame, camera: Camera) -> str:
        name = camera_stem(frame.id, frame, camera)
        return f"images/{frame.split}/" + (f"{thousand(frame.id)}/{name}" if frame.split in self._large else name)

    def finish(self) -> Iterator[IndexFile]:
        yield from ((f"yolo/{split}.clean.txt", self._clean[split]) for split in sorted(self._unclean))
        if self._clean:
            yield _DATA, [_data_yaml(list(self._clean), self._names).encode()]


def cached_copies(path: str, listing: Callable[[str], Iterable[str]]) -> list[str]:
    """Where Ultralytics keeps its own copy of a label file or an image. Many versions go on using a stale one.

    `listing` gives the names in a folder of the dataset.
    """
    if not path.startswith(("yolo/images/", "yolo/labels/")):
        return []
    stem, _, suffix = path.rpartition(".")
    if suffix != "txt":
        return [f"{stem}.npy"]
    # One file holds all of a split's labels. It is named after the folder of the first, and lies beside that folder.
    split = "/".join(path.split("/")[:3])
    return [f"{split}.cache", *(f"{split}/{name}" for name in listing(split) if re.fullmatch(r"\d+\.cache", name))]


def _shows_unboxed_people(frame: Frame, camera: str) -> bool:
    regions = (region for region in frame.labels.ignored if region.camera == camera)
    sightings = (person.sightings.get(camera) for person in frame.labels.people)
    return any(region.name.lower() not in _UNLABELLED for region in regions) or any(s and s.ignore for s in sightings)


def _row(number: int, box: Box2D, size_px: tuple[int, int]) -> str:
    left, top, right, bottom = (edge / size for edge, size in zip(box, size_px * 2, strict=True))
    return f"{number} {(left + right) / 2:.6f} {(top + bottom) / 2:.6f} {right - left:.6f} {bottom - top:.6f}\n"


def _data_yaml(splits: Sequence[str], names: Sequence[str]) -> str:
    """Give the splits Ultralytics' three roles. Validation picks the checkpoint, so it never gets a test split."""

    def named(*words: str) -> list[str]:
        return [split for split in splits if split.lower().startswith(words)]

    test = named("test")
    others = [split for split in splits if split not in named("train", "val", "dev", "test")]
    train = named("train") or others[:1] or named("val", "dev") or test
    val = named("val", "dev") or [split for split in others if split not in train][:1] or train
    roles = {
        role: [f"images/{split}" for split in chosen]
        for role, chosen in (("train", train), ("val", val), ("test", test))
    }
    # Without a `path`, Ultralytics looks beside this file, wherever it has been moved.
    data = {role: folders if len(folders) > 1 else folders[0] for role, folders in roles.items() if folders}
    note = "# No split is left to validate on, so `val` is the training data, and its scores flatter.\n"
    return (note if val == train else "") + yaml.safe_dump({**data, "names": dict(enumerate(names))}, sort_keys=False)
