import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.gate_faults import FAULTS, as_jpeg
from benchmarks.gates import painted, real_in_tone, references, rejected
from pedspec.backend.face_tone import BANDS
from pedspec.errors import InputError
from pedspec_stylegan2.folder import read_texture, texture_paths
from pedspec_stylegan2.gates import Gates
from pedspec_stylegan2.gates.check import check_folder


@pytest.fixture(scope="module")
def calibrated():
    return Gates.calibrate(references(48, 128), "small")


@pytest.fixture(scope="module")
def real_paths(samples):
    return texture_paths(samples / "ffhq_uv")


def scaled(texture, gain, rows=slice(None), columns=slice(None)):
    result = texture.astype(float)
    result[rows, columns] *= gain
    return result.clip(0, 255).astype(np.uint8)


def write(path, texture):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(cv2.imencode(".png", texture[..., ::-1])[1].tobytes())


def assert_promised_rates(shares):
    assert shares["clean"] <= 0.05
    assert min(shares["tint"], shares["shadow"], shares["neck"]) >= 0.95
    assert np.mean([shares[name] for name in FAULTS if "blotch" in name]) >= 0.95


@pytest.mark.parametrize("tone", BANDS)
def test_painted_faces_pass_and_their_faults_are_caught(tone):
    assert_promised_rates(rejected(Gates.default(), painted(tone, 40, 128), tone))


@pytest.mark.parametrize("tone", ["light", "dark"])
def test_real_faces_pass_and_their_faults_are_caught(real_paths, tone):
    real = [read_texture(path, 128) for path in real_paths]
    assert_promised_rates(rejected(Gates.default(), real_in_tone(real, tone, 60), tone))


@pytest.mark.parametrize("size", [128, 200, 512, 1024])
def test_real_textures_pass_at_any_size_mirrored_and_as_jpeg(real_paths, size):
    for path in real_paths:
        texture = read_texture(path, size)
        assert [Gates.default().failed(one) for one in (texture, texture[:, ::-1], as_jpeg(texture, 60))] == [()] * 3


@settings(derandomize=True, deadline=None, max_examples=30)
@given(exposure=st.floats(0.3, 1.05), index=st.integers(0, 7))
def test_a_darker_exposure_is_no_fault(exposure, index):
    assert Gates.default().failed(scaled(painted("light", 8, 128)[index], exposure)) == ()


@pytest.mark.parametrize("tone", ["light", "dark"])
@pytest.mark.parametrize(
    ("gate", "fault"),
    [
        ("tint", ((1.25, 1, 1),)),
        ("tint", ((1, 1, 1.25),)),
        ("symmetry", (0.7, slice(None), slice(64))),
        (
            "luminance",
            (
                0.6,
                slice(36),
            ),
        ),
        ("neck", (0.7, slice(94, None))),
        ("anomaly", (0.5, slice(68, 76), slice(36, 44))),
    ],
)
def test_each_fault_fails_its_own_gate(tone, gate, fault):
    assert gate in Gates.default().failed(scaled(painted(tone, 1, 128)[0], *fault))


@pytest.mark.parametrize("color", [0, 255, (200, 160, 140)])
def test_a_picture_without_a_face_fails(color):
    assert "anomaly" in Gates.default().failed(np.full((128, 128, 3), color, np.uint8))


def test_calibrated_gates_pass_unseen_faces_and_catch_fainter_blotches(calibrated):
    for tone in BANDS:
        assert sum(bool(calibrated.failed(texture)) for texture in painted(tone, 40, 128)) <= 2
    faint = [scaled(texture, 0.9, slice(26, 32), slice(48, 56)) for texture in painted("tan", 20, 128)]
    assert sum("anomaly" in calibrated.failed(texture) for texture in faint) >= 18
    assert sum(bool(Gates.default().failed(texture)) for texture in faint) < 10


def test_references_of_light_skin_alone_do_not_filter_out_dark_skin():
    gates = Gates.calibrate(painted("very_light", 60, 128), "small")
    assert not any(gates.failed(texture) for texture in painted("dark", 40, 128))


def test_saved_gates_are_small_and_judge_alike(calibrated, tmp_path):
    path = tmp_path / "gates.safetensors"
    calibrated.save(path)
    loaded = Gates.load(path)
    assert path.stat().st_size < 800_000 and loaded.anomaly == "small"
    rng = np.random.default_rng(0)
    textures = painted("brown", 7, 128)
    textures += [inject(texture, rng) for inject, texture in zip(FAULTS.values(), textures, strict=True)]
    assert [loaded.failed(texture) for texture in textures] == [calibrated.failed(texture) for texture in textures]

    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"gates\.safetensors: not a file of calibrated gates"):
        Gates.load(path)


def test_calibration_needs_references():
    with pytest.raises(InputError, match="no reference textures"):
        Gates.calibrate([])


def test_a_folder_gets_a_verdict_for_every_file(tmp_path):
    [texture] = painted("tan", 1, 256)
    write(tmp_path / "good.png", texture)
    write(tmp_path / "more/blue ü.png", scaled(texture, (1, 1, 1.3)))
    (tmp_path / "cut.png").write_bytes((tmp_path / "good.png").read_bytes()[:300])
    verdicts = check_folder(str(tmp_path))
    assert verdicts["good.png"] == {"ok": True, "failed": []}
    assert verdicts["more/blue ü.png"] == {"ok": False, "failed": ["tint"]}
    assert not verdicts["cut.png"]["ok"] and "cut.png" in verdicts["cut.png"]["error"]


def test_a_handful_of_references_pass_their_own_gates(samples):
    verdicts = check_folder(samples / "ffhq_uv", samples / "ffhq_uv")
    assert verdicts and all(verdict["ok"] for verdict in verdicts.values())


def test_the_gates_run_without_torch():
    code = (
        "import sys, numpy; from pedspec_stylegan2.gates.check import Gates;"
        "Gates.default().failed(numpy.zeros((128, 128, 3), 'uint8')); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
