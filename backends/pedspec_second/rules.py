"""Which active voxel feeds which, through which tap of a kernel. Taps are numbered by y, then x, then z.

A table of the whole grid would be too large, and hashing or sorting is slow. Few columns of a street hold anything, so
there are two small tables instead: one from a place on the ground to its column, and one from a column and a height to
the voxel.
"""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

Triple = tuple[int, int, int]  # y, x, z


@dataclass(frozen=True, eq=False)
class Sites:
    """Active voxels, in ascending order of ground and then z."""

    frames: int
    shape: Triple
    ground: Tensor  # (N,) frame, y and x in one number. A spare row and column keep neighbours from wrapping round.
    z: Tensor  # (N,)

    @classmethod
    def of(cls, places: Tensor, frames: int, shape: Triple) -> Self:
        """From (N, 4) frame, y, x and z."""
        frame, y, x, z = places.unbind(1)
        return cls(frames, shape, (frame * (shape[0] + 1) + y) * (shape[1] + 1) + x, z.contiguous())

    def places(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Frame, y, x and z."""
        rows, pitch = self.shape[0] + 1, self.shape[1] + 1
        line = self.ground // pitch
        frame = line // rows
        return frame, line - frame * rows, self.ground - line * pitch, self.z


@dataclass(frozen=True, eq=False)
class Rules:
    sources: tuple[Tensor, ...]  # for each tap, rows of the input
    targets: tuple[Tensor, ...]  # and the rows of the output that they add to
    outputs: int
    own_tap: int | None = None  # the one, if any, that takes every row to itself


def submanifold_rules(sites: Sites) -> Rules:
    """A 3x3x3 kernel whose outputs are its inputs' sites. The later taps mirror the earlier, so half are looked up."""
    device, pitch, layers = sites.z.device, sites.shape[1] + 1, sites.shape[2] + 1
    every = torch.arange(len(sites.z), device=device)
    ground, column = torch.unique_consecutive(sites.ground, return_inverse=True)
    margin = pitch + 1  # so that the first place has neighbours too
    # Numbers in both tables count from one, and zero is nothing.
    column_at = torch.zeros(margin + _area(sites.frames, sites.shape), dtype=torch.int32, device=device)
    column_at[margin:].index_copy_(0, ground, (every[: len(ground)] + 1).int())
    voxel_at = torch.zeros((len(ground) + 1) * layers + 1, dtype=torch.int32, device=device)
    voxel_at.index_copy_(0, (column + 1) * layers + sites.z + 1, (every + 1).int())

    sources, targets = [], []
    for step in (-pitch - 1, -pitch, -pitch + 1, -1, 0):
        below = column_at[margin + step :].index_select(0, sites.ground) * layers + sites.z
        for rise in range(3 if step else 1):
            neighbour = voxel_at[rise:].index_select(0, below)
            targets.append(_where(neighbour.bool()))
            sources.append(neighbour.index_select(0, targets[-1]).long() - 1)
    return Rules((*sources, every, *targets[::-1]), (*targets, every, *sources[::-1]), len(every), len(sources))


def strided_shape(shape: Triple, kernel: Triple, stride: Triple, padding: Triple) -> Triple:
    y, x, z = ((size + 2 * p - k) // s + 1 for size, k, s, p in zip(shape, kernel, stride, padding, strict=True))
    return y, x, z


def strided_rules(sites: Sites, kernel: Triple, stride: Triple, padding: Triple) -> tuple[Rules, Sites]:
    """Every output that any input reaches is active."""
    device, shape = sites.z.device, strided_shape(sites.shape, kernel, stride, padding)
    frame, *places = sites.places()
    # Along each axis and for each of its taps: the output that each voxel reaches, and whether there is one.
    lands, reaches = [], []
    for place, before, after, k, s, p in zip(places, sites.shape, shape, kernel, stride, padding, strict=True):
        moved = torch.arange(before, device=device) + p - torch.arange(k, device=device)[:, None]
        table = torch.where((moved % s == 0) & (moved < after * s), moved // s, -1)
        lands.append([row.index_select(0, place) for row in table])
        reaches.append([land >= 0 for land in lands[-1]])

    sources, grounds, heights = [], [], []
    for y, reaches_y in zip(lands[0], reaches[0], strict=True):
        line = (frame * (shape[0] + 1) + y) * (shape[1] + 1)
        for x, reaches_x in zip(lands[1], reaches[1], strict=True):
            ground, reaches_ground = line + x, reaches_y & reaches_x
            for z, reaches_z in zip(lands[2], reaches[2], strict=True):
                sources.append(_where(reaches_ground & reaches_z))
                grounds.append(ground.index_select(0, sources[-1]))
                heights.append(z.index_select(0, sources[-1]))

    layers = shape[2]
    ground, column = _distinct(torch.cat(grounds), _area(sites.frames, shape))
    slots, target = _distinct(column * layers + torch.cat(heights), len(ground) * layers)
    column = slots // layers
    rules = Rules(tuple(sources), target.split([len(source) for source in sources]), len(slots))
    return rules, Sites(sites.frames, shape, ground.index_select(0, column), slots - column * layers)


def _area(frames: int, shape: Triple) -> int:
    return frames * math.prod(size + 1 for size in shape[:2])


def _distinct(values: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """As `torch.unique` with its inverse, for values under `limit`, without a sort."""
    distinct = _where(values.new_zeros(limit, dtype=torch.bool).index_fill_(0, values, True))
    ranks = torch.arange(len(distinct), dtype=torch.int32, device=values.device)
    return distinct, ranks.new_empty(limit).index_copy_(0, distinct, ranks).index_select(0, values).long()


def _where(mask: Tensor) -> Tensor:
    """numpy's is several times quicker than torch's on a CPU."""
    return torch.from_numpy(mask.numpy().nonzero()[0]) if mask.is_cpu else mask.nonzero().squeeze(1)
