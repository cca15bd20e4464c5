"""Predictions put to an exam's images. A slip that would score a silent zero is named instead."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from pedspec.arrays import Bools, Floats, Ints
from pedspec.errors import InputError
from pedspec.formats.coco.writer import IDS_A_CAMERA
from pedspec.formats.frame import Frame
from pedspec.formats.kitti.writer import in_vehicle_frame
from pedspec.formats.listing import IMAGE_SUFFIXES, stem
from pedspec.scoring.boxes import Boxes, Detections, iou, pairs
from pedspec.scoring.exam import Exam, Found
from pedspec.scoring.predictions import Format, Predictions
from pedspec.words import printable

_CATEGORY: dict[Format, str] = {"coco": "1", "kitti": "Pedestrian", "yolo": "0"}
_CORNERS, _CORNER_AND_SIZE, _CENTRE_AND_SIZE = "left, top, right, bottom", "left, top, width, height", "centre and size"
_STYLES: dict[str, Callable[[Floats], Floats]] = {
    _CORNERS: lambda box: box,
    _CORNER_AND_SIZE: lambda box: np.c_[box[:, :2], box[:, :2] + box[:, 2:]],
    _CENTRE_AND_SIZE: lambda box: np.c_[box[:, :2] - box[:, 2:] / 2, box[:, :2] + box[:, 2:] / 2],
}
_STYLE: dict[Format, str] = {"coco": _CORNER_AND_SIZE, "kitti": _CORNERS, "yolo": _CENTRE_AND_SIZE}
_NORMALISED_BELOW = 1.5
_KITTI_OFFSET_PX = 0.5  # it counts from the first pixel's centre


def answers(exam: Exam, predictions: Predictions, frames: list[Frame], category: str | None) -> Detections:
    """`frames` are the whole split's, of which the exam may lack those without the sensor."""
    rows = predictions.rows
    wanted = _wanted(predictions, category or _CATEGORY[predictions.format])
    places = _places(predictions, frames)
    samples = {(sample.frame.number, _camera_index(exam, index)): index for index, sample in enumerate(exam.samples)}
    kept = [
        (row, samples[places[row.image]], own)
        for row, own in zip(rows, wanted, strict=True)
        if places[row.image] in samples
    ]
    if not kept:
        return exam.detections([])
    images, own = np.array([sample for _, sample, _ in kept]), np.array([own for *_, own in kept])
    numbers = np.array([row.numbers for row, *_ in kept])
    if exam.dimensions == "2d":
        boxes = _pixel_boxes(exam, predictions, images, numbers, own)
        if len(backward := np.flatnonzero((boxes[:, 2:] < boxes[:, :2]).any(axis=1))):
            raise InputError(f"{kept[backward[0]][0].where}: the box's width or height is negative")
    elif any(row.box3d for row, *_ in kept):
        boxes = numbers + _KITTI_OFFSET_PX
    else:
        raise InputError(f"{predictions.path} has no 3D boxes, which only KITTI results can hold")
    return exam.detections(
        Found(
            sample,
            1.0 if row.score is None else row.score,
            (left, top, right, bottom) if exam.dimensions == "2d" or bottom > top else None,
            row.box3d and in_vehicle_frame(row.box3d, exam.samples[sample].frame),
            own,
        )
        for (row, sample, own), (left, top, right, bottom) in zip(kept, boxes.tolist(), strict=True)
    )


def _camera_index(exam: Exam, sample: int) -> int:
    frame, camera = exam.samples[sample].frame, exam.samples[sample].camera
    return frame.rig.cameras.index(camera) if camera else 0


def _wanted(predictions: Predictions, category: str) -> list[bool]:
    wanted = [row.category.casefold() == category.casefold() for row in predictions.rows]
    if wanted and not any(wanted):
        found = _few(name for name, _ in Counter(row.category for row in predictions.rows).most_common())
        raise InputError(
            f"{predictions.path}: no prediction has the pedestrians' class, {category}. It has class {found}.\n"
            "   Name the one that means pedestrian with --class."
        )
    return wanted


