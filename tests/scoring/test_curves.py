from types import SimpleNamespace

import numpy as np
import pytest

from pedspec.scoring.coco import FALSE
from pedspec.scoring.curves import Slice, measure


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
