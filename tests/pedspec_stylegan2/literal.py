"""StyleGAN2's arithmetic and checkpoint keys, written out the slow way in float64, sharing nothing with the product."""

import numpy as np
import torch

K = np.outer([1, 3, 3, 1], [1, 3, 3, 1]) / 64


def nvlabs_weights(channels, latent=16, layers=3, seed=0, loud=1.0):
    rng = np.random.default_rng(seed)
    state = {"mapping.w_avg": rng.normal(size=latent), "synthesis.b4.const": rng.normal(size=(channels[0], 4, 4))}
    for i in range(layers):
        state[f"mapping.fc{i}.weight"] = 100 * rng.normal(size=(latent, latent))
        state[f"mapping.fc{i}.bias"] = 10 * rng.normal(size=latent)
    for level, out in enumerate(channels):
        r = 4 << level
        state[f"synthesis.b{r}.resample_filter"] = K
        for name, inputs in [("conv0", channels[level - 1]), ("conv1", out), ("torgb", out)][level == 0 :]:
            at = f"synthesis.b{r}.{name}"
            state[f"{at}.affine.weight"] = rng.normal(size=(inputs, latent))
            state[f"{at}.affine.bias"] = 1 + 0.1 * rng.normal(size=inputs)
            if name == "torgb":
                state[f"{at}.weight"] = 0.2 * rng.normal(size=(3, inputs, 1, 1))
                state[f"{at}.bias"] = 0.1 * rng.normal(size=3)
            else:
                state[f"{at}.weight"] = rng.normal(size=(out, inputs, 3, 3))
                state[f"{at}.bias"] = 0.3 * loud * rng.normal(size=out)
                state[f"{at}.noise_strength"] = np.array(0.3 * rng.normal())
                state[f"{at}.noise_const"] = rng.normal(size=(r, r))
                state[f"{at}.resample_filter"] = K
    return {key: torch.tensor(value, dtype=torch.float32) for key, value in state.items()}


def as_rosinality(state):
    out = {"input.input": state["synthesis.b4.const"][None]}
    for i in range(sum(key.startswith("mapping.fc") for key in state) // 2):
        out[f"style.{i + 1}.weight"] = state[f"mapping.fc{i}.weight"]
        out[f"style.{i + 1}.bias"] = state[f"mapping.fc{i}.bias"]

    def layer(theirs, ours, noise=None):
        out[f"{theirs}.conv.weight"] = state[f"{ours}.weight"][None]
        out[f"{theirs}.conv.modulation.weight"] = state[f"{ours}.affine.weight"]
        out[f"{theirs}.conv.modulation.bias"] = state[f"{ours}.affine.bias"]
        if noise is None:
            out[f"{theirs}.bias"] = state[f"{ours}.bias"].reshape(1, 3, 1, 1)
        else:
            out[f"{theirs}.activate.bias"] = state[f"{ours}.bias"]
            out[f"{theirs}.noise.weight"] = state[f"{ours}.noise_strength"].reshape(1)
            out[f"noises.noise_{noise}"] = state[f"{ours}.noise_const"][None, None]

    layer("conv1", "synthesis.b4.conv1", 0)
    layer("to_rgb1", "synthesis.b4.torgb")
    k = 0
    while f"synthesis.b{8 << k}.conv0.weight" in state:
        layer(f"convs.{2 * k}", f"synthesis.b{8 << k}.conv0", 2 * k + 1)
        layer(f"convs.{2 * k + 1}", f"synthesis.b{8 << k}.conv1", 2 * k + 2)
        layer(f"to_rgbs.{k}", f"synthesis.b{8 << k}.torgb")
        out[f"convs.{2 * k}.conv.blur.kernel"] = torch.tensor(4 * K)
        out[f"to_rgbs.{k}.upsample.kernel"] = torch.tensor(4 * K)
        k += 1
    return out


def lrelu(x):
    return np.where(x > 0, x, 0.2 * x) * np.sqrt(2)


def filtered(x, before, after):
    x = np.pad(x, ((0, 0), (before, after), (before, after)))
    size = x.shape[1] - 3
    return sum(4 * K[a, b] * x[:, a : a + size, b : b + size] for a in range(4) for b in range(4))


def mapped(state, z):
    x, i = z / np.sqrt(np.mean(z**2) + 1e-8), 0
    while f"mapping.fc{i}.weight" in state:
        weight, bias = (state[f"mapping.fc{i}.{part}"].double().numpy() for part in ("weight", "bias"))
        x, i = lrelu(x @ weight.T * 0.01 / np.sqrt(len(x)) + 0.01 * bias), i + 1
    return x


def synthesised(state, ws, clamp):
    """The (3, R, R) picture for one latent for each style input."""
    state = {key: value.double().numpy() for key, value in state.items()}

    def modulated(at, w):
        s = w @ state[f"{at}.affine.weight"].T / np.sqrt(len(w)) + state[f"{at}.affine.bias"]
        return state[f"{at}.weight"] * s[None, :, None, None]

    def conv(at, x, w, up):
        weight = modulated(at, w)
        weight = weight / np.sqrt((weight**2).sum((1, 2, 3), keepdims=True) + 1e-8)
        n = x.shape[1]
        y = np.zeros((len(weight), 2 * n + 1, 2 * n + 1) if up else (len(weight), n, n))
        padded = np.pad(x, ((0, 0), (1, 1), (1, 1)))
        for a in range(3):
            for b in range(3):
                if up:
                    y[:, a : a + 2 * n : 2, b : b + 2 * n : 2] += np.tensordot(weight[:, :, a, b], x, 1)
                else:
                    y += np.tensordot(weight[:, :, a, b], padded[:, a : a + n, b : b + n], 1)
        if up:
            y = filtered(y, 1, 1)
        y = y + state[f"{at}.noise_strength"] * state[f"{at}.noise_const"] + state[f"{at}.bias"][:, None, None]
        return np.clip(lrelu(y), -clamp, clamp)

    def to_rgb(at, x, w):
        y = np.tensordot(modulated(at, w)[:, :, 0, 0] / np.sqrt(len(x)), x, 1)
        return np.clip(y + state[f"{at}.bias"][:, None, None], -clamp, clamp)

    x = conv("synthesis.b4.conv1", state["synthesis.b4.const"], ws[0], up=False)
    rgb, k = to_rgb("synthesis.b4.torgb", x, ws[1]), 0
    while f"synthesis.b{8 << k}.conv0.weight" in state:
        x = conv(f"synthesis.b{8 << k}.conv0", x, ws[2 * k + 1], up=True)
        x = conv(f"synthesis.b{8 << k}.conv1", x, ws[2 * k + 2], up=False)
        stuffed = np.zeros((3, 8 << k, 8 << k))
        stuffed[:, ::2, ::2] = rgb
        rgb = filtered(stuffed, 2, 1) + to_rgb(f"synthesis.b{8 << k}.torgb", x, ws[2 * k + 3])
        k += 1
    return rgb
