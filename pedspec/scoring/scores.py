"""The same scores for every detector."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.arrays import Floats, Ints
from pedspec.scoring import coco, curves
from pedspec.scoring.boxes import Detections, Space
from pedspec.scoring.exam import Dimensions, Exam
from pedspec.scoring.kitti import KittiScore, kitti_scores


@dataclass(frozen=True)
class SliceScore:
    """Shares from 0 to 1, at an overlap of 0.5. Intervals hold 95% of the resamples of the test frames."""

    count: int  # pedestrians
    ap50: float
    ap50_interval: tuple[float, float]
    recall: float
    recall_interval: tuple[float, float]
    miss_rate: float  # the log-average
    miss_rate_interval: tuple[float, float]


@dataclass(frozen=True)
class Scores:
    boxes: Dimensions
    images: int  # or scans
    detections: int
    ap50: float
    ap: float  # over overlaps from 0.5 to 0.95
    false_positives: int  # among the detections that count toward recall
    overall: SliceScore
    slices: dict[str, dict[str, SliceScore]]  # by attribute and value
    kitti: dict[Space, dict[str, KittiScore]]  # by space and level


class Marking:
    """One detector's answers to an exam. `min_score` is the operating point, at which recall is read."""

    def __init__(self, exam: Exam, detections: Detections, min_score: float = -math.inf) -> None:
        self.exam, self.detections, self.min_score = exam, detections, min_score
        self.matches = coco.match(exam.truths, detections, len(exam.samples), exam.dimensions)

    def scores(self) -> Scores:
        exam, matches = self.exam, self.matches
        values = exam.slice_values()
        overall, *others = self.slice_scores([{}, *({name: value} for name in values for value in values[name])])
        in_order = iter(others)
        return Scores(
            boxes=exam.dimensions,
            images=len(exam.samples),
            detections=int((self.detections.wanted & self.detections.has(exam.dimensions)).sum()),
            ap50=matches.ap50,
            ap=matches.ap,
            false_positives=int(((matches.truth == coco.FALSE) & (matches.score >= self.min_score)).sum()),
            overall=overall,
            slices={name: {value: next(in_order) for value in values[name]} for name in values},
            kitti=kitti_tables(exam, self.detections),
        )

    def curves(self, slices: Sequence[Mapping[str, str]]) -> list[curves.Curves]:
        """With every resample, for the interval of a difference between detectors."""
        exam = self.exam
        parts = [exam.slice(wanted) for wanted in slices]
        return curves.measure(self.matches, exam.truths.image, exam.counted, exam.sample_frames, parts, self.min_score)

    def slice_scores(self, slices: Sequence[Mapping[str, str]]) -> list[SliceScore]:
        """Each slice must hold somebody."""
        return [
            SliceScore(
                int(self.exam.slice(wanted).truths.sum()),
                *_with_interval(found.ap50),
                *_with_interval(found.recall),
                *_with_interval(found.miss_rate),
            )
            for wanted, found in zip(slices, self.curves(slices), strict=True)
        ]

    def missed(self) -> Ints:
        """The rows of the people whom nothing found at the operating point."""
        found = self.matches.truth[self.matches.score >= self.min_score]
        return np.setdiff1d(np.flatnonzero(self.exam.counted), found)


def kitti_tables(exam: Exam, detections: Detections) -> dict[Space, dict[str, KittiScore]]:
    spaces: tuple[Space, ...] = ("2d",) if exam.dimensions == "2d" else ("bev", "3d")
    return {space: kitti_scores(exam.truths, detections, space) for space in spaces}


def _with_interval(draws: Floats) -> tuple[float, tuple[float, float]]:
    return float(draws[0]), curves.interval(draws[1:])
