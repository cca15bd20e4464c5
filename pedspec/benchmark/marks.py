"""The result of a scoring task: one model's scores on one test set, with every resample of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pedspec.backend.detectors import Detection
from pedspec.benchmark.model import Boxes
from pedspec.formats.frame import Frame
from pedspec.scoring.exam import Exam
from pedspec.scoring.kitti import KittiScore
from pedspec.scoring.scores import Marking, kitti_tables


@dataclass(frozen=True)
class SliceMarks:
    """Each score is of the test set itself, and then of each resample. Every model meets the same resamples."""

    count: int  # distinct people
    groups: float  # the effective number that hold them; 0 for too few
    ap50: list[float]
    recall: list[float]
    miss_rate: list[float]
    ap50_all_points: list[float]


@dataclass(frozen=True)
class Marks:
    ap: float
    resampled: str  # "frames", "drives", "clips" or "base frames"
    overall: SliceMarks
    slices: dict[str, dict[str, SliceMarks]]  # by attribute and value
    kitti: dict[str, dict[str, KittiScore]]  # by space and level


class Examiner:
    def __init__(self, frames: Iterable[Frame], boxes: Boxes, min_height_px: float = 0) -> None:
        self._exam = Exam(frames, boxes, min_height_px=min_height_px)

    def mark(self, detections: Sequence[Detection]) -> Marks:
        exam = self._exam
        marking, values = Marking(exam, exam.from_backend(detections)), exam.slice_values()
        wanted = [{}, *({name: value} for name in values for value in values[name])]
        marks = (
            SliceMarks(
                count=exam.count_people(people),
                groups=exam.effective_groups(people),
                **{name: draws.tolist() for name, draws in vars(curves).items()},
            )
            for people, curves in zip((exam.slice(each).truths for each in wanted), marking.curves(wanted), strict=True)
        )
        return Marks(
            ap=marking.matches.ap,
            resampled=exam.group_kind,
            overall=next(marks),
            slices={name: {value: next(marks) for value in values[name]} for name in values},
            kitti={str(space): levels for space, levels in kitti_tables(exam, marking.detections).items()},
        )
