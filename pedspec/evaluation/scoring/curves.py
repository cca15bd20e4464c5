"""Average precision, recall and miss rate of a slice, on the test frames and on bootstrap resamples of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy import sparse

from pedspec.evaluation.bootstrap import effective_groups, resample
from pedspec.evaluation.scoring.coco import FALSE, Matches
from pedspec.model.arrays import Bools, Floats, Ints

_RECALLS = np.linspace(0, 1, 101)  # COCO's
_FALSE_AN_IMAGE = np.logspace(-2, 0, 9)  # the Caltech pedestrian benchmark's
_LEAST_MISS_RATE = 1e-10  # zero has no logarithm


@dataclass(frozen=True, eq=False)
class Slice:
    images: Bools  # whose false positives count
    truths: Bools  # the people in it, who are all in those images


@dataclass(frozen=True, eq=False)
class Curves:
    """Each is of the test set itself, and then of each resample. NaN where one has nobody of the slice.
    A slice in too few groups for an interval is not resampled.

    Resamples depend on the test set alone, so two detectors' draws can be subtracted for a paired interval.
    """

    ap50: list[float]
    recall: list[float]
    miss_rate: list[float]  # the log-average, from 0.01 to 1 false positives an image
    ap50_all_points: list[float]  # the area under the same curve, which `ap50` samples at 101 recalls


def measure(
    matches: Matches, truth_image: Ints, people: Bools, image_group: Ints, slices: Sequence[Slice], min_score: float
) -> list[Curves]:
    """`people` are the truths that count. Recall is of the detections that score `min_score` or more."""
    # Many slices hold everyone, as `weather=clear` does where it never rains. Equal ones are measured once.
    keys = [each.images.tobytes() + each.truths.tobytes() for each in slices]
    distinct = dict(zip(keys, slices, strict=True))
    by_slice = [_SliceCounts(matches, truth_image, people, image_group, each, min_score) for each in distinct.values()]
    groups = image_group.max() + 1
    scores = [[counted.scores(np.ones(groups))] for counted in by_slice]
    enough = [effective_groups(image_group[truth_image[each.truths]]) for each in distinct.values()]
    for row in resample(groups) if any(enough) else ():
        counts = row.astype(float)
        for counted, own in compress(zip(by_slice, scores, strict=True), enough):
            own.append(counted.scores(counts))
    curves = {key: Curves(*np.transpose(own).tolist()) for key, own in zip(distinct, scores, strict=True)}
    return [curves[key] for key in keys]


class _SliceCounts:
    """A slice's true and false positives, people and images, by group."""

    def __init__(
        self, matches: Matches, truth_image: Ints, people: Bools, image_group: Ints, part: Slice, min_score: float
    ) -> None:
        groups, match_group = image_group.max() + 1, image_group[matches.image]
        true = (matches.truth != FALSE) & part.truths[matches.truth]
        false = (matches.truth == FALSE) & part.images[matches.image]
        self._true_group, self._sure = match_group[true], (matches.score[true] >= min_score).astype(float)
        # Only the false positives between one true positive and the next matter, however many there are.
        place = (np.cumsum(true)[false], match_group[false])
        self._false = sparse.csr_array((np.ones(false.sum()), place), shape=(true.sum() + 1, groups))[:-1]
        images = (truth_image[part.truths], truth_image[people & part.images[truth_image]], part.images)
        self._totals = np.array([np.bincount(image_group[each], minlength=groups) for each in images], float)

    def scores(self, counts: Floats) -> tuple[float, ...]:
        """In the order of `Curves`, with each group counted so many times."""
        people, everyone, images = self._totals @ counts
        if not people:
            return (np.nan,) * 4
        found = counts.take(self._true_group)
        true, false = found.cumsum(), (self._false @ counts).cumsum()
        # A false positive has no age or skin tone. A slice bears its share of them, or rare slices would look bad.
        precision = true / np.maximum(true + people / everyone * false, 1e-12)
        envelope = np.append(np.maximum.accumulate(precision[::-1])[::-1], 0)
        recall = true / people
        reached = np.append(0, recall)[np.searchsorted(false / images, _FALSE_AN_IMAGE, "right")]
        return (
            envelope[np.searchsorted(recall, _RECALLS)].mean(),
            found @ self._sure / people,
            np.exp(np.log(np.maximum(1 - reached, _LEAST_MISS_RATE)).mean()),
            envelope[:-1] @ found / people,
        )
