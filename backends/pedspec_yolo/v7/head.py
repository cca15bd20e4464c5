"""The anchor head, with its implicit knowledge, and what its outputs mean."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

STRIDES = (8, 16, 32)
ANCHORS = 3  # in a cell


class Level(nn.Module):
    def __init__(self, inputs: int, classes: int, stride: int) -> None:
        super().__init__()
        outputs = ANCHORS * (5 + classes)
        self.added = nn.Parameter(torch.normal(0, 0.02, (inputs,)))
        self.linear = nn.Linear(inputs, outputs)  # a 1x1 convolution, on channels that come last
        self.factor = nn.Parameter(torch.normal(1, 0.02, (outputs,)))
        bias = self.linear.bias.data.view(ANCHORS, -1)
        bias[:, 4] += math.log(8 / (640 / stride) ** 2)
        bias[:, 5:] += math.log(0.6 / (classes - 0.99))

    def forward(self, features: Tensor) -> Tensor:
        """Logits, (images, rows, columns, anchors, 5 + classes): x, y, width, height, objectness, classes."""
        logits = self.linear(features.permute(0, 2, 3, 1).float() + self.added) * self.factor
        return logits.unflatten(-1, (ANCHORS, -1))


@dataclass(frozen=True)
class Slots:
    """Every anchor of every cell of every level, in the order of `flatten`."""

    cell: Tensor  # (slots, 2): column and row
    stride: Tensor  # (slots, 1)
    anchor_px: Tensor  # (slots, 2)

    @staticmethod
    def of(logits: Sequence[Tensor], anchors_px: Tensor) -> "Slots":
        rows = []
        for level, anchors, stride in zip(logits, anchors_px, STRIDES, strict=True):
            counts = (torch.arange(count, device=level.device) for count in level.shape[1:4])
            row, column, anchor = torch.cartesian_prod(*counts).T
            rows.append(torch.column_stack([column, row, torch.full_like(row, stride), anchors[anchor]]))
        return Slots(*torch.cat(rows).split([2, 1, 2], 1))

    def __getitem__(self, index: Tensor) -> "Slots":
        return Slots(self.cell[index], self.stride[index], self.anchor_px[index])

    def boxes_px(self, logits: Tensor) -> Tensor:
        """Centre and size."""
        doubled = 2 * logits[..., :4].sigmoid()
        centre = (doubled[..., :2] - 0.5 + self.cell) * self.stride
        return torch.cat([centre, doubled[..., 2:] ** 2 * self.anchor_px], -1)


def flatten(logits: Sequence[Tensor]) -> Tensor:
    """(images, slots, 5 + classes)"""
    return torch.cat([level.flatten(1, 3) for level in logits], 1)