def _places(predictions: Predictions, frames: list[Frame]) -> dict[str, tuple[int, int]]:
    """The frame's number and the camera's index, for each name that the predictions give an image."""
    known = {_plain(frame.name): (frame.number, 0) for frame in frames if frame.name}
    own = dict(name for frame in frames for name in _names(frame))
    names = dict.fromkeys([*predictions.files, *(row.image for row in predictions.rows)])
    # A source's names may look like the dataset's ids, so one file goes by one kind or the other.
    best = max((own, known), key=lambda table: sum(_plain(name) in table for name in names))
    if unknown := [name for name in names if _plain(name) not in best]:
        raise InputError(
            f"{predictions.path}: {len(unknown):,} of {len(names):,} image ids are unknown in the split "
            f"{frames[0].split}: {_few(unknown)}.\n"
            f"   Its ids are {_few(frame.id for frame in frames)}. Are these predictions for another split or dataset?"
        )
    return {name: best[_plain(name)] for name in names}


def _names(frame: Frame) -> Iterator[tuple[str, tuple[int, int]]]:
    """As the exports name its images."""
    yield str(frame.number), (frame.number, 0)
    for index, camera in enumerate(frame.rig.cameras):
        yield str(index * IDS_A_CAMERA + frame.number), (frame.number, index)
        yield _plain(f"{frame.id}_{camera.name}"), (frame.number, index)


def _plain(name: str) -> str:
    name = stem(name) if name.lower().endswith(IMAGE_SUFFIXES) else name
    return name.lstrip("0") or "0"


def _pixel_boxes(exam: Exam, predictions: Predictions, images: Ints, numbers: Floats, wanted: Bools) -> Floats:
    style, normalised = _STYLE[predictions.format], predictions.format == "yolo"
    sizes = np.array([sample.camera.size_px * 2 for sample in exam.samples if sample.camera])[images]
    expected = f"{predictions.format.upper()} results are {style}, {'from 0 to 1' if normalised else 'in pixels'}."
    if (np.abs(numbers).max() < _NORMALISED_BELOW) != normalised:
        looks = "to be in pixels" if normalised else "normalised, from 0 to 1"
        raise InputError(f"{predictions.path}: the boxes look {looks}. {expected}")
    numbers = numbers * sizes if normalised else numbers + _KITTI_OFFSET_PX * (predictions.format == "kitti")

    order = np.flatnonzero(wanted)[np.argsort(images[wanted], kind="stable")]
    people = exam.truths.take(exam.counted)
    truth, found = pairs(people, Boxes(images[order], numbers[order], numbers[order]))

    def people_found(reading: str) -> int:
        return len(set(truth[iou("2d", people.pixels[truth], _STYLES[reading](numbers[order])[found]) > 0.5].tolist()))

    hits = {reading: people_found(reading) for reading in _STYLES}
    best = max(hits, key=lambda reading: hits[reading])
    boxes = _STYLES[style](numbers)
    if hits[best] > 3 * hits[style] and hits[best] >= min(len(people), len(order)) / 5:
        evidence = f"read so, they find {hits[best]:,} pedestrians instead of {hits[style]:,}"
    elif style != _CORNERS and not hits[style] and _look_like_corners(numbers, boxes, sizes):
        best, evidence = _CORNERS, "their last two numbers always exceed the first two, and many leave the image"
    else:
        return boxes
    name = f"corner-style ({best})" if best == _CORNERS else best
    raise InputError(f"{predictions.path}: the boxes look {name}: {evidence}. {expected}")


def _look_like_corners(numbers: Floats, boxes: Floats, sizes: Floats) -> bool:
    outside = (boxes[:, 2:] > 1.05 * sizes[:, 2:]).any(axis=1)
    return bool((numbers[:, 2:] > numbers[:, :2]).all() and outside.mean() > 0.3)


def _few(names: Iterable[str]) -> str:
    listed = list(names)
    return printable(", ".join(name[:40] for name in listed[:5])) + (", ..." if len(listed) > 5 else "")
