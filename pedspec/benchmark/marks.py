"""The result of a scoring task: one model's scores on one test set, with every resample of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.backend.detectors import Detection
from pedspec.benchmark.model import Boxes
from pedspec.formats.frame import Frame
from pedspec.scoring.exam import Exam
from pedspec.scoring.kitti import KittiScore
from pedspec.scoring.scores import Marking, kitti_tables

ENOUGH_TO_RESAMPLE = 10  # frames or drives that hold a pedestrian


@dataclass(frozen=True)
class SliceMarks:
    """Each score is of the test set itself, and then of each resample. Every model meets the same resamples."""

    count: int  # pedestrians
    units: int  # the frames or drives that hold them
    ap50: list[float]
    recall: list[float]
    miss_rate: list[float]
    ap50_all_points: list[float]


@dataclass(frozen=True)
class Marks:
    ap: float
    resampled: str  # "frames" or "drives"
    overall: SliceMarks
    slices: dict[str, dict[str, SliceMarks]]  # by attribute and value
    kitti: dict[str, dict[str, KittiScore]]  # by space and level


class Examiner:
    """Frames of one drive resemble each other, so whole drives are resampled wherever there are enough of them."""

    def __init__(self, frames: Iterable[Frame], boxes: Boxes) -> None:
        self._exam = exam = Exam(sorted(frames, key=_drive), boxes)
        in_order = dict.fromkeys(_drive(sample.frame) for sample in exam.samples)
        places = {drive: place for place, drive in enumerate(in_order)}
        drives = np.array([places[_drive(sample.frame)] for sample in exam.samples])
        enough = len(np.unique(drives[exam.truths.image[exam.counted]])) >= ENOUGH_TO_RESAMPLE
        self._resampled = "drives" if enough and len(places) < len(drives) else "frames"
        exam.sample_frames = drives if self._resampled == "drives" else np.arange(len(drives))

    def mark(self, detections: Sequence[Detection]) -> Marks:
        exam = self._exam
        marking, values = Marking(exam, exam.from_backend(detections)), exam.slice_values()
        wanted = [{}, *({name: value} for name in values for value in values[name])]
        marks = (
            SliceMarks(
                count=int(people.sum()),
                units=len(np.unique(exam.sample_frames[exam.truths.image[people]])),
                **{name: draws.tolist() for name, draws in vars(curves).items()},
            )
            for people, curves in zip((exam.slice(each).truths for each in wanted), marking.curves(wanted), strict=True)
        )
        return Marks(
            ap=marking.matches.ap,
            resampled=self._resampled,
            overall=next(marks),
            slices={name: {value: next(marks) for value in values[name]} for name in values},
            kitti={str(space): levels for space, levels in kitti_tables(exam, marking.detections).items()},
        )


def _drive(frame: Frame) -> tuple[str, str]:
    return frame.source, frame.drive or frame.id
