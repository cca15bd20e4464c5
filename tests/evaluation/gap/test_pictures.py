import io

import cv2
import numpy as np
import pytest
from PIL import Image

from pedspec.evaluation.gap.images import crops, traits
from pedspec.evaluation.gap.images import gap as images
from pedspec.evaluation.gap.images.compression import jpeg_quality
from pedspec.evaluation.gap.images.reference import RawPicture
from pedspec.evaluation.gap.separability import separability
from pedspec.sensors.camera.capturing import capturing
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting


def tiles(seed=0):
    colours = np.random.default_rng(seed).integers(40, 200, (12, 16, 3), np.uint8)
    return np.kron(colours, np.ones((29, 29, 1), np.uint8))


def textured():
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 60, tiles().shape[:2]), (0, 0), 1)
    return (tiles() + grain[..., None]).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("sigma", [1.0, 2.0])
def test_the_width_of_edges_is_the_blur_across_them(sigma):
    grey = cv2.GaussianBlur(traits.grey_window(tiles()), (25, 1), sigma)
    assert traits.edge_width_px(grey, upright=True) == pytest.approx(sigma, rel=0.12)
    assert traits.edge_width_px(grey, upright=False) < 0.5


def test_noise_is_measured_apart_from_edges():
    grey = traits.grey_window(tiles())
    noisy = grey + np.random.default_rng(0).normal(0, 3, grey.shape).astype(np.float32)
    assert traits.noise(grey) < 0.01
    assert traits.noise(noisy) == pytest.approx(3, rel=0.2)


@pytest.mark.parametrize("qualities", [(), (30,), (60,), (85,), (50, 95)])
def test_the_lowest_jpeg_quality_is_read_from_the_pixels(qualities):
    image = textured()
    for quality in qualities:
        Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=quality)
        image = np.asarray(Image.open(file))
    assert jpeg_quality(traits.grey_window(image)) == pytest.approx(min(qualities, default=100), abs=2)


@pytest.mark.parametrize("shape", [(1, 1), (7, 300), (16, 16), (200, 200)])
def test_a_blank_or_tiny_picture_has_tones_and_no_detail(shape):
    image = np.zeros((*shape, 3), np.uint8)
    grey = traits.grey_window(image)
    assert traits.tones(traits.thumbnail(image))["brightness"] < 1
    assert np.isnan([read(grey) for read in traits.DETAIL.values()]).all()


MOVED = {"exposure": 1, "contrast": 1.5, "veil": 0.5, "saturation": 1.5, "color_cast": 0.5, "blur": 1.5}
MOVED |= {"motion_blur": 6, "noise": 4, "jpeg_quality": 40}


@pytest.mark.parametrize("key", MOVED)
def test_each_camera_key_moves_the_measure_that_names_it(key):
    [trait] = [trait for trait, row in images._table()["pictures"].items() if row[2] == f"rig.cameras.*.{key}"]
    coded = capturing(None).hold(textured() if key == "jpeg_quality" else tiles())
    raw = RawPicture(0, coded, coded, draw_lighting("day", "clear", stream(0)), 1)
    before, after = (traits.of(raw.developed(settings, small=False))[trait] for settings in ({}, {key: MOVED[key]}))
    assert after < before / 2 if key == "jpeg_quality" else after > 1.15 * before


def test_the_size_of_people_alone_does_not_tell_two_sides_apart():
    image = cv2.resize(textured(), None, fx=2, fy=2)

    def side(name, low, high):
        rng = stream(name)
        places = rng.uniform([60, 60, np.log(low)], [700, 400, np.log(high)], (150, 3))
        boxes = [(x, y, x + 0.4 * np.exp(size), y + np.exp(size)) for x, y, size in places]
        return [crops.cut(image, box, f"{name}{index}") for index, box in enumerate(boxes)]

    small, large = side("small", 25, 90), side("large", 50, 200)
    assert separability(*map(images.features, (small, large))).auc > 0.75
    assert separability(*map(images.features, crops.matched(small, large, 0))).interval[0] < 0.5
    assert crops.matched(side("a", 25, 30), side("b", 100, 200), 0) is None
