"""The same scores for every detector."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.arrays import Ints
from pedspec.scoring import coco
from pedspec.scoring.bootstrap import Interval, interval
from pedspec.scoring.boxes import Detections, Space
from pedspec.scoring.curves import Curves, measure
from pedspec.scoring.exam import Exam
from pedspec.scoring.kitti import KittiScore, kitti_scores


@dataclass(frozen=True, eq=False)
class SliceMetrics(Curves):
    count: int  # distinct people
    labels: int  # their boxes, over which the scores run
    groups: float  # the effective number that hold them; 0 for too few

    def summary(self) -> "SliceScore":
        ap50, recall, miss_rate = (
            (value, interval(value, np.array(resampled), self.groups))
            for value, *resampled in (self.ap50, self.recall, self.miss_rate)
        )
        return SliceScore(self.count, self.labels, *ap50, *recall, *miss_rate)


@dataclass(frozen=True)
class Metrics:
    """One detector's scores on one test set, with every resample. A benchmark caches them, to compare detectors."""

    ap: float  # over overlaps from 0.5 to 0.95
    resampled: str  # "frames", "drives", "clips" or "base frames"
    overall: SliceMetrics
    slices: dict[str, dict[str, SliceMetrics]]  # by attribute and value
    kitti: dict[Space, dict[str, KittiScore]]  # by space and level


@dataclass(frozen=True)
class SliceScore:
    """Shares from 0 to 1, at an overlap of 0.5. Intervals are 95%, and None where too few groups hold the people."""

    count: int
    labels: int
    ap50: float
    ap50_interval: Interval | None
    recall: float
    recall_interval: Interval | None
    miss_rate: float  # the log-average
    miss_rate_interval: Interval | None


class Marking:
    """One detector's answers to an exam. `min_score` is the operating point, at which recall is read."""

    def __init__(self, exam: Exam, detections: Detections, min_score: float = -math.inf) -> None:
        self.exam, self.detections, self.min_score = exam, detections, min_score
        self.matches = coco.match(exam.truths, detections, len(exam.samples), exam.dimensions)

    def metrics(self) -> Metrics:
        exam = self.exam
        values = exam.slice_values()
        found = iter(self.of_slices([{}, *({name: value} for name in values for value in values[name])]))
        overall, slices = next(found), {name: {value: next(found) for value in values[name]} for name in values}
        return Metrics(self.matches.ap, exam.group_kind, overall, slices, kitti_tables(exam, self.detections))

    def of_slices(self, wanted: Sequence[Mapping[str, str]]) -> list[SliceMetrics]:
        """Each slice must hold somebody."""
        exam = self.exam
        slices = list(map(exam.slice, wanted))
        found = measure(self.matches, exam.truths.image, exam.counted, exam.sample_groups, slices, self.min_score)
        return [
            SliceMetrics(
                **vars(curves),
                count=exam.count_people(each.truths),
                labels=int(each.truths.sum()),
                groups=exam.effective_groups(each.truths),
            )
            for each, curves in zip(slices, found, strict=True)
        ]

    def missed(self) -> Ints:
        """The rows of the people whom nothing found at the operating point."""
        found = self.matches.truth[self.matches.score >= self.min_score]
        return np.setdiff1d(np.flatnonzero(self.exam.counted), found)


def kitti_tables(exam: Exam, detections: Detections) -> dict[Space, dict[str, KittiScore]]:
    spaces: tuple[Space, ...] = ("2d",) if exam.dimensions == "2d" else ("bev", "3d")
    return {space: kitti_scores(exam.truths, detections, space) for space in spaces}
