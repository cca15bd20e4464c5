"""A user's predictions as detections in a split's samples. A slip that would score a silent zero is named instead."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from pedspec.errors import InputError
from pedspec.evaluation.scoring.boxes import MIN_IOU, Boxes, Detections, iou, pairs
from pedspec.evaluation.scoring.ground_truth import GroundTruth, SampleDetection
from pedspec.evaluation.scoring.image_names import Picture, a_few
from pedspec.evaluation.scoring.json_results import read_json_results
from pedspec.evaluation.scoring.predictions import (
    CENTRE_AND_SIZE,
    CORNER_AND_SIZE,
    CORNERS,
    NORMALISED_BELOW,
    BoxStyle,
    Format,
    Predictions,
)
from pedspec.evaluation.scoring.text_results import read_text_results
from pedspec.formats.kitti.writer import in_vehicle_frame
from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.frame import Frame
from pedspec.model.labels import Box3D

_PEDESTRIAN: dict[Format, str] = {"COCO": "1", "KITTI": "Pedestrian", "YOLO": "0", "nuScenes": "pedestrian"}
_TO_CORNERS: dict[BoxStyle, Callable[[Floats], Floats]] = {
    CORNERS: lambda box: box,
    CORNER_AND_SIZE: lambda box: np.c_[box[:, :2], box[:, :2] + box[:, 2:]],
    CENTRE_AND_SIZE: lambda box: np.c_[box[:, :2] - box[:, 2:] / 2, box[:, :2] + box[:, 2:] / 2],
}
_KITTI_OFFSET_PX = 0.5  # it counts from the first pixel's centre


def read_predictions(path: Path) -> list[Predictions]:
    """Each way in which they can be read, the usual one first. Only their boxes and scores differ."""
    return [read_json_results(path)] if path.is_file() and path.suffix.lower() != ".txt" else read_text_results(path)


def to_detections(
    ground_truth: GroundTruth, readings: Sequence[Predictions], pictures: Sequence[Picture], category: str | None
) -> tuple[Detections, Predictions]:
    """With the reading that fits the labels. A row is left out if its picture's frame lacks the sensor."""
    samples = {(sample.frame.number, sample.camera_index): index for index, sample in enumerate(ground_truth.samples)}
    kept = sorted((samples[picture], row) for row, picture in enumerate(pictures) if picture in samples)
    wanted = _wanted(readings[0], category)
    if not kept:
        return ground_truth.detections([]), readings[0]
    images, order = np.array(kept).T
    wanted = wanted[order]
    candidates = [
        _Reading(ground_truth, replace(each, rows=[each.rows[row] for row in order]), images) for each in readings
    ]
    if ground_truth.dimensions == "2d":
        best = max(candidates, key=_Reading.people_found) if len(candidates) > 1 else candidates[0]
        boxes = best.checked_boxes(wanted, other_classes=category is None)
    elif any(row.box3d for row in readings[0].rows):
        best = candidates[0]
        boxes = best.numbers + _KITTI_OFFSET_PX
    else:
        raise InputError(f"{readings[0].path} has no 3D boxes, which only KITTI and nuScenes results can hold")
    given = best.given
    found = (
        SampleDetection(
            sample,
            1.0 if row.score is None else row.score,
            (left, top, right, bottom) if ground_truth.dimensions == "2d" or bottom > top else None,
            row.box3d and _in_vehicle_frame(row.box3d, ground_truth.samples[sample].frame, given.format),
            own,
        )
        for row, sample, own, (left, top, right, bottom) in zip(
            given.rows, images.tolist(), wanted.tolist(), boxes.tolist(), strict=True
        )
    )
    return ground_truth.detections(found), readings[candidates.index(best)]


def _wanted(given: Predictions, category: str | None) -> Bools:
    """Whether each row is of the pedestrians' class."""
    usual = _PEDESTRIAN[given.format]
    names = {category.casefold()} if category else {usual.casefold(), "pedestrian", "person"}
    wanted = np.array([row.category.casefold() in names for row in given.rows], bool)
    if given.rows and not wanted.any():
        found = a_few(name for name, _ in Counter(row.category for row in given.rows).most_common())
        raise InputError(
            f"{given.path}: no prediction has the pedestrians' class, {category or usual}. It has class {found}.\n"
            "   Name the one that means pedestrian with --class."
        )
    return wanted


