"""The passes on the device, against OpenCV and numpy."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy import stats

from pedspec.backend.exposure import Response
from pedspec.model.world import World
from pedspec.sensors.camera.imaging import Settings, blur_kernels
from pedspec.streams import stream
from tests.pedspec_raster.test_renderer import CAMERA, GROUND, OVERCAST, SUNNY, make_renderer

PLAIN = Response(0, None, np.arange(256.0).repeat(3).reshape(256, 3), np.eye(3))


@pytest.fixture(scope="module")
def renderer():
    return make_renderer()


@pytest.fixture(params=[(64, 96), (37, 70), (1, 1)])
def pixels(request):
    return stream(1).integers(0, 256, (*request.param, 3), np.uint8)


def error(found, wanted):
    return np.abs(found.read() - np.asarray(wanted, float)).max()


def blocks(pixels):
    padded = np.pad(pixels, ((0, -len(pixels) % 4), (0, -pixels.shape[1] % 4), (0, 0)), "edge")
    return padded.reshape(len(padded) // 4, 4, -1, 4, 3)


def test_a_plain_response_changes_nothing(renderer, pixels):
    assert error(renderer.hold(pixels).developed(PLAIN), pixels) == 0


def test_a_thumbnail_has_each_blocks_mean_and_highest_code(renderer, pixels):
    thumbnail = renderer.hold(pixels).thumbnail()
    assert thumbnail[..., :3] == pytest.approx(blocks(pixels).mean(axis=(1, 3)), abs=0.51)
    assert np.array_equal(thumbnail[..., 3], blocks(pixels).max(axis=(1, 3, 4)))


@pytest.mark.parametrize("least", [0, 200, 254])
def test_block_means_are_those_of_the_tables_entries(renderer, pixels, least):
    table = (np.arange(256) - least).clip(0) * 3.7
    assert renderer.hold(pixels).block_means(table) == pytest.approx(blocks(table[pixels]).mean(axis=(1, 3)), abs=0.01)


@pytest.mark.parametrize(("blur", "motion_blur"), [(0, 0), (0.5, 0), (1.3, 4), (5, 30)])
def test_blur_is_opencvs_up_to_the_widest_that_a_spec_allows(renderer, pixels, blur, motion_blur):
    kernels = blur_kernels(Settings(blur=blur, motion_blur=motion_blur), False, stream(2))
    wanted = cv2.sepFilter2D(pixels, cv2.CV_32F, *kernels, borderType=cv2.BORDER_REPLICATE)
    assert error(renderer.hold(pixels).blurred(*kernels), wanted) <= 1.01


def test_pasting_is_opencvs_cubic_remapping_and_fills_only_its_rectangle(renderer, pixels):
    sources = (np.rint(32 * stream(3).random((9, 14, 2)) * pixels.shape[1::-1]) / 32).astype(np.float32)
    wanted, whole = np.zeros((20, 30, 3)), renderer.hold(np.zeros((20, 30, 3), np.uint8))
    wanted[5:14, 11:25] = cv2.remap(pixels, sources, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    whole.paste(renderer.hold(pixels), (11, 5), sources)
    assert error(whole, wanted) <= 1


def test_sharpening_is_an_unsharp_mask(renderer):
    pixels = cv2.GaussianBlur(stream(4).integers(0, 256, (61, 83, 3), np.uint8), (0, 0), 1)
    wanted = 2.0 * pixels - cv2.GaussianBlur(pixels * 1.0, (0, 0), 2.2, borderType=cv2.BORDER_REPLICATE)
    found = renderer.hold(pixels).developed(replace(PLAIN, sharpening=1, sharpening_px=2.2)).read()
    assert np.abs(found - wanted)[4:-4, 4:-4].mean() < 0.1 * np.abs(wanted - pixels).mean()


def test_noise_is_normal_and_new_for_every_pixel_colour_and_seed(renderer):
    grey = renderer.hold(np.full((200, 300, 3), 128, np.uint8))
    noise, other = (
        grey.developed(replace(PLAIN, noise=np.full(256, 20), seed=n)).read() - 128.0 for n in (7, 2**32 - 1)
    )
    assert stats.kstest(noise.ravel() / 20, "norm").statistic < 0.02
    neighbours = np.corrcoef([each.ravel() for each in (noise, other, *(np.roll(noise, 1, axis) for axis in range(3)))])
    assert np.abs(neighbours[0, 1:]).max() < 0.01


def test_pictures_in_flight_keep_their_own_pixels(renderer):
    world, lights = World((GROUND,), ()), (SUNNY, OVERCAST, SUNNY)
    alone = [renderer.expose(world, lighting, [CAMERA])[0] for lighting in lights]
    together = [renderer.capture(world, lighting, [CAMERA])[0] for lighting in lights]
    assert not np.array_equal(alone[0], alone[1])
    assert all(error(found, wanted) == 0 for found, wanted in zip(together, alone, strict=True))


def test_pictures_that_are_done_with_give_their_memory_to_the_next(renderer, pixels, monkeypatch):
    def develop():
        return renderer.hold(pixels).blurred(np.ones(3) / 3, np.ones(3) / 3).developed(PLAIN).read()

    develop()
    monkeypatch.setattr("pedspec_raster.device.Canvas", None)
    assert np.array_equal(develop(), develop())
