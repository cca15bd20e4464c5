"""The whole of SECOND: the sparse backbone, the bird's-eye network and the anchor head."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pedspec_second.backbone import NORM_EPSILON, Backbone, densify, scaled
from pedspec_second.voxels import Grid, Voxels


class Outputs(NamedTuple):
    logits: Tensor  # (frames, anchors, classes)
    offsets: Tensor  # (frames, anchors, 7)
    directions: Tensor  # (frames, anchors, 2)


class Network(nn.Module):
    def __init__(self, grid: Grid, width: float, anchors: int, classes: int = 1) -> None:
        """`anchors` counts those of one cell."""
        super().__init__()
        self.backbone = Backbone(grid, width)
        narrow, wide = scaled(128, width), scaled(256, width)
        self.fine = _block(self.backbone.channels, narrow, stride=1)
        self.coarse = _block(narrow, wide, stride=2)
        self.fine_up = _normed(nn.Conv2d(narrow, wide, 1, bias=False))  # a transposed 1x1 is a plain one
        self.coarse_up = _normed(nn.ConvTranspose2d(wide, wide, 2, 2, bias=False))
        self.parts = (classes, 7, 2)
        self.head = nn.Linear(2 * wide, anchors * sum(self.parts))
        with torch.no_grad():
            # Every anchor starts at a score of 1%, so that the many negatives do not swamp the first steps.
            self.head.bias.view(anchors, -1)[:, :classes] = -math.log(99)
            self.head.weight.view(anchors, -1, 2 * wide)[:, classes : classes + 7].normal_(0, 0.001)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                layer.weight.data = layer.weight.data.contiguous(memory_format=torch.channels_last)

    def forward(self, frames: Sequence[Voxels], bfloat16: bool = False) -> Outputs:
        """The sparse layers read coordinates and the head writes them, so those stay in float32."""
        above = densify(*self.backbone(frames))
        with torch.autocast(above.device.type, torch.bfloat16, enabled=bfloat16):
            fine = self.fine(above)
            maps = self.fine_up(fine), self.coarse_up(self.coarse(fine))
        # Half of the head for each map saves joining the two largest tensors.
        first, second = (
            functional.linear(features.permute(0, 2, 3, 1).float(), half)
            for features, half in zip(maps, self.head.weight.chunk(2, dim=1), strict=True)
        )
        rows = (first + second + self.head.bias).reshape(len(frames), -1, sum(self.parts))
        return Outputs(*rows.split(self.parts, dim=2))

    def set_norm_momentum(self, momentum: float) -> None:
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
                layer.momentum = momentum


def _normed(convolution: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(convolution, nn.BatchNorm2d(convolution.out_channels, NORM_EPSILON), nn.ReLU(inplace=True))


def _block(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    first = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(*map(_normed, [first, *(nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False) for _ in range(5))]))
