"""Ultralytics' data pipeline over a dataset's training images, without its scan, which writes beside them."""

import os
import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pedspec.dataset.manifest import File, read_manifest
from pedspec.dataset.read import open_dataset
from pedspec.dataset.tree import Tree
from pedspec.digest import digest
from pedspec.errors import InputError
from pedspec_yolo.library import YOLODataset, augment
from pedspec_yolo.options import Augmentation

# Boxes are in a file's own pixels, however its EXIF says to show it.
DECODING = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION


@dataclass(frozen=True)
class Examples:
    images: list[Path]
    boxes: list[NDArray[np.float32]]  # (people, 4) for each image: centre and size, 0 to 1
    key: str  # equal keys mean equal examples


def training_examples(root: Path) -> Examples:
    open_dataset(root).frames("train")  # refuses what is unfinished, or has no such split
    listed = [file for entry in read_manifest(root) if entry.split == "train" for file in entry.files]
    images = [file for file in listed if file.path.startswith("yolo/images/")]
    labels = {Path(file.path).stem: file for file in listed if file.path.startswith("yolo/labels/")}
    if not images:
        raise InputError(f"{root} has no training image in its `yolo` export. Add `yolo` to `exports` and compile.")
    tree = Tree(root)

    def checked(file: File) -> Path:
        if not (tree.untouched(file) or tree.matches(file)):
            raise InputError(f"{root / file.path} is missing or changed. Compile to {root} again to restore it.")
        return root / file.path

    rows = [checked(labels[Path(image.path).stem]).read_text("utf-8").split() for image in images]
    tables = (np.array(row, np.float32).reshape(-1, 5) for row in rows)
    boxes = [table[table[:, 0] == 0, 1:] for table in tables]  # the other classes are vehicles
    if not any(map(len, boxes)):
        raise InputError(f"the train split of {root} has no pedestrian to learn from.")
    return Examples([checked(image) for image in images], boxes, digest([image.sha256 for image in images], rows))


class _Mosaic(augment.Mosaic):
    def __init__(self, images: "Images", count: int) -> None:
        super().__init__(images, images.imgsz, images.augmentation.mosaic, count)
        self.buffer_enabled = images.augmentation.from_recent


class _EitherMosaic:
    def __init__(self, images: "Images") -> None:
        self.four, self.nine, self.share = _Mosaic(images, 4), _Mosaic(images, 9), images.augmentation.nine

    def __call__(self, sample: dict[str, Any]) -> dict[str, Any]:
        return (self.nine if self.share and random.random() < self.share else self.four)(sample)


class _MixUp(augment.MixUp):
    def get_params(self, labels: dict[str, Any]) -> dict[str, Any]:
        beta = self.dataset.augmentation.mixup_beta
        return super().get_params(labels) | {"r": random.betavariate(beta, beta)}


class Images(YOLODataset):
    """Its transforms draw from the global generators, which the trainer seeds for each epoch."""

    imgsz: int

    def __init__(self, examples: Examples, augmentation: Augmentation, size: int, batch: int) -> None:
        self.examples, self.augmentation = examples, augmentation
        super().__init__(img_path="", imgsz=size, batch_size=batch, data={})
        self.cv2_flag = DECODING
        # Ultralytics would read, rewrite or delete a .npy beside an image. Nothing can exist under this path.
        self.npy_files = [Path(os.devnull, "none")] * len(self)

    def get_img_files(self, img_path: str | list[str]) -> list[str]:
        return list(map(str, self.examples.images))

    def get_labels(self) -> list[dict[str, Any]]:
        common = {"normalized": True, "bbox_format": "xywh"}
        return [
            {"im_file": image, "cls": np.zeros((len(boxes), 1), np.float32), "bboxes": boxes, **common}
            for image, boxes in zip(self.im_files, self.examples.boxes, strict=True)
        ]

    def build_transforms(self, hyp: Any = None) -> Any:
        """Ultralytics' own list, less Albumentations, which joins in wherever it is installed, and goes online."""
        chosen = self.augmentation
        warp = augment.RandomPerspective(translate=chosen.translate, scale=chosen.scale, size=(self.imgsz,) * 2)
        placed = augment.Compose([_EitherMosaic(self), warp])
        return augment.Compose(
            [
                placed,
                _MixUp(self, placed, chosen.mixup),
                augment.RandomHSV(*chosen.hsv),
                augment.RandomFlip(chosen.flip, "horizontal"),
                augment.Format(bbox_format="xywh", normalize=True, batch_idx=True),
            ]
        )

    def close_mosaic(self, hyp: Any) -> None:
        self.augmentation = replace(self.augmentation, mosaic=0, mixup=0)
        self.transforms = self.build_transforms()
