"""Sparse 3D convolution in plain torch."""

from typing import Any

import torch
from torch import Tensor

from pedspec_second.rules import Rules


def convolve(features: Tensor, weight: Tensor, rules: Rules) -> Tensor:
    """(inputs, C) features and a (taps, C, D) weight to (outputs, D)."""
    return _Convolution.apply(features, weight, rules)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, rules: Rules) -> Tensor:
        ctx.save_for_backward(features, weight)
        ctx.rules = rules
        out = features.new_zeros(rules.outputs, weight.shape[2])
        for tap, source, target in zip(weight, rules.sources, rules.targets, strict=True):
            out.index_add_(0, target, features.index_select(0, source) @ tap)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        features, weight = ctx.saved_tensors
        of_features, of_weight = torch.zeros_like(features), torch.empty_like(weight)
        for tap, (source, target) in enumerate(zip(ctx.rules.sources, ctx.rules.targets, strict=True)):
            arriving = gradients[0].index_select(0, target)
            of_weight[tap] = features.index_select(0, source).T @ arriving
            of_features.index_add_(0, source, arriving @ weight[tap].T)
        return of_features, of_weight, None
