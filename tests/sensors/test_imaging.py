from dataclasses import replace

import numpy as np
import pytest

from pedspec.scene.lighting import draw_lighting
from pedspec.sensors.imaging import Settings, develop
from pedspec.streams import stream

DAY = draw_lighting("day", "clear", stream(1))
CLEAN = Settings(noise=0)


def coded(light):
    light = np.broadcast_to(np.asarray(light, float)[..., None], (120, 160, 3))
    return np.rint(255 * np.sqrt(light / (1 + light))).astype(np.uint8)


def grain(picture, lighting, noise):
    noisy = develop(picture, lighting, Settings(noise=noise), stream(1))
    return noisy.astype(float) - develop(picture, lighting, CLEAN, stream(1))


def test_a_clean_camera_draws_nothing_at_random():
    assert np.array_equal(develop(coded(0.2), DAY, CLEAN, stream(1)), develop(coded(0.2), DAY, CLEAN, stream(2)))


def test_noise_is_unbiased_and_follows_the_cameras_setting():
    usual, triple = grain(coded(0.2), DAY, 1), grain(coded(0.2), DAY, 3)
    assert 0.8 < usual.std() < 3
    assert triple.std() / usual.std() == pytest.approx(3, rel=0.1)
    assert abs(triple.mean()) < 0.1


def test_dusk_is_noisier_than_day():
    dusk = replace(draw_lighting("dusk", "clear", stream(1)), exposure_ev=DAY.exposure_ev)
    assert grain(coded(0.2), dusk, 1).std() > 1.3 * grain(coded(0.2), DAY, 1).std()


def test_noise_depends_on_the_signal():
    noise = grain(coded(np.repeat([0.05, 1.5], 80)), DAY, 2)
    assert noise[:, :60].std() > 1.5 * noise[:, 100:].std()


def test_exposure_evens_out_dark_and_bright_streets_but_keeps_their_order():
    dark, bright = (develop(coded(light), DAY, CLEAN, stream(1)).mean() for light in (0.07, 0.28))
    assert 0 < bright - dark < 45


def test_more_light_is_never_darker():
    ramp = develop(coded(np.geomspace(1e-4, 100, 160)), DAY, CLEAN, stream(1))[60, :, 1].astype(int)
    assert (np.diff(ramp) >= 0).all()
    assert (ramp[0] < 5, ramp[-1]) == (True, 255)


@pytest.mark.parametrize("size", [(1, 1), (3, 7), (17, 5)])
def test_a_picture_keeps_its_size(size):
    assert develop(np.full((*size, 3), 250, np.uint8), DAY, Settings(), stream(1)).shape == (*size, 3)
