"""Adaptive discriminator augmentation (Karras et al. 2020): its pixel, geometric and colour transforms.

Each transform applies to a picture with the same probability, and all are differentiable, so that the generator
learns through them without learning them.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

_GREY = torch.full((3, 3), 1 / 3)  # projects a colour onto the grey axis
_AROUND_GREY = torch.tensor([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / math.sqrt(3)  # its cross product


class _Draws:
    """Parameters for a batch, each zero where its transform is skipped."""

    def __init__(self, count: int, probability: float, random: torch.Generator) -> None:
        self.count, self.probability, self.random = count, probability, random

    def _unit(self) -> Tensor:
        return torch.rand(self.count, generator=self.random)

    def _applied(self, values: Tensor) -> Tensor:
        return values * (self._unit() < self.probability)

    def choice(self, options: int) -> Tensor:
        return self._applied((self._unit() * options).floor())

    def uniform(self, reach: float) -> Tensor:
        return self._applied((2 * self._unit() - 1) * reach)

    def normal(self, spread: float) -> Tensor:
        return self._applied(torch.randn(self.count, generator=self.random) * spread)


def augmented(pictures: Tensor, probability: float, random: torch.Generator) -> Tensor:
    """`random` is on the CPU, where the few parameters are drawn."""
    if probability == 0:
        return pictures
    draws = _Draws(len(pictures), probability, random)
    grid = functional.affine_grid(_warps(draws, pictures.shape[-1]).to(pictures), list(pictures.shape), False)
    warped = functional.grid_sample(pictures, grid, padding_mode="reflection", align_corners=False)
    mixing, lift = (part.to(pictures) for part in _colours(draws))
    return torch.einsum("noc,nchw->nohw", mixing, warped) + lift[:, :, None, None]


def _warps(draws: _Draws, size: int) -> Tensor:
    """(N, 2, 3): mirror, quarter turns and whole-pixel shifts; then zoom, stretch, any turn and any shift."""
    angle = draws.choice(4) * (math.pi / 2) + draws.uniform(math.pi)
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(-1, 2, 2)
    zoom, stretch = draws.normal(0.2).exp2(), draws.normal(0.2).exp2()
    scales = torch.stack([zoom * stretch * (1 - 2 * draws.choice(2)), zoom / stretch], 1)
    shift = torch.stack([draws.uniform(size / 8).round() / size + draws.normal(0.125) for _ in "xy"], 1)
    return torch.cat([turn * scales[:, None], 2 * shift[:, :, None]], 2)


def _colours(draws: _Draws) -> tuple[Tensor, Tensor]:
    """(N, 3, 3) and (N, 3): brightness, contrast, inverted luma, hue and saturation."""
    hue, saturation, contrast, luma = (
        values[:, None, None]
        for values in (
            draws.uniform(math.pi),
            draws.normal(1).exp2(),
            draws.normal(0.5).exp2(),
            1 - 2 * draws.choice(2),
        )
    )
    chroma = hue.cos() * (torch.eye(3) - _GREY) + hue.sin() * _AROUND_GREY
    mixing = contrast * (luma * _GREY + saturation * chroma)
    return mixing, mixing.sum(2) * draws.normal(0.2)[:, None]
