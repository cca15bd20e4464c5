import json
from collections import Counter

import cv2
import numpy as np
import pytest
import torch
from click.testing import CliRunner

import pedspec
from pedspec.cli import main
from pedspec.errors import PedspecError
from pedspec_stylegan2.devices import one_thread, seeded
from pedspec_stylegan2.labels import Label
from pedspec_stylegan2.network.checkpoint import load_generator
from pedspec_stylegan2.network.discriminator import Discriminator
from pedspec_stylegan2.network.sampler import Sampler
from pedspec_stylegan2.training.augment import augmented
from pedspec_stylegan2.training.subset import balanced_subset

TINY = {"batch": 8, "channel_base": 64, "channel_max": 8, "latent_size": 8, "mapping_layers": 2, "device": "cpu"}
COLOUR = (200, 120, 60)


@pytest.fixture(autouse=True)
def _one_thread():
    with one_thread():
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("textures"), np.random.default_rng(0)
    for index in range(12):
        cv2.imwrite(str(root / f"{index}.png"), rng.normal(COLOUR[::-1], 6, (8, 8, 3)).astype(np.uint8))
    return root


def test_training_draws_the_generator_to_its_textures(folder, tmp_path):
    checkpoint = pedspec.textures.train(folder, tmp_path, kimg=0.64, rate=0.02, gamma=1, **TINY)
    sampler = Sampler(load_generator(checkpoint), torch.device("cpu"))
    textures = sampler.textures(sampler.latents(np.random.default_rng(0).normal(size=(16, 8))))
    assert np.abs(textures.mean((0, 1, 2)) - COLOUR).max() < 25
    assert cv2.imread(str(checkpoint.with_suffix(".png"))).shape == (4 * 8, 6 * 8, 3)
    assert {"r1", "path_length", "augment"} < json.loads((tmp_path / "log.jsonl").read_text()).keys()


def test_a_resumed_run_ends_with_the_same_bytes(folder, tmp_path):
    options = TINY | {"augment_target": 0}
    whole = pedspec.textures.train(folder, tmp_path / "whole", kimg=0.08, **options)
    pedspec.textures.train(folder, tmp_path / "parts", kimg=0.04, **options)
    command = ["textures", "train", str(folder), "-o", str(tmp_path / "parts"), "--resume", "--kimg", "0.08"]
    assert CliRunner().invoke(main, command).exit_code == 0
    assert (tmp_path / "parts" / whole.name).read_bytes() == whole.read_bytes()
    with pytest.raises(PedspecError, match="--batch was 8 and is now 4"):
        pedspec.textures.train(folder, tmp_path / "parts", resume=True, **options | {"batch": 4})


@pytest.mark.parametrize("resume", [[], ["--resume"]])
def test_a_folder_of_other_files_is_left_alone(folder, tmp_path, resume):
    (tmp_path / "log.jsonl").write_text("mine")
    tiny = ["--channel-max", "4", "--latent-size", "4"]
    result = CliRunner().invoke(main, ["textures", "train", str(folder), "-o", str(tmp_path), *tiny, *resume])
    assert (result.exit_code, (tmp_path / "log.jsonl").read_text()) == (2, "mine")
    assert "not an empty folder" in result.output


def test_training_goes_on_in_halves_when_memory_runs_out(folder, tmp_path, monkeypatch):
    forward, sizes = Discriminator.forward, Counter()

    def small_device(self, pictures, dtype):
        sizes[len(pictures)] += 1
        if len(pictures) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(self, pictures, dtype)

    monkeypatch.setattr(Discriminator, "forward", small_device)
    checkpoint = pedspec.textures.train(folder, tmp_path, kimg=0.016, **TINY)
    assert checkpoint.name == "generator-00000016.safetensors"
    # Four parts each: reals, fakes and the generator's turn in both steps, and R1 in the first.
    assert sizes == {8: 1, 4: 1, 2: 4 * 7}


def test_the_subset_has_the_counts_of_table_1():
    ages = (5, 15, 25, 35, 45, 55, 65, 75)
    labels = [Label(age, male, False) for age in ages for male in (False, True)] * 3700
    chosen = [labels[index] for index in balanced_subset(labels, 24355, seed=0)]
    by_age = Counter(label.age_years for label in chosen)
    assert [by_age[age] for age in ages] == [2991, 1783, 6044, 6645, 4159, 2082, 616, 35]
    assert sum(label.male for label in chosen) == pytest.approx(24355 * 11 / 24, abs=4)


def test_augmentation_changes_as_many_pictures_as_its_probability_says():
    pictures = torch.rand(2000, 3, 8, 8, generator=seeded(0), requires_grad=True)
    result = augmented(pictures, 0.02, seeded(1))
    changed = ((result - pictures).abs().amax((1, 2, 3)) > 1e-4).float().mean()
    # Fourteen draws, some of which can come out as no change.
    assert 1 - 0.98**10 < changed < 1 - 0.98**15
    assert torch.autograd.grad(result.sum(), pictures)[0].abs().amax((1, 2, 3)).min() > 0
