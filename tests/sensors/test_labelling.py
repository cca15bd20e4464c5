from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools import mask as coco_mask
from scipy.spatial.transform import Rotation

from pedspec.model.geometry import pixel_rays, project
from pedspec.model.spec import Camera, LabelRules, Mount
from pedspec.sensors.labels.actors import box_around, sightings
from tests.blocks import block_person, cuboid, tracer

# At 10 m a metre is 50 pixels, and the horizon is the edge between rows 99 and 100.
CAMERA = Camera("front", Mount((0, 0, 1)), (400, 200), (500, 500), (199.5, 99.5))


def see(people, *props, camera=CAMERA, **rules):
    return sightings(tracer(*props), people, camera, LabelRules(**rules))


def decode(sighting):
    return coco_mask.decode({"counts": sighting.mask, "size": [200, 400]})


def test_unhidden_block_gets_the_box_and_mask_of_its_face():
    [seen] = see([block_person(10, 0)])
    assert seen.box == seen.amodal_box == (185, 60, 215, 150)
    assert (seen.visibility, seen.truncation, seen.area_px, seen.ignore) == (1, 0, 30 * 90, False)
    expected = np.zeros((200, 400), np.uint8)
    expected[60:150, 185:215] = 1
    assert (decode(seen) == expected).all()
    assert seen.keypoints[0] == pytest.approx((200, 65.03, 2), abs=0.01)


def test_a_block_that_fills_a_large_picture_is_traced_whole():
    camera = Camera("front", Mount((0, 0, 1)), (800, 600), (5000, 5000), (399.5, 299.5))
    [seen] = see([block_person(3, 0)], cuboid((2, 0, 0), (2.1, 3, 3)), camera=camera)
    assert (seen.box, seen.area_px, seen.visibility) == ((400, 0, 800, 600), 400 * 600, 0.5)


def test_low_wall_shortens_the_visible_box_and_not_the_amodal_one():
    wall = cuboid((5, -3, 0), (5.1, 3, 1))
    [seen] = see([block_person(10, 0)], wall)
    assert (seen.box, seen.amodal_box) == ((185, 60, 215, 100), (185, 60, 215, 150))
    assert seen.visibility == pytest.approx(40 / 90, abs=1e-4)
    assert [flag for *_, flag in seen.keypoints[:7]] == [2] * 7
    assert [flag for *_, flag in seen.keypoints[8:]] == [1] * 9
    assert see([block_person(10, 0)], wall, box="amodal")[0].box == seen.amodal_box


def test_hidden_pedestrian_gets_no_box():
    assert see([block_person(10, 0)], cuboid((5, -3, 0), (5.1, 3, 3))) == [None]
    assert see([block_person(-10, 0), block_person(10, 9)]) == [None, None]


def test_barely_visible_pedestrian_is_marked_to_ignore():
    [seen] = see([block_person(10, 0)], cuboid((5, -3, 0), (5.1, 3, 1.35)))
    assert seen.ignore
    assert seen.box == (185, 60, 215, 65)


@pytest.mark.parametrize("order", [1, -1])
def test_nearer_person_hides_the_farther_whatever_their_order(order):
    far, near = see([block_person(10, 0), block_person(5, 0.3)][::order])[::order]
    assert (near.visibility, far.visibility) == (1, 0.5)
    assert far.box == (200, 60, 215, 150)
    assert not (decode(near) & decode(far)).any()


def test_truncation_is_the_share_of_the_box_outside_the_image():
    [seen] = see([block_person(10, 4, depth=0.001)])
    assert seen.box == (0, 60, 15, 150)
    assert (seen.truncation, seen.visibility) == (pytest.approx(0.5, abs=1e-3), 1)


def test_mask_that_touches_the_first_and_last_pixel_decodes():
    [seen] = see([block_person(1, 0, width=4, height=4)])
    assert decode(seen).all()


def test_person_who_reaches_behind_the_camera_is_still_found():
    [seen] = see([block_person(-1, 1.3, depth=6)])
    assert (seen.box[0], seen.box[2]) == (0, 100)


def test_3d_box_is_tight_and_grows_to_hold_noisy_returns():
    person = block_person(10, 2)
    box = box_around(person, [])
    assert box.center_m == pytest.approx((10.1, 2, 0.9))
    assert box.size_m == pytest.approx((0.2, 0.6, 1.8), abs=0.005)
    assert box_around(person, [np.array([[9.95, 2, 1]])]).size_m[0] == pytest.approx(0.25, abs=0.005)
    assert box_around(replace(person, yaw_rad=np.pi / 2), []).size_m == pytest.approx((0.6, 0.2, 1.8), abs=0.005)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.floats(-180, 180), st.floats(-40, 40), st.floats(-40, 40))
def test_projection_agrees_with_opencv_for_any_mount(yaw, pitch, roll):
    camera = replace(CAMERA, mount=Mount((1, -0.5, 1.5), yaw, pitch, roll), center_px=(180, 120))
    turn = Rotation.from_euler("ZYX", [yaw, pitch, roll], degrees=True)
    ahead = np.random.default_rng(0).uniform((3, -2, -1), (30, 2, 1), (20, 3))
    points = turn.apply(ahead) + camera.mount.position_m
    matrix = np.array([[500, 0, 180], [0, 500, 120], [0, 0, 1.0]])
    optical = ahead[:, [1, 2, 0]] * (-1, -1, 1)
    expected = cv2.projectPoints(optical, np.zeros(3), np.zeros(3), matrix, None)[0][:, 0] + 0.5
    pixels, depth = project(camera, points)
    assert pixels == pytest.approx(expected, abs=1e-6)
    assert depth == pytest.approx(ahead[:, 0])
    unit = turn.apply(ahead / np.linalg.norm(ahead, axis=1, keepdims=True))
    assert pixel_rays(camera, pixels)[0] == pytest.approx(unit, abs=1e-9)
