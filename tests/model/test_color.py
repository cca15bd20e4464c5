import cv2
import numpy as np
import pytest

from pedspec.model.color import LUMA, linear_from_srgb, srgb_from_linear, tint


def test_the_srgb_curve_passes_through_its_published_points_and_back():
    assert linear_from_srgb(np.array([0, 10, 128, 255])) == pytest.approx([0, 0.003035, 0.215861, 1], abs=1e-6)
    assert srgb_from_linear(linear_from_srgb(np.arange(256))) == pytest.approx(np.arange(256))


def test_white_under_a_tint_has_the_tints_own_levels():
    color = linear_from_srgb(np.array([20, 128, 240]))
    assert tint(np.full((2, 2, 3), 255, np.uint8), color)[1, 1] == pytest.approx([20, 128, 240])


def test_luma_is_opencvs_grey():
    pixels = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    assert np.abs(pixels @ LUMA - cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)).max() < 0.51
