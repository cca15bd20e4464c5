from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import pedspec
from pedspec.backend import registry
from pedspec.backend.rendering import code_light
from pedspec.model.light import Weather
from pedspec.sensors.camera import imaging, precipitation
from pedspec.sensors.camera.capturing import capturing
from pedspec.sensors.camera.imaging import Settings, blur_kernels, draw_settings, with_shutter
from pedspec.sensors.camera.windscreen import windscreen
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting

DAY = draw_lighting("day", "clear", stream(1))
CLEAN = Settings(noise=0)


def develop(light, *arguments, **options):
    return imaging.develop(capturing(None).hold(light), *arguments, **options)


def add_precipitation(light, *arguments):
    return precipitation.add_precipitation(capturing(None).hold(light), *arguments).read()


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
    ramp = develop(coded(np.geomspace(1e-4, 100, 160)), DAY, replace(CLEAN, bloom=0), stream(1))[60, :, 1].astype(int)
    assert (np.diff(ramp) >= 0).all()
    assert (ramp[0] < 5, ramp[-1]) == (True, 255)


@pytest.mark.parametrize("size", [(1, 1), (3, 7), (17, 5)])
def test_a_picture_keeps_its_size(size):
    for lighting in (DAY, replace(NIGHT, weather=Weather(rain=1))):
        picture = develop(np.full((*size, 3), 254, np.uint8), lighting, Settings(windscreen=1, veil=1), stream(1))
        assert picture.shape == (*size, 3)


def spot(light=200):
    """A bright dot on the very middle of a dim field."""
    field = np.full((129, 129), 0.05)
    field[63:66, 63:66] = light
    return code_light(np.dstack([field] * 3))


def test_exposure_is_in_stops():
    field = coded(np.repeat([0.04, 0.08], 80))
    usual, brighter = (develop(field, DAY, replace(CLEAN, exposure=stops), stream(1)) for stops in (0, 1))
    assert int(brighter[60, 70, 1]) == pytest.approx(int(usual[60, 90, 1]), abs=2)


def test_bloom_spreads_only_what_is_bright():
    def halo(light, bloom):
        return int(develop(spot(light), DAY, replace(CLEAN, bloom=bloom), stream(1))[64, 72, 1])

    assert halo(200, 3) > halo(200, 1) > halo(200, 0) + 10
    assert halo(0.2, 3) == halo(0.2, 0)


