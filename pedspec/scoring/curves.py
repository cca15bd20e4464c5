"""Average precision, recall and miss rate of a slice, on the test frames and on bootstrap resamples of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pedspec.arrays import Bools, Floats, Ints
from pedspec.scoring.coco import FALSE, Matches
from pedspec.streams import stream

DRAWS = 400
_DRAWS_AT_ONCE = 40
_RECALLS = np.linspace(0, 1, 101)
_FALSE_AN_IMAGE = np.logspace(-2, 0, 9)


@dataclass(frozen=True, eq=False)
class Slice:
    images: Bools  # whose false positives count
    truths: Bools  # the people in it, who are all in those images


@dataclass(frozen=True, eq=False)
class Curves:
    """Each is (1 + DRAWS,): the test set itself, then each resample. NaN where one has nobody of the slice.

    Resamples depend on the test set alone, so two detectors' draws can be subtracted for a paired interval.
    """

    ap50: Floats
    recall: Floats
    miss_rate: Floats  # the log-average, from 0.01 to 1 false positives an image
    ap50_all_points: Floats  # the area under the same curve, which `ap50` samples at 101 recalls


def interval(draws: Floats) -> tuple[float, float]:
    """The middle 95% of resampled values."""
    low, high = np.nanpercentile(draws, [2.5, 97.5]).tolist()
    return low, high


def measure(
    matches: Matches, truth_image: Ints, people: Bools, image_frame: Ints, slices: Sequence[Slice], min_score: float
) -> list[Curves]:
    """`people` are the truths that count. Recall is of the detections that score `min_score` or more."""
    tallies = [_Tally(matches, truth_image, people, each, min_score) for each in slices]
    frames = image_frame.max() + 1
    by_image = (np.ascontiguousarray(weights[image_frame].T) for weights in resamples(frames))
    blocks = [[tally.weighted(weights) for tally in tallies] for weights in by_image]
    return [Curves(*np.concatenate(parts, axis=1)) for parts in zip(*blocks, strict=True)]


def resamples(frames: int) -> Iterator[Floats]:
    """(frames, draws) how often each frame is in each draw."""
    yield np.ones((frames, 1))
    rng = stream("bootstrap")
    for _ in range(DRAWS // _DRAWS_AT_ONCE):
        yield rng.multinomial(frames, np.full(frames, 1 / frames), _DRAWS_AT_ONCE).T.astype(float)


class _Tally:
    def __init__(self, matches: Matches, truth_image: Ints, people: Bools, part: Slice, min_score: float) -> None:
        images = len(part.images)
        true = (matches.truth != FALSE) & part.truths[matches.truth]
        false = (matches.truth == FALSE) & part.images[matches.image]
        self._true_image, self._sure = matches.image[true], (matches.score[true] >= min_score).astype(float)
        # Only the false positives between one true positive and the next matter, however many there are.
        place = (np.cumsum(true)[false], matches.image[false])
        self._false = sparse.csr_array((np.ones(false.sum()), place), shape=(true.sum() + 1, images))[:-1]
        self._people = np.bincount(truth_image[part.truths], minlength=images)
        self._everyone = np.bincount(truth_image[people], minlength=images) * part.images
        self._images = part.images

    def weighted(self, weights: Floats) -> Floats:
        """(draws, images) to (4, draws), in the order of `Curves`. One draw at a time stays in the CPU's cache."""
        people, everyone, images = (weights @ counts for counts in (self._people, self._everyone, self._images))
        results = np.full((4, len(weights)), np.nan)
        for draw in np.flatnonzero(people):
            found = weights[draw].take(self._true_image)
            true, false = found.cumsum(), (self._false @ weights[draw]).cumsum()
            # A false positive has no age or skin tone. A slice bears its share of them, or rare slices would look bad.
            share = people[draw] / everyone[draw]
            precision = true / np.maximum(true + share * false, 1e-12)
            envelope = np.append(np.maximum.accumulate(precision[::-1])[::-1], 0)
            recall = true / people[draw]
            reached = np.append(0, recall)[np.searchsorted(false / images[draw], _FALSE_AN_IMAGE, "right")]
            results[:, draw] = (
                envelope[np.searchsorted(recall, _RECALLS)].mean(),
                found @ self._sure / people[draw],
                np.exp(np.log(np.maximum(1 - reached, 1e-10)).mean()),
                envelope[:-1] @ found / people[draw],
            )
        return results
