import numpy as np
import pytest

from pedspec.model.geometry import project_box, unit
from pedspec.model.labels import Box3D
from pedspec.model.spec import Camera, Mount

# At the origin and looking along x, so that a point lands at (200 - 100 y / x, 100 - 100 z / x).
CAMERA = Camera("front", Mount((0, 0, 0)), (400, 200), (100, 100), (199.5, 99.5))


def between(*spans):
    low, high = np.array(spans, float).T
    return Box3D(tuple((low + high) / 2), tuple(high - low), 0)


def test_a_box_in_view_spans_its_near_face():
    box, truncation = project_box(CAMERA, between((4, 6), (-1, 1), (-2, 2)))
    assert (*box, truncation) == pytest.approx((175, 50, 225, 150, 0))


def test_a_box_across_the_pictures_edge_is_cut_there():
    box, truncation = project_box(CAMERA, between((1, 2), (-3, -2), (-0.5, 0.5)))
    assert (*box, truncation) == pytest.approx((300, 50, 400, 150, 0.5))


def test_a_box_that_reaches_behind_the_camera_keeps_its_part_in_front():
    box, truncation = project_box(CAMERA, between((-1, 4), (2, 3), (-1, -0.5)))
    assert box == pytest.approx((0, 112.5, 150, 200))
    assert truncation > 0.99


def test_rear_corners_on_the_other_side_do_not_stretch_a_box_across_the_picture():
    """A plank from 1 m right of the axis behind the camera to 3 m left of it ahead passes the camera on its left."""
    plank = Box3D((0, 1, 0), (4 * 2**0.5, 1e-6, 1), np.pi / 4)
    assert project_box(CAMERA, plank)[0] == pytest.approx((0, 0, 50, 200), abs=0.01)


@pytest.mark.parametrize("spans", [((-6, -4), (-1, 1), (-1, 1)), ((1, 2), (9, 10), (-1, 1))], ids=["behind", "beside"])
def test_a_box_out_of_view_is_empty(spans):
    assert project_box(CAMERA, between(*spans)) == ((0, 0, 0, 0), 1)


def test_a_vector_without_a_direction_points_up():
    assert unit(np.array([(3, 4, 0), (0, 0, 0)])) == pytest.approx(np.array([(0.6, 0.8, 0), (0, 0, 1)]))
