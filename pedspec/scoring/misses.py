"""The pedestrians whom a detector had least excuse to miss, and pictures of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from pedspec.arrays import Floats, Image
from pedspec.formats.clouds import cloud
from pedspec.formats.codecs import decode_image
from pedspec.scoring.boxes import iou, shapes
from pedspec.scoring.scores import Marking
from pedspec.sensors.geometry import yaw_rotation

MOST_MISSES = 24
_SIDE_PX = 256
_TRUTH, _PREDICTED, _POINTS = (255, 64, 64), (64, 200, 255), (235, 235, 235)
_AROUND_M = 1.5


@dataclass(frozen=True)
class Miss:
    frame: str
    camera: str | None
    traits: dict[str, str]  # the slices that the person is in
    best_overlap: float  # with any prediction, whatever its score
    row: int  # among the exam's truths


def worst_misses(marking: Marking) -> tuple[Miss, ...]:
    """Those who show most: in pixels in 2D, and in LiDAR points in 3D."""
    exam = marking.exam

    def showing(row: int) -> float:
        person, camera = exam.people[row], exam.samples[exam.truths.image[row]].camera
        if exam.dimensions == "3d" or camera is None:
            return sum(person.lidar_points.values())
        left, top, right, bottom = exam.truths.pixels[row]
        return person.sightings[camera.name].area_px or (right - left) * (bottom - top) / 2

    misses = []
    for row in sorted(marking.missed().tolist(), key=showing, reverse=True)[:MOST_MISSES]:
        sample = exam.samples[exam.truths.image[row]]
        overlaps = iou(exam.dimensions, shapes(exam.truths, exam.dimensions)[row], _predicted(marking, row))
        camera = sample.camera.name if sample.camera else None
        misses.append(Miss(sample.frame.id, camera, exam.traits[row], float(overlaps.max(initial=0)), row))
    return tuple(misses)


def picture(marking: Marking, miss: Miss) -> Image:
    """The person's box in red, and the three predictions that come nearest in blue."""
    space = marking.exam.dimensions
    truth, predicted = shapes(marking.exam.truths, space)[miss.row], _predicted(marking, miss.row)
    overlaps = iou(space, truth, predicted)
    nearest = [predicted[index] for index in np.argsort(-overlaps, kind="stable")[:3] if overlaps[index] > 0]
    canvas, boxes = (_crop if space == "2d" else _side_view)(marking, miss, np.array([truth, *nearest]))
    for index, (left, top, right, bottom) in reversed(list(enumerate(np.round(boxes).astype(int).tolist()))):
        cv2.rectangle(canvas, (left, top), (right, bottom), _PREDICTED if index else _TRUTH, 1)
    return canvas


def _predicted(marking: Marking, row: int) -> Floats:
    detections, space = marking.detections, marking.exam.dimensions
    own = (detections.image == marking.exam.truths.image[row]) & detections.wanted & detections.has(space)
    return shapes(detections, space)[own]


def _crop(marking: Marking, miss: Miss, boxes: Floats) -> tuple[Image, Floats]:
    frame = marking.exam.samples[marking.exam.truths.image[miss.row]].frame
    side = max(1.5 * (boxes[0, 2:] - boxes[0, :2]).max(), 48)
    corner, scale = (boxes[0, :2] + boxes[0, 2:] - side) / 2, _SIDE_PX / side
    warp = np.c_[np.eye(2) * scale, (0.5 - corner) * scale - 0.5]
    pixels = cv2.warpAffine(decode_image(frame.images[miss.camera or ""]), warp, (_SIDE_PX, _SIDE_PX))
    return np.asarray(pixels, np.uint8), (boxes - np.tile(corner, 2)) * scale


def _side_view(marking: Marking, miss: Miss, solids: Floats) -> tuple[Image, Floats]:
    """The points around the person, seen from the rig."""
    center = solids[0, :3]
    bearing = np.arctan2(center[1], center[0])
    scale = _SIDE_PX / (2 * _AROUND_M)

    def place(points: Floats) -> Floats:
        return _SIDE_PX / 2 - ((points - center) @ yaw_rotation(bearing))[:, 1:] * scale

    points = cloud(marking.exam.samples[marking.exam.truths.image[miss.row]].frame)
    canvas = np.full((_SIDE_PX, _SIDE_PX, 3), 20, np.uint8)
    dots = np.zeros(canvas.shape[:2], np.uint8)
    columns, rows = (
        place(points[np.linalg.norm(points - center, axis=1) < _AROUND_M]).astype(int).clip(0, _SIDE_PX - 1).T
    )
    dots[rows, columns] = 1
    canvas[cv2.dilate(dots, np.ones((2, 2), np.uint8)) > 0] = _POINTS
    turn = solids[:, 6] - bearing
    halves = np.c_[np.abs(np.sin(turn)) * solids[:, 3] + np.abs(np.cos(turn)) * solids[:, 4], solids[:, 5]] * scale / 2
    return canvas, np.c_[place(solids[:, :3]) - halves, place(solids[:, :3]) + halves]
