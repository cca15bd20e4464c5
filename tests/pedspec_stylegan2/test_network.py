import argparse
import pickle

import numpy as np
import pytest
import torch

from pedspec.errors import InputError, PedspecError
from pedspec_stylegan2.devices import Batch
from pedspec_stylegan2.network import strips
from pedspec_stylegan2.network.checkpoint import load_generator, save_generator
from pedspec_stylegan2.network.generator import Generator, Shape, standard_channels
from pedspec_stylegan2.network.layers import blur
from pedspec_stylegan2.network.sampler import Sampler
from tests.pedspec_stylegan2.literal import as_rosinality, mapped, nvlabs_weights, synthesised

CHANNELS = (12, 8, 6, 5)
CPU = torch.device("cpu")
Z = np.random.default_rng(1).normal(size=(5, 16))


def loaded(tmp_path, contents):
    torch.save(contents, tmp_path / "g.pth")
    return load_generator(tmp_path / "g.pth")


def rosinality_file(state):
    return {"g": {}, "g_ema": as_rosinality(state), "args": argparse.Namespace(size=32), "ada_aug_p": 0.1}


@pytest.mark.parametrize(("layout", "clamp"), [(dict, 256), (rosinality_file, np.inf)])
def test_both_layouts_match_the_literal_arithmetic(tmp_path, layout, clamp):
    state = nvlabs_weights(CHANNELS)
    generator = loaded(tmp_path, layout(state))
    w = generator.mapping(torch.tensor(Z).float())
    np.testing.assert_allclose(w, [mapped(state, z) for z in Z], atol=1e-4)
    expected = np.stack([synthesised(state, [mapped(state, z)] * 8, clamp) for z in Z])
    np.testing.assert_allclose(generator(w), expected, rtol=0, atol=1e-4)
    np.testing.assert_allclose(strips.StripSynthesis(generator)(w[:1]), expected[:1], rtol=0, atol=1e-4)


def test_each_layer_takes_its_own_style_input(tmp_path):
    state, ws = nvlabs_weights(CHANNELS), np.random.default_rng(2).normal(size=(8, 16))
    picture = loaded(tmp_path, state)(torch.tensor(ws[None]).float())
    np.testing.assert_allclose(picture[0], synthesised(state, ws, 256), rtol=0, atol=1e-4)


@pytest.mark.parametrize(("layout", "clamp"), [(dict, 256), (rosinality_file, np.inf)])
def test_only_nvlabs_generators_are_clamped_and_saving_keeps_it(tmp_path, layout, clamp):
    state = nvlabs_weights(CHANNELS, loud=2000)
    save_generator(loaded(tmp_path, layout(state)), tmp_path / "g.safetensors")
    generator, w = load_generator(tmp_path / "g.safetensors"), torch.tensor(Z[:1]).float()
    for picture in (generator(w), strips.StripSynthesis(generator)(w)):
        np.testing.assert_allclose(picture[0], synthesised(state, [Z[0]] * 8, clamp), atol=0.01)


def test_winograd_and_several_strips_match_the_literal_arithmetic(tmp_path, monkeypatch):
    monkeypatch.setattr(strips, "_STRIP_VALUES", 1)
    monkeypatch.setattr(strips, "_LEAST_ROWS", 8)
    state = nvlabs_weights((8, 8, 128, 128, 4))
    picture = strips.StripSynthesis(loaded(tmp_path, state))(torch.tensor(Z[:1]).float())
    np.testing.assert_allclose(picture[0], synthesised(state, [Z[0]] * 10, 256), rtol=0, atol=1e-4)


def test_half_precision_stays_close(tmp_path):
    generator, w = loaded(tmp_path, nvlabs_weights(CHANNELS)), torch.tensor(Z).float()
    assert (generator(w, dtype=torch.float16) - generator(w)).abs().max() < 0.02


def test_the_standard_1024_generator_has_the_published_size():
    with torch.device("meta"):
        generator = Generator(Shape(standard_channels(1024)))
    assert sum(parameter.numel() for parameter in generator.parameters()) == 30_370_060


def test_a_missing_mean_latent_is_estimated(tmp_path):
    state = nvlabs_weights(CHANNELS)
    expected = np.mean([mapped(state, z) for z in np.random.default_rng(3).normal(size=(1000, 16))], axis=0)
    np.testing.assert_allclose(loaded(tmp_path, rosinality_file(state)).mapping.w_avg, expected, atol=0.15)
    given = loaded(tmp_path, {"g_ema": as_rosinality(state), "latent_avg": torch.ones(16)})
    assert given.mapping.w_avg.tolist() == [1] * 16


def test_the_blur_has_true_first_and_second_derivatives():
    x = torch.tensor(np.random.default_rng(0).normal(size=(1, 2, 5, 5)), requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: blur(x, 1, 4.0), x)
    assert torch.autograd.gradgradcheck(lambda x: blur(x, 2), x)


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("name", ["network.pkl", "renamed.pth", "zipped.pt"])
def test_a_pickle_is_refused_and_never_run(tmp_path, name):
    contents, path = {"G_ema": Touches(tmp_path / "ran")}, tmp_path / name
    if name == "zipped.pt":
        torch.save(contents, path)
    else:
        path.write_bytes(pickle.dumps(contents))
    with pytest.raises(InputError, match=f"{name}: .*pickle"):
        load_generator(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["g.pth", "g.safetensors"])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99])
def test_a_cut_off_checkpoint_is_named(tmp_path, name, share):
    save_generator(loaded(tmp_path, nvlabs_weights(CHANNELS)), tmp_path / "g.safetensors")
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match=f"{name}: cut off"):
        load_generator(tmp_path / name)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("synthesis.b8.conv1.weight", torch.zeros(8, 7, 3, 3), r"b8.conv1.weight has the shape \[8, 7, 3, 3\]"),
        ("synthesis.b16.torgb.bias", None, "b16.torgb.bias is missing"),
        ("synthesis.b16.conv0.weight", None, "b16.conv0.* has no place"),
        ("mapping.embed.weight", torch.zeros(16, 10), "mapping.embed.weight has no place"),
        ("mapping.fc0.weight", torch.zeros(3), "fc0.weight has the wrong shape"),
        ("mapping.fc1.bias", torch.full((16,), torch.nan), "not finite"),
        ("synthesis.b4.const", None, "not a StyleGAN2 generator"),
    ],
)
def test_a_wrong_tensor_is_named(tmp_path, key, value, message):
    with pytest.raises(InputError, match=f"g.pth: .*{message}"):
        loaded(tmp_path, nvlabs_weights(CHANNELS) | {key: value})


def test_sampling_halves_its_batch_when_memory_runs_out(tmp_path, monkeypatch):
    generator = loaded(tmp_path, nvlabs_weights(CHANNELS))
    expected = Sampler(generator, CPU).textures(Z)
    sampler, forward, sizes = Sampler(generator, CPU), generator.forward, []
    monkeypatch.setattr(sampler, "_batched", True)

    def small_device(w, dtype):
        sizes.append(len(w))
        if len(w) > 4:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(w, dtype=dtype)

    monkeypatch.setattr(generator, "forward", small_device)
    assert np.abs(sampler.textures(Z).astype(int) - expected).max() <= 2
    assert sizes == [16, 8, 4, 4]


@pytest.mark.parametrize(("text", "raised"), [("MPS backend out of memory", PedspecError), ("other", RuntimeError)])
def test_halving_stops_at_one_and_hides_no_other_fault(text, raised):
    def work(size):
        raise RuntimeError(text)

    with pytest.raises(raised):
        Batch(8).run(work)
