"""Latents to textures, for everything but training."""

import numpy as np
import torch
from torch import Tensor

from pedspec.arrays import Floats, Image
from pedspec_stylegan2.devices import Batch, one_thread
from pedspec_stylegan2.network.generator import Generator

_GPU_BATCH = 16


def to_textures(pictures: Tensor) -> Image:
    """(N, R, R, 3) bytes from (N, 3, R, R) pictures in -1..1."""
    levels = (pictures.float() * 127.5).add_(128).clamp_(0, 255)
    return levels.to(torch.uint8).permute(0, 2, 3, 1).contiguous().cpu().numpy()


class Sampler:
    """A sample's result does not depend on the others in its call."""

    def __init__(self, generator: Generator, device: torch.device) -> None:
        self.shape, self.device = generator.shape, device
        self.mean: Floats = generator.mapping.w_avg.cpu().numpy()  # (w,)
        self._generator = generator.to(device)
        self._batch = Batch(1 if device.type == "cpu" else _GPU_BATCH)

    @torch.no_grad()
    def latents(self, z: Floats, truncation: float = 1.0) -> Floats:
        """(N, w) latents for (N, z) standard normal draws."""
        rows = torch.from_numpy(np.asarray(z, np.float32)).to(self.device)
        with one_thread():
            w = torch.cat([self._generator.mapping(row) for row in rows.split(1)]).cpu().numpy()
        return self.mean + np.float32(truncation) * (w - self.mean)

    @torch.no_grad()
    def textures(self, w: Floats) -> Image:
        """(N, R, R, 3) textures for (N, w) latents."""
        rows = torch.from_numpy(np.asarray(w, np.float32)).to(self.device)
        with one_thread():
            return np.concatenate([to_textures(self._generator(row)) for row in rows.split(1)])
