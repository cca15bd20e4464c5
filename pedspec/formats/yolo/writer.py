"""YOLO: a text file of boxes beside each image, in the layout that Ultralytics trains on."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path

import yaml

from pedspec.backend.writer import FrameFile, IndexFile, Spool, camera_stem
from pedspec.formats.standard_splits import by_role
from pedspec.formats.yolo.ignored import shows_unboxed_people, without_ignored
from pedspec.model.classes import CLASSES
from pedspec.model.digest import digest
from pedspec.model.frame import Frame, thousand
from pedspec.model.labels import Box2D
from pedspec.model.spec import Camera
from pedspec.spec.roles import is_held_out

_HELD_OUT_BELOW = b"199a"  # a tenth of all hashes
_HELD_OUT_NOTE = (
    "# The dataset has no val split, so `val` is about a tenth of the training data, which `train` leaves out.\n"
)


class YoloWriter:
    def __init__(self, name: str, scratch: Path, large_splits: Container[str] = ()) -> None:
        self._large = large_splits
        # By split, a line an image: the hash of its frame's group, 1 if every person in it has a box, and its path.
        self._images: dict[str, Spool] = defaultdict(lambda: Spool(scratch))
        self._unclean: set[str] = set()  # the splits that have a line without the 1
        self._last_class = 0  # numbers have no gaps, so every class up to the last that is labelled has its name

    def files(self, frame: Frame) -> Iterator[FrameFile]:
        objects = frame.common_labels.objects
        for camera in frame.rig.cameras:
            # A model has to be scored on the picture as it was taken.
            image = frame.images[camera.name] if is_held_out(frame.split) else without_ignored(frame, camera.name)
            stem = f"yolo/{self._stem(frame, camera)}"
            yield stem + image.suffix, image
            found = ((CLASSES.index(one.category), one.sightings.get(camera.name)) for one in objects)
            rows = (_row(number, seen.box, camera.size_px) for number, seen in found if seen and not seen.ignore)
            # Ultralytics' own rule, which holds for a split called "images" too.
            yield "/labels/".join(stem.rsplit("/images/", 1)) + ".txt", "".join(rows).encode()

    def excerpt(self, frame: Frame) -> None:
        pass

    def index(self, frame: Frame, excerpt: None) -> None:
        self._last_class = max([self._last_class, *map(CLASSES.index, frame.mix_classes or frame.labels.classes)])
        for camera in frame.rig.cameras:
            if unclean := shows_unboxed_people(frame, camera.name):
                self._unclean.add(frame.split)
            path = f"./{self._stem(frame, camera)}{frame.images[camera.name].suffix}"
            self._images[frame.split].append(f"{digest(frame.group)} {not unclean:d} {path}\n".encode())

    def _stem(self, frame: Frame, camera: Camera) -> str:
        name = camera_stem(frame.id, frame, camera)
        return f"images/{frame.split}/" + (f"{thousand(frame.id)}/{name}" if frame.split in self._large else name)

    def _listed(self, splits: Iterable[str]) -> Iterator[list[bytes]]:
        return (line.split(b" ") for split in splits for line in self._images[split].lines())

    def finish(self) -> Iterator[IndexFile]:
        for split in sorted(self._unclean):
            yield f"yolo/{split}.clean.txt", (path for _, clean, path in self._listed([split]) if clean == b"1")
        if not self._images:
            return
        roles = by_role(self._images)
        # Ultralytics needs both, and some versions take `test` for a `val` that is null. So an absent one is a list.
        lists: dict[str, Iterable[bytes]] = {role: () for role in ("train", "val") if not roles[role]}
        if held_out := roles["train"] and not roles["val"]:
            lists = self._hold_out(roles["train"])
        yield from ((f"yolo/data.{role}.txt", lines) for role, lines in lists.items())
        # Without a `path`, Ultralytics looks beside this file, wherever it has been moved.
        places = {
            role: [f"data.{role}.txt"] if role in lists else [f"images/{split}" for split in splits]
            for role, splits in roles.items()
        }
        data = {role: paths if len(paths) > 1 else paths[0] for role, paths in places.items() if paths}
        text = yaml.safe_dump({**data, "names": dict(enumerate(CLASSES[: self._last_class + 1]))}, sort_keys=False)
        yield "yolo/data.yaml", [(_HELD_OUT_NOTE + text if held_out else text).encode()]

    def _hold_out(self, splits: Sequence[str]) -> dict[str, Iterable[bytes]]:
        """Whole groups, by their hashes. Of two groups or more, each side gets at least one."""
        lowest, highest = (pick(group for group, _, _ in self._listed(splits)) for pick in (min, max))

        def paths(held_out: bool) -> Iterator[bytes]:
            for group, _, path in self._listed(splits):
                if held_out == (group != highest and (group == lowest or group < _HELD_OUT_BELOW)):
                    yield path

        return {"train": paths(False), "val": paths(True)}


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


def _row(number: int, box: Box2D, size_px: tuple[int, int]) -> str:
    left, top, right, bottom = (edge / size for edge, size in zip(box, size_px * 2, strict=True))
    return f"{number} {(left + right) / 2:.6f} {(top + bottom) / 2:.6f} {right - left:.6f} {bottom - top:.6f}\n"
