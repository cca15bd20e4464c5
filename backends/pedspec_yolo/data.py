"""Ultralytics' data pipeline over the examples, without its scan and its caches, which write beside the images."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from pedspec_yolo.examples import Example
from pedspec_yolo.library import YOLODataset, augment, ops
from pedspec_yolo.model import IGNORED
from pedspec_yolo.options import Augmentation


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


class _Warp(augment.RandomPerspective):
    """Ultralytics drops a box of which little is left, and so teaches that rest as background. Here it is ignored."""

    def apply_instances(self, labels: dict[str, Any], params: dict[str, Any] | None = None) -> dict[str, Any]:
        self._classes = labels["cls"] = labels["cls"].copy()
        return super().apply_instances(labels, params)

    def box_candidates(self, box1: Any, box2: Any, **limits: Any) -> Any:  # type: ignore[override]
        self._classes[~super().box_candidates(box1, box2, **limits)] = IGNORED
        return (box2[2:] > box2[:2]).all(axis=0)


class Images(YOLODataset):
    """Its transforms draw from the global generators, which the trainer seeds for each epoch."""

    imgsz: int

    def __init__(self, examples: Sequence[Example], augmentation: Augmentation, size: int, batch: int) -> None:
        self.examples, self.augmentation = examples, augmentation
        self._recent: dict[int, Any] = {}  # the pixels of those in `buffer`
        super().__init__(img_path="", imgsz=size, batch_size=batch, data={})

    def get_img_files(self, img_path: str | list[str]) -> list[str]:
        return [example.key for example in self.examples]

    def get_labels(self) -> list[dict[str, Any]]:
        """Ignore regions go through the augmentation as boxes of a class of their own."""
        return [
            {
                "im_file": each.key,
                "cls": np.repeat(np.array([0, IGNORED], np.float32), [len(each.people), len(each.ignored)])[:, None],
                "bboxes": ops.xyxy2xywh(np.r_[each.people, each.ignored] / np.array(each.size_px * 2, np.float32)),
                "normalized": True,
                "bbox_format": "xywh",
            }
            for each in self.examples
        ]

    def load_image(self, i: int, rect_mode: bool = True, resize_short: bool = False) -> Any:
        """The pixels with their longer side at `imgsz`, and their shapes before and after."""
        example = self.examples[i]
        if (image := self._recent.get(i)) is None:
            ratio = self.imgsz / max(example.size_px)
            size_px = [min(math.ceil(side * ratio), self.imgsz) for side in example.size_px]
            image = self._recent[i] = cv2.resize(example.pixels(), size_px, interpolation=cv2.INTER_LINEAR)
            self.buffer.append(i)
            if 1 < len(self.buffer) >= self.max_buffer_length:
                del self._recent[self.buffer.pop(0)]
        return image, example.size_px[::-1], image.shape[:2]

    def build_transforms(self, hyp: Any = None) -> Any:
        """Ultralytics' own list, less Albumentations, which joins in wherever it is installed, and goes online."""
        chosen = self.augmentation
        warp = _Warp(translate=chosen.translate, scale=chosen.scale, size=(self.imgsz,) * 2)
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
