"""The multi-label annotator: a small convolutional network that reads age, sex and beard from a texture."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pedspec.backend.face_layout import REGIONS, Box
from pedspec.backend.networks import read_tensors, write_tensors
from pedspec.errors import InputError
from pedspec.model.arrays import Bools, Image
from pedspec_stylegan2.control.cells import LABELS
from pedspec_stylegan2.devices import one_thread
from pedspec_stylegan2.folder import resized
from pedspec_stylegan2.network.layers import Dense

LARGEST_VIEW = 256

_FACE = Box(0.1875, 0.109375, 0.8125, 0.734375)
_CHANNELS = (3, 16, 32, 48, 64)
_GRID = 5


class Annotator(nn.Module):
    def __init__(self, size: int) -> None:
        """`size` is that of the textures it looks at; others are scaled to it."""
        super().__init__()
        self.size = size
        self.stages = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(inputs, outputs, 4, stride=2, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
            )
            for inputs, outputs in pairwise(_CHANNELS)
        )
        self.hidden = Dense(_CHANNELS[-1] * _GRID**2, 64)
        self.out = Dense(64, len(LABELS))

    def forward(self, textures: Tensor) -> Tensor:
        """(N, labels) logits for (N, size, size, 3) values in 0..255.

        It sees each pixel relative to the cheek, so that a feature looks alike on every skin tone.
        """
        cheek = (textures[:, *REGIONS["left_cheek"].slices(self.size)].float() + 8).log().mean((1, 2), keepdim=True)
        x = ((textures[:, *_FACE.slices(self.size)].float() + 8).log() - cheek).permute(0, 3, 1, 2)
        if x.shape[-1] % (side := _GRID << len(self.stages)):
            x = functional.interpolate(x, side, mode="bilinear")
        for stage in self.stages:
            x = stage(x)
        x = functional.avg_pool2d(x, x.shape[-1] // _GRID)
        return self.out(self.hidden(x.flatten(1)).relu())

    @torch.inference_mode()
    def annotate(self, textures: Sequence[Image] | Image) -> Bools:
        """(N, labels). Each texture is judged alone, on the CPU, so its answer is always the same."""
        with one_thread():
            return np.concatenate([self(torch.tensor(resized(one, self.size)[None])).numpy() > 0 for one in textures])

    def save(self, path: Path) -> None:
        write_tensors(path, self.state_dict(), {"size": str(self.size)})

    @staticmethod
    def load(path: Path) -> "Annotator":
        tensors, metadata = read_tensors(path)
        try:
            annotator = Annotator(int(metadata["size"]))
            annotator.load_state_dict(tensors)
        except (KeyError, ValueError, RuntimeError) as error:
            raise InputError(f"{path}: not an annotator written by `pedspec textures fit`") from error
        return annotator.eval().to(memory_format=torch.channels_last)
