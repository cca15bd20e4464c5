"""The same scores for every detector."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.arrays import Ints
from pedspec.scoring import coco, curves
from pedspec.scoring.bootstrap import Interval, interval
from pedspec.scoring.boxes import Detections, Space
from pedspec.scoring.exam import Dimensions, Exam
from pedspec.scoring.kitti import KittiScore, kitti_scores


@dataclass(frozen=True)
class SliceScore:
    """Shares from 0 to 1, at an overlap of 0.5. Intervals are 95%, and None where too few groups hold the people."""

    count: int  # distinct people
    labels: int  # their boxes, over which the scores run
    ap50: float
    ap50_interval: Interval | None
    recall: float
    recall_interval: Interval | None
    miss_rate: float  # the log-average
    miss_rate_interval: Interval | None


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
        return curves.measure(self.matches, exam.truths.image, exam.counted, exam.sample_groups, parts, self.min_score)

    def slice_scores(self, slices: Sequence[Mapping[str, str]]) -> list[SliceScore]:
        """Each slice must hold somebody."""
        scores = []
        for wanted, found in zip(slices, self.curves(slices), strict=True):
            truths = self.exam.slice(wanted).truths
            groups = self.exam.effective_groups(truths)
            ap50, recall, miss_rate = (
                (float(draws[0]), interval(draws[0], draws[1:], groups))
                for draws in (found.ap50, found.recall, found.miss_rate)
            )
            scores.append(SliceScore(self.exam.count_people(truths), int(truths.sum()), *ap50, *recall, *miss_rate))
        return scores

    def missed(self) -> Ints:
        """The rows of the people whom nothing found at the operating point."""
        found = self.matches.truth[self.matches.score >= self.min_score]
        return np.setdiff1d(np.flatnonzero(self.exam.counted), found)


def kitti_tables(exam: Exam, detections: Detections) -> dict[Space, dict[str, KittiScore]]:
    spaces: tuple[Space, ...] = ("2d",) if exam.dimensions == "2d" else ("bev", "3d")
    return {space: kitti_scores(exam.truths, detections, space) for space in spaces}
