import json
import sys
import tracemalloc

import cv2
import numpy as np
import pytest
import scipy.linalg
import torch
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import polynomial_kernel
from sklearn.neighbors import NearestNeighbors

import pedspec
from pedspec.cli import main
from pedspec.errors import PedspecError
from pedspec.streams import stream
from pedspec_painted.__main__ import main as paint_folder
from pedspec_stylegan2.metadata import EMBEDDED
from pedspec_stylegan2.metrics import features, statistics
from pedspec_stylegan2.metrics.statistics import frechet_distance, kernel_distance, precision_and_recall
from pedspec_stylegan2.pretrained import pretrained

PLAIN = ["FID", "KID", "Precision", "Recall"]
FLAT = [*PLAIN, *(f"{name}-CLIP" for name in PLAIN)]


def clouds(seed, counts, width):
    rng = stream(seed, "clouds")
    return [
        rng.normal(size=(count, width)) @ rng.normal(size=(width, width)) + rng.normal(size=width) for count in counts
    ]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(statistics, "_BLOCK_VALUES", 700)


def test_fid_matches_the_matrix_square_root(small_blocks):
    a, b = clouds(0, (300, 200), 12)
    first, second = np.cov(a.T), np.cov(b.T)
    traces = np.trace(first + second - 2 * scipy.linalg.sqrtm(first @ second).real)
    assert frechet_distance(a, b) == pytest.approx(((a.mean(0) - b.mean(0)) ** 2).sum() + traces, rel=1e-9)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(2, 40), st.integers(1, 30), st.floats(0.1, 3), st.floats(-5, 5))
def test_fid_of_a_scaled_and_shifted_copy_has_its_closed_form_with_few_samples_too(count, width, scale, shift):
    (a,) = clouds(count, (count,), width)
    b = a.mean(0) + scale * (a - a.mean(0)) + shift
    expected = width * shift**2 + (1 - scale) ** 2 * a.var(0, ddof=1).sum()
    assert frechet_distance(a, b) == pytest.approx(expected, abs=1e-7)


def test_kid_matches_scikit_learns_kernel_and_is_unbiased(small_blocks):
    a, b = clouds(1, (90, 70), 8)
    within = [polynomial_kernel(one)[~np.eye(len(one), dtype=bool)].mean() for one in (a, b)]
    assert kernel_distance(a, b) == pytest.approx(sum(within) - 2 * polynomial_kernel(a, b).mean(), rel=1e-9)
    alike = [kernel_distance(*stream(seed).normal(size=(2, 10, 8))) for seed in range(400)]
    assert abs(np.mean(alike)) < 3 * np.std(alike) / 20


def test_precision_and_recall_match_scikit_learns_neighbours_far_from_the_origin(small_blocks):
    a, b = ((stream(2, shift).normal(size=(150, 5)) * (1 + shift / 2) + shift + 500).astype("f4") for shift in (0, 1))

    def covered(points, manifold):
        radii = NearestNeighbors(n_neighbors=3).fit(manifold.astype(float)).kneighbors()[0][:, -1]
        return (np.linalg.norm(points[:, None] - manifold, axis=2) <= radii).any(axis=1).mean()

    assert precision_and_recall(a, b) == (covered(a, b), covered(b, a))
    assert 0.2 < covered(b, a) < 0.8


def test_a_generator_that_drops_one_of_two_modes_is_precise_but_recalls_half():
    one, other, generated = stream(3).uniform(size=(3, 400, 2))
    assert precision_and_recall(generated, np.vstack([one, other + 9])) == pytest.approx((1, 0.5), abs=0.03)


@pytest.fixture
def networks(monkeypatch):
    """In place of the downloads, networks that give a picture's colours on a 3 x 3 grid."""

    def stand_in(*arguments, **options):
        network = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d(3), torch.nn.Flatten())
        network.pretrained_cfg = {"input_size": (3, 24, 24), "mean": (0.5,) * 3, "std": (0.5,) * 3}
        return network

    monkeypatch.setattr(features, "pretrained", stand_in)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("metrics")
    for name, seed in (("reference", 1), ("alike", 2)):
        paint_folder([str(root / name), "--count", "48", "--size", "64", "--seed", str(seed)], standalone_mode=False)
    (root / "blue").mkdir()
    for path in (root / "alike").glob("*.png"):
        cv2.imwrite(str(root / "blue" / path.name), cv2.imread(str(path))[..., ::-1])
    return root


def run(*arguments):
    return CliRunner().invoke(main, ["textures", "metrics", *map(str, arguments)])


