import csv
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from pedspec.backend.face_layout import LANDMARKS, skin_color
from pedspec.backend.face_tone import skin_tone
from pedspec_painted.__main__ import main
from pedspec_painted.painter import paint
from pedspec_painted.population import balanced_identity
from pedspec_painted.traits import TRAIT_NAMES, draw_traits


def painted(index, size=128):
    return paint(draw_traits(balanced_identity(0, index)), size)


@pytest.mark.parametrize("size", [64, 129, 256])
@settings(derandomize=True, deadline=None, max_examples=60)
@given(seed=st.integers(0, 2**63), index=st.integers(0, 47), beard=st.booleans())
def test_measured_tone_is_the_identitys(size, seed, index, beard):
    identity = replace(balanced_identity(seed, index), beard=beard)
    texture = paint(draw_traits(identity), size)
    assert texture.shape == (size, size, 3)
    assert skin_tone(texture) == identity.skin_tone


def test_a_linear_classifier_reads_age_sex_and_beard():
    identities = [balanced_identity(0, index) for index in range(960)]
    pixels = np.array([cv2.resize(painted(index), (48, 48), interpolation=cv2.INTER_AREA) for index in range(960)])
    pixels = np.log1p(pixels[:, 4:36, 9:39].reshape(960, -1).astype(np.float32))
    pixels -= pixels.mean(axis=0)
    for attribute in ("age", "sex", "beard"):
        labels = [getattr(identity, attribute) for identity in identities]
        model = LogisticRegression(max_iter=500).fit(pixels[:720], labels[:720])
        assert model.score(pixels[720:], labels[720:]) >= 0.98, attribute


def test_features_lie_on_the_landmarks():
    texture = painted(10, 512)
    for name in ("left_eye", "right_eye", "left_nostril", "right_nostril", "left_brow", "mouth", "crown"):
        x, y = (int(512 * value) for value in LANDMARKS[name])
        assert texture[y - 2 : y + 3, x].mean(axis=1).min() < 0.6 * skin_color(texture).mean(), name


def test_a_face_is_the_same_at_every_size():
    shrunk = cv2.resize(painted(13, 1024), (128, 128), interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(shrunk, painted(13)).mean() < 2


def test_the_picture_is_smooth_in_every_trait_and_ignores_none():
    traits = draw_traits(replace(balanced_identity(0, 13), beard=True))
    before = paint(traits, 128)
    for name, value in zip(TRAIT_NAMES, traits.vector().tolist(), strict=True):
        small, large = (paint(replace(traits, **{name: value + step}), 128) for step in (0.01, 1))
        assert cv2.absdiff(small, before).max() <= 4 and cv2.absdiff(large, before).max() >= 2, name


def test_painted_faces_resemble_real_ones(samples):
    real = cv2.resize(cv2.imread(str(samples / "ffhq_uv/ffhq_uv_01223.png")), (128, 128), interpolation=cv2.INTER_AREA)
    assert np.corrcoef(real[..., ::-1].ravel(), painted(12).ravel())[0, 1] > 0.95


def test_the_command_writes_a_balanced_folder_and_never_overwrites(tmp_path):
    arguments = [str(tmp_path), "--count", "48", "--size", "128"]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    rows = list(csv.DictReader((tmp_path / "labels.csv").read_text().splitlines()))
    cells = Counter((np.digitize(float(row["age"]), (10, 21, 61)), row["sex"]) for row in rows)
    assert list(cells.values()) == [6] * 8
    assert np.array_equal(cv2.imread(str(tmp_path / rows[5]["file"]))[..., ::-1], painted(5))
    again = CliRunner().invoke(main, arguments)
    assert again.exit_code == 1 and "not empty" in again.output
