from types import SimpleNamespace

import numpy as np
import pytest

from pedspec.evaluation.bootstrap import interval
from pedspec.evaluation.scoring.coco import FALSE
from pedspec.evaluation.scoring.curves import Slice, measure


def all_point_ap(truths, people):
    """Of detections in one image, the surest first."""
    matches = SimpleNamespace(truth=np.array(truths), image=np.zeros(len(truths), int), score=np.ones(len(truths)))
    everyone = np.ones(people, bool)
    whole = Slice(np.ones(1, bool), everyone)
    [curves] = measure(matches, np.zeros(people, int), everyone, np.zeros(1, int), [whole], 0)
    return curves.ap50_all_points[0]


def test_all_point_ap_is_the_area_under_the_envelope_of_precision():
    # Precisions of 1, 2/4 and 3/5 at the three finds. The envelope lifts the second, and one person is missed.
    assert all_point_ap([0, FALSE, FALSE, 1, 2, FALSE], 4) == pytest.approx((1 + 3 / 5 + 3 / 5) / 4)


def test_all_point_ap_reaches_one_on_few_people():
    assert all_point_ap([0, 1, 2, FALSE], 3) == 1


def simulated_ap(drives, rng):
    """Ten people a drive. How many are found, how surely, and how many boxes are false all differ by drive."""
    drive, ease = np.repeat(np.arange(drives), 10), rng.beta(3, 1, drives)
    found, false = (
        np.flatnonzero(rng.random(len(drive)) < ease[drive]),
        np.repeat(range(drives), rng.poisson(8 - 8 * ease)),
    )
    score = np.r_[rng.normal(2 * ease[drive[found]]), rng.normal(size=len(false))]
    order = np.argsort(-score)
    truth, image = np.r_[found, [FALSE] * len(false)].astype(int), np.r_[drive[found], false]
    matches, everyone = SimpleNamespace(truth=truth[order], image=image[order], score=score), np.ones(len(drive), bool)
    whole = Slice(np.ones(drives, bool), everyone)
    # As one group, it is not resampled.
    return measure(matches, drive, everyone, np.arange(drives) * (drives < 100), [whole], 0)[0].ap50


def test_interval_of_ap_covers_the_ap_of_all_drives():
    rng = np.random.default_rng(0)
    [true_ap] = simulated_ap(20_000, rng)
    found = [interval(ap, np.array(resampled), 12) for ap, *resampled in (simulated_ap(12, rng) for _ in range(60))]
    assert np.mean([low <= true_ap <= high for low, high in found]) >= 0.93
