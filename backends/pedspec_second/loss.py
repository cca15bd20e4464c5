"""SECOND's loss."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pedspec_second.anchors import NEITHER, POSITIVE, Targets
from pedspec_second.network import Outputs

_ALPHA = 0.25
_BOX_WEIGHT, _DIRECTION_WEIGHT = 2.0, 0.2


def summed_loss(outputs: Outputs, targets: Sequence[Targets]) -> Tensor:
    """The sum over the frames, each divided by its number of positive anchors."""
    roles, frames, boxed, offsets, directions = (
        torch.from_numpy(array).to(outputs.logits.device)
        for array in (
            np.stack([frame.roles for frame in targets]),
            np.repeat(np.arange(len(targets)), [len(frame.boxed) for frame in targets]),
            np.concatenate([frame.boxed for frame in targets]),
            np.concatenate([frame.offsets for frame in targets]),
            np.concatenate([frame.directions for frame in targets]),
        )
    )
    positive = roles == POSITIVE
    shares = 1 / positive.sum(1).clamp(min=1)

    against = torch.where(positive, -outputs.logits[..., 0], outputs.logits[..., 0])  # the wrong answer's logit
    weights = torch.where(positive, _ALPHA, 1 - _ALPHA) * (roles != NEITHER)
    focal = weights * against.sigmoid().square() * functional.softplus(against)

    errors = outputs.offsets[frames, boxed] - offsets
    # The sine forgives a half turn, which the direction then settles.
    errors = torch.cat([errors[:, :6], errors[:, 6:].sin()], dim=1)
    box = functional.smooth_l1_loss(errors, torch.zeros_like(errors), reduction="none", beta=1 / 9).sum(1)
    direction = functional.cross_entropy(outputs.directions[frames, boxed], directions, reduction="none")
    return focal.sum(1) @ shares + (_BOX_WEIGHT * box + _DIRECTION_WEIGHT * direction) @ shares[frames]