def _in_vehicle_frame(box: Box3D, frame: Frame, format: Format) -> Box3D:
    if format == "KITTI":
        return in_vehicle_frame(box, frame)
    # nuScenes' world has its origin where a clip starts.
    x, y, z = box.center_m
    return replace(box, center_m=(x - frame.travelled_m, y, z))


class _Reading:
    """One way to read the predictions' 2D boxes, held against the labels. `images` has each row's sample, rising."""

    def __init__(self, ground_truth: GroundTruth, given: Predictions, images: Ints) -> None:
        self.given, self._images, self._people = given, images, ground_truth.truths.take(ground_truth.counted)
        self._ground_truth = ground_truth
        self.numbers = np.array([row.numbers for row in given.rows], float)

    @cached_property
    def _sizes(self) -> Floats:
        return np.array([sample.camera.size_px * 2 for sample in self._ground_truth.samples if sample.camera])[
            self._images
        ]

    @cached_property
    def _pixels(self) -> Floats:
        if self.given.normalised:
            return self.numbers * self._sizes
        return self.numbers + _KITTI_OFFSET_PX * (self.given.format == "KITTI")

    def people_found(self, rows: Bools | slice = slice(None), style: BoxStyle | None = None) -> int:
        boxes = _TO_CORNERS[style or self.given.style](self._pixels[rows])
        person, box = pairs(self._people, Boxes(self._images[rows], boxes, boxes))
        return len(np.unique(person[iou("2d", self._people.pixels[person], boxes[box]) > MIN_IOU]))

    def checked_boxes(self, wanted: Bools, other_classes: bool) -> Floats:
        """As corners in pixels. With `other_classes`, it is an error if another class is clearly the pedestrians'."""
        given = self.given
        expected = f"{given.format} results are {given.style}, {'from 0 to 1' if given.normalised else 'in pixels'}."
        if not self.numbers.any() and any(row.box3d for row in given.rows):
            raise InputError(f"{given.path} has no 2D boxes. Leave out --boxes 2d.")
        if (np.abs(self.numbers).max() < NORMALISED_BELOW) != given.normalised:
            looks = "to be in pixels" if given.normalised else "normalised, from 0 to 1"
            raise InputError(f"{given.path}: the boxes look {looks}. {expected}")
        boxes, found = _TO_CORNERS[given.style](self._pixels), self.people_found(wanted)
        for style in _TO_CORNERS:
            if evidence := self._far_better(found, wanted, style):
                name = f"corner-style ({style})" if style == CORNERS else style
                raise InputError(f"{given.path}: the boxes look {name}: read so, they find {evidence}. {expected}")
        classes = np.array([row.category for row in given.rows])
        for name in filter(str.isdigit, np.unique(classes[~wanted]).tolist() if other_classes else ()):
            if evidence := self._far_better(found, classes == name, given.style):
                usual = _PEDESTRIAN[given.format]
                raise InputError(
                    f"{given.path}: class {name} seems to mean pedestrian, not class {usual}: its boxes find "
                    f"{evidence}.\n   Give --class {name}, or --class {usual} if that is right after all."
                )
        if given.style != CORNERS and not found and self._look_like_corners(boxes):
            raise InputError(
                f"{given.path}: the boxes look corner-style ({CORNERS}): their last two numbers always exceed the "
                f"first two, and many leave the image. {expected}"
            )
        if len(backward := np.flatnonzero((boxes[:, 2:] < boxes[:, :2]).any(axis=1))):
            raise InputError(f"{given.rows[backward[0]].where}: the box's width or height is negative")
        return boxes

    def _far_better(self, found: int, rows: Bools, style: BoxStyle) -> str:
        """The evidence, if they find three times as many, and too many for chance: a fifth of what they could."""
        better = self.people_found(rows, style)
        clear = better > 3 * found and better >= min(len(self._people), rows.sum()) / 5
        return f"{better:,} of the pedestrians instead of {found:,}" if clear else ""

    def _look_like_corners(self, boxes: Floats) -> bool:
        """A detector's boxes seldom leave the image by a twentieth. Corners that are read as sizes often do."""
        outside = (boxes[:, 2:] > 1.05 * self._sizes[:, 2:]).any(axis=1)
        return bool((self._pixels[:, 2:] > self._pixels[:, :2]).all() and outside.mean() > 0.3)
