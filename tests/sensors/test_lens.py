from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools import mask as coco_mask

from pedspec.backend.protocols import Setup
from pedspec.backend.still import take_picture
from pedspec.model.geometry import pixel_rays, project
from pedspec.model.spec import LabelRules, Mount
from pedspec.model.world import World
from pedspec.sensors.camera.picture import tiles
from pedspec.sensors.labels.actors import sightings
from pedspec.sensors.views import camera_view
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting
from pedspec_raster.renderer import Renderer
from tests.blocks import block_person, cuboid, tracer
from tests.lenses import BLACK_SKY, LENSES, edge_width_px, marker_errors_px, opencv_pixels

every_lens = pytest.mark.parametrize("camera", LENSES.values(), ids=LENSES)
LEVEL = Mount((0, 0, 1.0))


@pytest.fixture(scope="module")
def renderer():
    return Renderer(Setup({"device": "cpu"}, Path()))


def mask_of(sighting, camera):
    return coco_mask.decode({"size": list(camera.size_px[::-1]), "counts": sighting.mask}).astype(bool)


@every_lens
def test_rays_and_projection_agree_with_opencv(camera):
    pixels = np.random.default_rng(0).uniform(0, camera.size_px, (2000, 2))
    rays, lit = pixel_rays(camera, pixels)
    points, pixels = camera.mount.position_m + 7 * rays[lit], pixels[lit]
    assert project(camera, points)[0] == pytest.approx(pixels, abs=0.03)
    ahead = rays[lit] @ pixel_rays(camera, np.array([camera.center_px]) + 0.5)[0][0] > 0.01
    assert ahead.sum() > 900
    assert opencv_pixels(camera, points[ahead]) == pytest.approx(project(camera, points[ahead])[0], abs=1e-6)


@every_lens
def test_opencv_finds_markers_in_the_picture_to_half_a_pixel(renderer, camera):
    errors = marker_errors_px(renderer, camera)
    assert len(errors) > 40
    assert errors.max() < 0.5


@pytest.mark.parametrize("name", ["plumb_bob", "fisheye"])
def test_centre_is_as_sharp_as_a_pinhole_camera(renderer, name):
    pinhole = replace(LENSES[name], lens="pinhole", distortion=())
    assert edge_width_px(renderer, LENSES[name]) < 1.05 * edge_width_px(renderer, pinhole)


def test_no_seam_shows_between_views(renderer):
    camera = replace(LENSES["all_round"], size_px=(640, 400), focal_px=(190, 190), center_px=(320, 200))
    camera = replace(camera, mount=Mount((0, 0, 1.5), pitch_deg=90))
    world = World((cuboid((-200, -200, -1), (200, 200, 0), "canvas"),), ())
    picture = take_picture(renderer, world, draw_lighting("day", "clear", stream(1)), camera, stream(0)).astype(float)
    borders = {tile.region[1].start for tile in tiles(camera)} - {0}
    assert borders
    steps = np.abs(np.diff(picture[100:300], axis=1)).mean(axis=(0, 2))
    for column in borders:
        assert steps[column - 1] < np.median(steps[column - 10 : column + 10]) + 0.5


@every_lens
def test_mask_lies_on_the_person_in_the_picture(renderer, camera):
    camera = replace(camera, mount=LEVEL)
    person = block_person(2.6, 1.3)
    person = replace(person, atlas=np.full((4, 4, 3), 140, np.uint8), atlas_key="grey")
    (seen,) = sightings(tracer(), [person], camera, LabelRules())
    drawn = take_picture(renderer, World((), (person,)), BLACK_SKY, camera, stream(0))[..., 1]
    mask, near = mask_of(seen, camera), np.ones((3, 3), np.uint8)
    bright = drawn > np.median(drawn[mask]) / 2
    assert bright[cv2.erode(mask.astype(np.uint8), near) > 0].all()
    assert not bright[cv2.dilate(mask.astype(np.uint8), near) == 0].any()
    assert np.array(seen.keypoints)[:, :2] == pytest.approx(opencv_pixels(camera, person.keypoints), abs=0.01)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.sampled_from(list(LENSES)), st.floats(-np.pi, np.pi), st.floats(0.5, 6))
def test_no_ray_that_hits_a_person_is_left_out(name, bearing_rad, distance_m):
    view, street = camera_view(replace(LENSES[name], mount=LEVEL)), tracer()
    person = block_person(distance_m * np.cos(bearing_rad), distance_m * np.sin(bearing_rad))
    hit = np.isfinite(street.target(person).cast(view.origin, view.table)[0]) & view.lit.T.ravel()
    assert np.array_equal(street.silhouette(person, view).rays, np.flatnonzero(hit))


def test_person_beyond_the_fold_is_not_folded_into_the_picture():
    camera, person = replace(LENSES["folding"], mount=LEVEL), block_person(4, 6.5)
    assert (np.abs(opencv_pixels(camera, person.keypoints) - (160, 120)) < (160, 120)).all()
    assert sightings(tracer(), [person], camera, LabelRules()) == [None]
    assert (project(camera, person.keypoints)[1] < 0).all()


def test_corners_that_the_lens_does_not_light_are_black(renderer):
    picture = take_picture(
        renderer, World((), ()), draw_lighting("day", "clear", stream(1)), LENSES["folding"], stream(0)
    )
    assert picture[0, 0].max() == 0 < picture[10, 160].min()


def test_fisheye_labels_a_person_behind_its_shoulder_and_counts_what_the_edge_cuts():
    camera = replace(LENSES["all_round"], mount=LEVEL)
    behind, cut = sightings(tracer(), [block_person(-1.5, 5), block_person(-2.9, 4.2)], camera, LabelRules())
    x_px = camera.center_px[0] + 0.5 - 72 * np.arctan2(5, -1.49)
    assert behind.keypoints[8] == pytest.approx((x_px, 128, 1), abs=1.1)
    assert behind.box[0] < x_px < behind.box[2]
    assert behind.truncation == 0
    assert cut.box[0] == 0
    assert 0.1 < cut.truncation < 0.6
