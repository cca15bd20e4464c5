import cv2
import numpy as np
import OpenEXR
import pytest

from pedspec.backend import registry
from pedspec.errors import InputError
from pedspec.model.spec import Camera, Mount
from pedspec.model.world import World
from pedspec.streams import stream
from pedspec.world.assets.hdri import read_sky
from pedspec.world.light.imported_sky import under_imported_sky
from pedspec.world.light.lighting import draw_lighting
from tests.importing import asset, opened, read

SUN = np.array([0, np.cos(np.pi / 6), np.sin(np.pi / 6)])  # to the left, 30 degrees up


def write_sky(path, sun=3000.0):
    """Blue, with a red patch round the sun."""
    pixels = np.full((120, 240, 3), (0.5, 0.5, 1.0), np.float32)
    pixels[30:50, 50:70] = (1.0, 0.2, 0.2)
    pixels[39:41, 59:61] += sun
    if path.suffix == ".hdr":
        cv2.imwrite(str(path), pixels[..., ::-1])
    else:
        OpenEXR.File({"compression": OpenEXR.DWAB_COMPRESSION}, {"RGB": pixels.astype(np.float16)}).write(str(path))
    return asset("hdri", path, time="day", weather="clear")


@pytest.mark.parametrize("name", ["sky.exr", "sky.hdr"])
def test_the_sun_is_found_with_its_strength_and_cut_out_of_the_sky(tmp_path, name):
    sky = read_sky(write_sky(tmp_path / name))
    assert sky.sun_direction == pytest.approx(SUN, abs=0.01)
    assert sky.sun == pytest.approx([3000 * 4 * (np.pi / 120) ** 2 * SUN[1] / np.pi] * 3, rel=0.05)
    assert sky.ambient == pytest.approx((0.5, 0.5, 1.0), rel=0.12)


def test_an_overcast_sky_has_no_sun(tmp_path):
    assert not read_sky(write_sky(tmp_path / "sky.hdr", sun=0)).sun.any()


def test_the_picture_shows_the_sun_s_part_of_the_sky_where_the_light_comes_from(tmp_path):
    skies = opened(write_sky(tmp_path / "sky.exr"))
    plain = draw_lighting("day", "clear", stream(1))
    assert under_imported_sky(plain, "night", "clear", stream(2), skies) is plain
    lighting = under_imported_sky(plain, "day", "clear", stream(2), skies)
    renderer = registry.create_default(registry.find("camera", "raster"), tmp_path)
    yaw_deg = np.degrees(np.arctan2(lighting.sun_direction[1], lighting.sun_direction[0]))
    for turn_deg, brightest in ((8, 0), (-8, 0), (40, 2), (180, 2)):
        camera = Camera("a", Mount((0, 0, 1), yaw_deg + turn_deg, -30), (8, 8), (400, 400), (3.5, 3.5))
        assert renderer.expose(World((), ()), lighting, [camera])[0][4, 4].argmax() == brightest


def test_a_picture_that_is_no_panorama_is_named(tmp_path):
    cv2.imwrite(str(tmp_path / "square.hdr"), np.ones((16, 16, 3), np.float32))
    whole = write_sky(tmp_path / "cut.exr").path
    (tmp_path / "cut.exr").write_bytes((tmp_path / whole).read_bytes()[:400])
    for name, message in (("square.hdr", "twice as wide"), ("cut.exr", "cannot be read")):
        with pytest.raises(InputError, match=message):
            read(read_sky, asset("hdri", tmp_path / name))


def test_the_sample_sunset_has_a_low_red_sun_and_the_city_a_high_one(samples):
    city, sunset = (read_sky(asset("hdri", samples / f"assets/hdri/{name}.exr")) for name in ("city", "sunset"))
    assert sunset.sun_direction[2] < 0.15 and sunset.sun[0] > 2 * sunset.sun[2]
    assert city.sun_direction[2] > 0.5 and city.sun.all()