@pytest.mark.parametrize(("key", "pixels", "variance"), [("blur", 0.6, 0.72), ("blur", 2, 8), ("motion_blur", 9, 6.75)])
def test_blur_has_the_size_asked_for_and_moves_nothing(key, pixels, variance):
    kernels = blur_kernels(replace(CLEAN, **{"blur": 0, key: pixels}), False, stream(1))
    spread = np.outer(*(np.pad(kernel, 20 - len(kernel) // 2) for kernel in kernels))
    offsets = np.mgrid[-20:21, -20:21]
    assert (offsets * spread).sum(axis=(1, 2)) == pytest.approx([0, 0], abs=1e-4)
    assert (offsets**2 * spread).sum() == pytest.approx(variance, rel=0.12)


def test_compression_loses_more_as_quality_falls():
    field = coded(stream(1).uniform(0.1, 0.3, (120, 160)))
    whole, good, poor = (develop(field, DAY, replace(CLEAN, jpeg_quality=q), stream(1)) * 1.0 for q in (100, 90, 20))
    assert 0 < 2 * np.abs(good - whole).mean() < np.abs(poor - whole).mean()


def test_a_cameras_ranges_are_drawn_for_each_picture(tmp_path):
    (tmp_path / "spec.yaml").write_text("pedspec: 1\nsplits: {train: {frames: 1}}\nrig: kitti\n")
    spec = pedspec.load_spec(tmp_path / "spec.yaml", ["rig.cameras.front.blur=[1, 2]"])
    drawn = [draw_settings(spec.rig.cameras[0], stream(seed)) for seed in range(30)]
    blurs = [settings.blur for settings in drawn]
    assert 1 <= min(blurs) < 1.2 < 1.8 < max(blurs) <= 2
    assert len({replace(settings, blur=0, glass=0) for settings in drawn}) == 1


def test_no_contrast_turns_a_dark_wall_and_a_darker_person_into_one_level():
    night = draw_lighting("night", "clear", stream(1))
    street = np.where(np.arange(160) < 80, 0.008, 0.0008)
    picture = develop(coded(street), night, replace(CLEAN, contrast=2, exposure=-1), stream(1), metered=1)
    assert int(picture[60, 60, 1]) - int(picture[60, 100, 1]) >= 4


def test_a_veil_lifts_shadows_unevenly_and_leaves_what_is_bright():
    dark, bright = (
        develop(coded(light), DAY, replace(CLEAN, veil=0.3), stream(1), metered=1).astype(int)
        - develop(coded(light), DAY, CLEAN, stream(1), metered=1)
        for light in (0.002, 0.8)
    )
    assert dark.mean() > 4 * bright.mean() >= 0
    assert dark.max() > dark.min() + 15


def test_saturation_zero_is_grey_and_a_cast_is_not():
    grey = coded(0.2)
    red = grey * np.array([1, 0, 0], np.uint8)
    assert np.ptp(develop(red, DAY, replace(CLEAN, saturation=0), stream(1)), axis=2).max() <= 1
    casts = [develop(grey, DAY, replace(CLEAN, color_cast=0.5, glass=n), stream(1))[60, 80] * 1.0 for n in range(20)]
    warmth = [red - blue for red, _, blue in casts]
    assert min(warmth) < -20 < 20 < max(warmth)


def test_sharpening_overshoots_on_both_sides_of_an_edge_and_moves_it_nowhere():
    edge = coded(np.where(np.arange(160) < 80, 0.1, 0.3))
    plain, sharp = (develop(edge, DAY, replace(CLEAN, sharpening=n), stream(1))[60, :, 1] * 1.0 for n in (0, 1))
    added = sharp - plain
    assert added[78] < -5 < 5 < added[81]
    assert abs(added[70:90].sum()) < 6


@pytest.mark.parametrize("weather", [Weather(rain=1), Weather(snowfall=1)])
@pytest.mark.parametrize("size", [(1, 1), (200, 300)])
def test_drops_and_flakes_show_but_cover_little(weather, size):
    dark = np.full((*size, 3), 40, np.uint8)
    heaviest = replace(draw_lighting("day", "overcast", stream(1)), weather=weather)
    covered = (add_precipitation(dark, heaviest, 700, stream(1)) > 60).mean()
    assert (covered > 0.002, covered < 0.12) == (size != (1, 1), True)
    assert np.array_equal(add_precipitation(dark, DAY, 700, stream(1)), dark)


NIGHT = draw_lighting("night", "clear", stream(1))


def test_a_bright_red_lamp_has_a_white_core_and_a_red_halo():
    field = np.full((129, 129, 3), 0.01)
    field[61:68, 61:68] = 200, 2, 1
    picture = develop(code_light(field), NIGHT, CLEAN, stream(1), metered=1).astype(int)
    assert picture[64, 64].min() > 230
    assert picture[64, 78, 0] > 1.5 * picture[64, 78, 1]


@pytest.mark.parametrize("glass", range(6))
def test_a_dark_person_beside_a_headlight_and_behind_wet_glass_stays_darker_than_the_wall(glass):
    wall = np.full((180, 320, 3), 0.05)
    wall[85:95, 150:160] = 1000
    street = wall.copy()
    street[75:105, 164:174] = 0.005
    downpour, worst = replace(NIGHT, weather=Weather(rain=1)), Settings(noise=0, windscreen=1, glass=glass, wipe=glass)
    with_them, without = (develop(code_light(each), downpour, worst, stream(1), metered=1) for each in (street, wall))
    assert (without.astype(int) - with_them)[77:103, 166:172].mean() > 6


def test_a_windscreen_has_drops_only_in_rain_and_they_stay_until_the_wiper_comes():
    street = coded(np.geomspace(0.02, 1, 120)[:, None])

    def picture(weather, wipe):
        return develop(street, replace(DAY, weather=weather), replace(CLEAN, windscreen=1, wipe=wipe), stream(wipe))

    assert np.array_equal(picture(Weather(), 0), picture(Weather(), 1))
    assert np.array_equal(picture(Weather(rain=1), 0), picture(Weather(rain=1), 0))
    assert (np.abs(picture(Weather(rain=1), 0).astype(int) - picture(Weather(rain=1), 1)) > 8).mean() > 0.005


def test_only_the_night_needs_the_longest_exposure():
    day, night = (with_shutter(lighting, Settings(shutter_ms=30)).shutter_s for lighting in (DAY, NIGHT))
    assert 0.001 < day < 0.006 < 0.024 < night <= 0.03


def test_rain_falls_along_the_worlds_vertical_in_a_camera_on_its_side():
    heaviest = replace(draw_lighting("day", "overcast", stream(1)), weather=Weather(rain=1))
    streaks = add_precipitation(np.full((200, 200, 3), 40, np.uint8), heaviest, 900, stream(1), (1, 0))[..., 0] * 1.0
    assert np.abs(np.diff(streaks, axis=0)).sum() > 2 * np.abs(np.diff(streaks, axis=1)).sum()


@pytest.mark.parametrize("glass", range(4))
def test_a_dashboards_reflection_has_next_to_no_colour_of_its_own(glass):
    _, reflected = windscreen(np.zeros((30, 40, 3), np.uint8), 1, Weather(), 1, (glass, ""), 0)
    assert np.ptp(reflected, axis=2).max() <= 0.15 * reflected.max() + 1


def test_the_device_that_finishes_another_backends_pictures_is_named_with_its_own(tmp_path):
    raster = registry.create_default(registry.find("camera", "raster"), tmp_path)
    assert capturing(raster).device == raster.device
    assert capturing(SimpleNamespace(device="A100")).device == f"A100; finished on {raster.device}"
