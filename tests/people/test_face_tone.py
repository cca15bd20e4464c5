import cv2
import numpy as np
import pytest

from pedspec.backend.face_layout import LANDMARKS, skin_color
from pedspec.backend.face_tone import BANDS, lab_from_srgb, skin_tone, tone_of_angle, typology_angle
from pedspec.model.spec import ATTRIBUTES


def flat(color, size=128):
    return np.full((size, size, 3), color, np.uint8)


def test_lab_agrees_with_opencv():
    colors = np.random.default_rng(0).integers(0, 256, (500, 1, 3))
    expected = cv2.cvtColor(np.float32(colors / 255), cv2.COLOR_RGB2Lab)
    assert np.abs(lab_from_srgb(colors) - expected).max() < 0.5


def test_colorchecker_skin_patches_have_their_published_angles():
    # Light skin is L* 65.7, b* 17.8 and dark skin L* 38.0, b* 14.1 (D50), which makes 41 and -40 degrees.
    assert typology_angle(flat((194, 150, 130))) == pytest.approx(41, abs=3)
    assert typology_angle(flat((115, 82, 68))) == pytest.approx(-40, abs=3)


def test_bands_are_the_specs_and_change_at_the_published_angles():
    assert tuple(BANDS) == ATTRIBUTES["skin_tone"]
    assert [tone_of_angle(angle + 0.1) for angle in (55, 41, 28, 10, -30, -90)] == list(BANDS)
    assert [tone_of_angle(angle - 0.1) for angle in (55, 41, 28, 10, -30)] == list(BANDS)[1:]


@pytest.mark.parametrize("size", [16, 100, 1024])
def test_beard_and_hair_do_not_change_the_skin_colour(size):
    texture = flat((200, 150, 120), size)
    texture[int(0.53 * size) :] = texture[: int(0.16 * size)] = 20
    assert skin_color(texture) == pytest.approx((200, 150, 120))


def test_the_subjects_right_is_the_images_left():
    assert LANDMARKS["right_eye"][0] < 0.5 < LANDMARKS["left_eye"][0]


def test_real_textures_are_light_and_dark_at_their_nostrils_and_mouth(samples):
    paths = sorted((samples / "ffhq_uv").glob("*.png"))
    assert paths
    for path in paths:
        texture = cv2.imread(str(path))[..., ::-1]
        assert skin_tone(texture) in ("very_light", "light")
        for name in ("left_nostril", "right_nostril", "mouth"):
            x, y = LANDMARKS[name]
            assert texture[int(y * 1024), int(x * 1024)].mean() < 0.5 * skin_color(texture).mean()