def test_the_reference_itself_scores_perfectly_and_tinted_faces_score_worst(networks, folders):
    sources = [folders / name for name in ("reference", "alike", "blue")]
    result = run(*sources, "--reference", folders / "reference", "--no-heads", "--json")
    found = json.loads(result.stdout)
    same, alike, blue = ({name: score["mean"] for name, score in one["scores"].items()} for one in found["results"])
    assert list(same) == FLAT
    assert (same["FID"], same["Precision"], same["Recall-CLIP"]) == pytest.approx((0, 1, 1), abs=1e-6)
    assert 10 * alike["FID"] < blue["FID"] and 10 * abs(alike["KID"]) < blue["KID"]
    assert alike["Precision"] > 0.7 > 0.2 > blue["Precision"]
    assert "Other Inception weights give other numbers" in found["note"]


def test_checkpoints_get_a_column_each_with_a_spread_and_the_same_numbers_every_time(networks, folders):
    arguments = (EMBEDDED, EMBEDDED / "generator.safetensors", "--reference", folders / "reference", "--no-heads")
    first, second = (run(*arguments, "--samples", 6, "--repeats", 2).stdout for _ in range(2))
    name, mean, sign, spread, *other = first.splitlines()[1].split()
    assert first == second
    assert (name, sign, other) == ("FID", "±", [mean, sign, spread]) and float(spread) > 0
    assert "Other Inception weights give other numbers" in first


def test_rendered_heads_tell_tinted_faces_apart_and_the_overlay_marks_their_landmarks(networks, folders, tmp_path):
    sources, overlay = [folders / "alike", folders / "blue"], tmp_path / "overlay.png"
    found = pedspec.textures.metrics(sources, reference=folders / "reference", overlay=overlay, samples=8, repeats=1)
    alike, blue = (result.scores for result in found.results)
    assert list(alike) == [*FLAT, "3D-FID", "3D-KID"]
    assert alike["3D-FID"].mean < blue["3D-FID"].mean and alike["3D-KID"].mean < blue["3D-KID"].mean
    dots = cv2.inRange(cv2.imread(str(overlay), cv2.IMREAD_COLOR_RGB), (30, 245, 80), (50, 255, 100))
    assert cv2.connectedComponents(dots)[0] > 3 * 4 * 11


def test_memory_does_not_grow_with_the_folder(networks, tmp_path):
    def peak_bytes(count):
        folder = tmp_path / str(count)
        folder.mkdir()
        for number in range(count):
            cv2.imwrite(str(folder / f"{number}.png"), np.full((256, 256, 3), number, np.uint8))
        tracemalloc.start()
        pedspec.textures.metrics(folder, reference=folder, heads=False)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak

    # The extra textures come to 31 MB.
    assert peak_bytes(32) + 2e6 > peak_bytes(192)


@pytest.mark.parametrize(
    ("files", "source", "options", "message"),
    [
        ({}, "absent.pth", (), "absent.pth"),
        ({"model.pkl": b"\x80\x04}."}, "model.pkl", (), "model.pkl"),
        ({"one/a.png": 64}, "one", (), "one: holds one texture"),
        ({"mixed/a.png": 64, "mixed/b.png": 32}, "mixed", (), "b.png: is 32 x 32"),
        ({"bad/a.png": 64, "bad/b.png": b"text"}, "bad", (), "b.png: not a picture"),
        ({"run/generator-00000100.safetensors": b""}, "run", (), "run: is a training run"),
        ({"mine.png": 64}, EMBEDDED, ("--overlay", "mine.png"), "mine.png already exists"),
        ({}, EMBEDDED, ("--overlay", "heads.pdf"), "must end in .png or .jpg"),
        ({}, EMBEDDED, ("--renderer", "crayon"), "no camera backend 'crayon' (installed:"),
        ({}, EMBEDDED, ("--samples", 1), "--samples is 1, but must be at least 2"),
    ],
)
def test_bad_input_is_named(networks, folders, tmp_path, monkeypatch, files, source, options, message):
    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        picture = isinstance(content, int) and cv2.imencode(".png", np.zeros((content, content, 3), np.uint8))[1]
        (tmp_path / name).write_bytes(content if picture is False else picture.tobytes())
    result = run(source, "--reference", folders / "reference", *options)
    assert result.exit_code in (1, 2) and message in result.stderr


def test_without_timm_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(PedspecError, match="pip install 'timm>="):
        pretrained("resnet50", "timm/resnet50", "the metrics")
