"""What training and prediction need of any architecture."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor, nn

# Ultralytics' keys: "img", and for each box its image's "batch_idx", its "cls" and "bboxes" (centre and size, 0 to 1).
Batch = dict[str, Any]


class Model(nn.Module, ABC):
    stride: Tensor  # pixels in a cell of each level
    nms_iou: float
    clips_gradients: bool
    head: str  # what the names of the head's tensors start with

    @abstractmethod
    def loss(self, batch: Batch, bfloat16: bool) -> Tensor:
        """Scaled so that the losses of a batch's parts add up."""

    @abstractmethod
    def candidates(self, images: Tensor) -> Tensor:
        """(images, candidates, 5): centre and size in pixels, and the score."""

    @abstractmethod
    def fuse(self) -> None:
        """Fold the batch norms away, for prediction."""

    def enter_epoch(self, epoch: int, epochs: int) -> None:
        """For a loss that changes as training goes on."""

    def undecayed(self) -> list[nn.Parameter]:
        """Parameters without weight decay, besides biases and batch norms."""
        return []


def lowered(images: Tensor, bfloat16: bool) -> torch.autocast:
    return torch.autocast(images.device.type, torch.bfloat16, enabled=bfloat16)
