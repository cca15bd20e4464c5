"""What changing one thing does to a detector: each person, against themselves in another copy of their frame."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pedspec.arrays import Floats, Ints
from pedspec.scoring import curves
from pedspec.scoring.coco import FALSE
from pedspec.scoring.exam import Exam
from pedspec.scoring.scores import Marking
from pedspec.spec.model import SYNTHETIC, VARIED

_FEWEST_STREETS = 5  # resampling fewer gives an interval that only looks narrow
Interval = tuple[float, float] | None
Seat = tuple[str, str | None, str]  # a person in a base frame: its id, the camera, and their identity there


@dataclass(frozen=True)
class PairedDifference:
    """Over the people who are labelled with both values. A difference is the second value's less the first's."""

    attribute: str
    values: tuple[str, str]
    pairs: int
    frames: int  # base frames that they are in
    found_only: tuple[int, int]  # people found with one value, and missed with the other
    recall: tuple[float, float]
    recall_difference: float
    recall_interval: Interval  # of the difference; 95% of resamples of the base frames, or of their clips
    score: tuple[float, float]  # the mean score of the detection that matches; 0 for someone whom none does
    score_difference: float
    score_interval: Interval


def paired_differences(marking: Marking) -> tuple[PairedDifference, ...]:
    exam, matches = marking.exam, marking.matches
    varied = {sample.frame.variant.attribute for sample in exam.samples if sample.frame.variant}
    outcomes = np.zeros((len(exam.people), 2))  # whether each was found, and how surely
    true = matches.truth != FALSE
    outcomes[matches.truth[true]] = np.c_[matches.score[true] >= marking.min_score, matches.score[true]]
    return tuple(each for name in VARIED if name in varied for each in _differences(exam, name, outcomes))


def _differences(exam: Exam, attribute: str, outcomes: Floats) -> Iterator[PairedDifference]:
    rows = _rows_by_value(exam, attribute)
    for first, second in combinations([value for value in exam.possible_values(attribute) if value in rows], 2):
        seats = [seat for seat in rows[first] if seat in rows[second]]
        if not seats:
            continue
        paired = np.array([[rows[value][seat] for seat in seats] for value in (first, second)])
        before, after = outcomes[paired]
        changes, means = after - before, np.stack([before.mean(axis=0), after.mean(axis=0)], axis=1).tolist()
        streets = np.unique(exam.sample_frames[exam.truths.image[paired[0]]], return_inverse=True)[1]
        (recall, score), enough = _resampled_means(changes, streets), streets.max() + 1 >= _FEWEST_STREETS
        yield PairedDifference(
            attribute=attribute,
            values=(first, second),
            pairs=len(seats),
            frames=len({frame for frame, _, _ in seats}),
            found_only=(int((changes[:, 0] < 0).sum()), int((changes[:, 0] > 0).sum())),
            recall=tuple(means[0]),
            recall_difference=float(recall[0]),
            recall_interval=curves.interval(recall[1:]) if enough else None,
            score=tuple(means[1]),
            score_difference=float(score[0]),
            score_interval=curves.interval(score[1:]) if enough else None,
        )


def _rows_by_value(exam: Exam, attribute: str) -> dict[str, dict[Seat, int]]:
    """Rows of the truths. A base frame stands for its own values, unless it has a copy with that value."""
    variants = {sample.frame.variant for sample in exam.samples}
    copied = {(variant.base, variant.value) for variant in variants if variant and variant.attribute == attribute}
    rows: dict[str, dict[Seat, int]] = defaultdict(dict)
    for row in np.flatnonzero(exam.counted).tolist():
        sample, person = exam.samples[exam.truths.image[row]], exam.people[row]
        frame, camera = sample.frame, sample.camera.name if sample.camera else None
        if frame.variant and frame.variant.attribute == attribute:
            rows[frame.variant.value][frame.variant.base, camera, person.counterpart] = row
        elif frame.source == SYNTHETIC and not frame.variant:
            value = frame.conditions.get(attribute) or exam.traits[row][attribute]
            if (frame.id, value) not in copied:
                rows[value][frame.id, camera, person.identity.id] = row
    return rows


def _resampled_means(changes: Floats, streets: Ints) -> Floats:
    """(pairs, 2) to (2, 1 + draws). The people of one street are drawn together, since they share its luck."""
    sums = np.array([np.bincount(streets, column) for column in (*changes.T, np.ones(len(streets)))])
    totals = np.concatenate([sums @ weights for weights in curves.resamples(sums.shape[1])], axis=1)
    return totals[:2] / totals[2]
