"""What a detector learns from: pictures, their pedestrians, and the regions that are neither those nor background."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from pedspec import open_dataset
from pedspec.errors import InputError

Corners = NDArray[np.float32]  # (boxes, 4): left, top, right and bottom, in pixels
Pixels = NDArray[np.uint8]  # (height, width, 3): blue, green and red

PADDING = (114, 114, 114)  # Ultralytics' grey


@dataclass(frozen=True, eq=False)
class Example:
    source: str
    key: str  # equal keys mean equal pixels
    pixels: Callable[[], Pixels]
    size_px: tuple[int, int]  # width and height
    people: Corners
    ignored: Corners


def read_examples(root: Path, split: str = "train") -> list[Example]:
    """One for each camera of each frame in the split."""
    examples = []
    for frame in open_dataset(root).frames(split):
        for camera in frame.rig.cameras:
            image = frame.images[camera.name]
            sightings = [seen for person in frame.labels.people if (seen := person.sightings.get(camera.name))]
            people = [seen.box for seen in sightings if not seen.ignore]
            ignored = [seen.box for seen in sightings if seen.ignore]
            regions = (each for each in frame.labels.only(["pedestrian"]).ignored if each.excuses("pedestrian"))
            ignored += [each.box for each in regions if each.box and each.camera == camera.name]
            pixels = partial(decode, image.read, image.key, frame.id)
            examples.append(Example(frame.source, image.key, pixels, camera.size_px, _rows(people), _rows(ignored)))
    if not any(len(example.people) for example in examples):
        raise InputError(f"the {split} split of {root} has no pedestrian in a picture to learn from.")
    return examples


def decode(read: Callable[[], bytes], sha256: str, frame_id: str) -> Pixels:
    """Boxes are in a file's own pixels, however its EXIF says to show it."""
    encoded, flags = read(), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    whole = hashlib.sha256(encoded).hexdigest() == sha256
    if not whole or (image := cv2.imdecode(np.frombuffer(encoded, np.uint8), flags)) is None:
        raise InputError(
            f"the image of frame {frame_id} is changed or damaged. Compile the dataset again to restore it."
        )
    return np.asarray(image, np.uint8)


def padded(image: Pixels, width: int, height: int) -> Pixels:
    """On the right and below, so that no box moves."""
    below, right = height - image.shape[0], width - image.shape[1]
    return np.asarray(cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT, value=PADDING), np.uint8)


def _rows(boxes: list[tuple[float, float, float, float]]) -> Corners:
    return np.array(boxes, np.float32).reshape(-1, 4)
