"""Which active voxel feeds which, through which tap of a kernel.

A site is one int64 key that packs its frame, y, x and z in 16 bits each. So a step to a neighbour is an addition, and
finding it is a binary search.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

Triple = tuple[int, int, int]  # y, x, z

_SHIFTS = (32, 16, 0)
_FIELD = 0xFFFF


@dataclass(frozen=True, eq=False)
class Sites:
    keys: Tensor  # (N,) ascending
    shape: Triple

    @classmethod
    def of(cls, places: Tensor, shape: Triple) -> Self:
        """From (N, 4) frame, y, x and z, in ascending order."""
        frame, y, x, z = places.unbind(1)
        return cls(frame << 48 | y << 32 | x << 16 | z, shape)

    def places(self) -> tuple[Tensor, ...]:
        """Frame, y, x and z."""
        return tuple(self.keys >> shift & _FIELD for shift in (48, *_SHIFTS))


@dataclass(frozen=True, eq=False)
class Rules:
    sources: tuple[Tensor, ...]  # for each tap, rows of the input
    targets: tuple[Tensor, ...]  # and the rows of the output that they add to
    outputs: int


def submanifold_rules(sites: Sites) -> Rules:
    """A 3x3x3 kernel whose outputs are its inputs' sites."""
    keys = sites.keys
    padded = torch.cat([keys, keys.new_full((1,), -1)])
    sources, targets = [], []
    for dy, dx in ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 0)):
        wanted = keys + ((dy << 32) + (dx << 16) - 1)
        at = torch.searchsorted(keys, wanted)
        for _ in range(3 if dy or dx else 1):
            found = padded.take(at) == wanted
            targets.append(found.nonzero().squeeze(1))
            sources.append(at.take(targets[-1]))
            at, wanted = at + found, wanted + 1
    every = torch.arange(len(keys), device=keys.device)
    return Rules((*sources, every, *targets[::-1]), (*targets, every, *sources[::-1]), len(keys))


def strided_shape(shape: Triple, kernel: Triple, stride: Triple, padding: Triple) -> Triple:
    y, x, z = ((size + 2 * p - k) // s + 1 for size, k, s, p in zip(shape, kernel, stride, padding, strict=True))
    return y, x, z


def strided_rules(sites: Sites, kernel: Triple, stride: Triple, padding: Triple) -> tuple[Rules, Sites]:
    """Every output that any input reaches is active."""
    shape = strided_shape(sites.shape, kernel, stride, padding)
    frame, *places = sites.places()
    reaches, parts = [], []
    for place, size, k, s, p, shift in zip(places, shape, kernel, stride, padding, _SHIFTS, strict=True):
        moved = place + p - torch.arange(k, device=place.device)[:, None]
        output = moved // s
        reaches.append((output * s == moved) & (output >= 0) & (output < size))
        parts.append(output << shift)
    reached = (reaches[0][:, None, None] & reaches[1][:, None] & reaches[2]).flatten(0, 2)
    tap, source = reached.nonzero().unbind(1)
    taps = tap // (kernel[1] * kernel[2]), tap // kernel[2] % kernel[1], tap % kernel[2]
    keys = (frame << 48)[source] + sum(part[at, source] for part, at in zip(parts, taps, strict=True))
    keys, target = torch.unique(keys, return_inverse=True)
    counts = reached.sum(1).tolist()
    return Rules(source.split(counts), target.split(counts), len(keys)), Sites(keys, shape)
