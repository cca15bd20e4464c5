import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial import ConvexHull, HalfspaceIntersection

from pedspec.model.labels import Box3D
from pedspec.model.overlap import bev_intersection, bev_iou, bev_iou_matrix, box_rows, iou_3d

CUBE = np.array([0.0, 0, 0, 2, 2, 2, 0])


def random_boxes(count, seed):
    return np.random.default_rng(seed).uniform([-1, -1, -1, 0.2, 0.2, 0.2, -7], [1, 1, 1, 3, 3, 3, 7], (count, 7))


def qhull_area(*boxes):
    sides = []
    for x, y, _, length, width, _, yaw in boxes:
        for quarter, half in enumerate([length / 2, width / 2] * 2):
            normal = np.cos(yaw + quarter * np.pi / 2), np.sin(yaw + quarter * np.pi / 2)
            sides.append([*normal, -np.dot(normal, (x, y)) - half])
    sides = np.array(sides)
    *inner, depth = linprog([0, 0, -1], np.c_[sides[:, :2], np.ones(8)], -sides[:, 2], bounds=(None, None)).x
    return ConvexHull(HalfspaceIntersection(sides, np.array(inner)).intersections).volume if depth > 1e-7 else 0


def test_shared_area_equals_qhulls():
    a, b = random_boxes(150, 0), random_boxes(150, 1)
    expected = np.array([qhull_area(*pair) for pair in zip(a, b, strict=True)])
    assert bev_intersection(a, b) == pytest.approx(expected, abs=1e-9)
    assert (expected == 0).any()
    assert not bev_intersection(a, b)[expected == 0].any()


@pytest.mark.parametrize(
    ("other", "from_above", "solid"),
    [
        ([0, 0, 0, 2, 2, 2, np.pi / 2], 1, 1),
        ([0, 0, 0, 2, 2, 2, np.pi / 4], 2**-0.5, 2**-0.5),
        ([1, 0, 1, 2, 2, 2, 0], 1 / 3, 1 / 7),
        ([2, 0, 0, 2, 2, 2, 0], 0, 0),
        ([0, 0, 3, 2, 2, 2, 0], 1, 0),
        ([0.1, 0, 0, 1, 1, 1, 0.3], 1 / 4, 1 / 8),
        ([0, 0, 0, 0, 0, 0, 0], 0, 0),
        ([0, 0, 0, -1, -1, -1, 0], 0, 0),
    ],
)
def test_known_overlaps(other, from_above, solid):
    for pair in ((CUBE, np.array(other)), (np.array(other), CUBE)):
        assert (bev_iou(*pair), iou_3d(*pair)) == pytest.approx((from_above, solid))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(-7, 7), st.floats(-1e-9, 1e-9), st.floats(0, 1), st.integers(-2, 2))
def test_edges_that_all_but_coincide_are_exact(yaw, nudge, slide, half_turns):
    a = np.array([60, -30, 1, 1, 0.6, 1.7, yaw])
    b = a + np.array([slide * np.cos(yaw), slide * np.sin(yaw), 0, 0, 0, 0, nudge + half_turns * np.pi])
    assert iou_3d(a, b) == pytest.approx((1 - slide) / (1 + slide), abs=1e-7)


def test_a_matrix_holds_every_pair():
    a, b = random_boxes(4, 2), random_boxes(3, 3)
    assert bev_iou_matrix(a, b) == pytest.approx(np.array([[bev_iou(one, other) for other in b] for one in a]))
    assert bev_iou_matrix(a, box_rows([])).shape == (4, 0)


def test_a_label_becomes_a_row():
    assert box_rows([Box3D((1, 2, 3), (4, 5, 6), 7)]).tolist() == [[1, 2, 3, 4, 5, 6, 7]]
