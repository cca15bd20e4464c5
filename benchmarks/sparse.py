"""Time the sparse backbone's forward pass against spconv's CPU build, with the same weights, on KITTI frames.

    pip install --target FOLDER spconv
    PYTHONPATH=FOLDER python benchmarks/sparse.py KITTI

KITTI is a folder in KITTI's layout. Both sides go from voxels to the dense bird's-eye map in float32, finding
their neighbours on the way, on one thread. Exits with 1 if the maps differ, or if the lead up to the map is under two.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import spconv.pytorch as spconv
import torch
from torch import nn

from pedspec.streams import stream
from pedspec_second.backbone import BLOCKS, Backbone, SparseLayer, densify
from pedspec_second.network import Network
from pedspec_second.options import Options
from pedspec_second.voxels import Grid, Voxels

LIDAR_HEIGHT_M = 1.73
IMAGE_PX = (1242, 375)


def read_voxels(scan: Path, grid: Grid, limit: int) -> Voxels:
    """Within the camera's view, as in training."""
    lines = (scan.parents[1] / "calib" / f"{scan.stem}.txt").read_text().strip().splitlines()
    calibration = {line.split(":")[0]: np.array(line.split()[1:], float).reshape(3, -1) for line in lines}
    points = np.fromfile(scan, "<f4").reshape(-1, 4)
    rectified = calibration["R0_rect"] @ calibration["Tr_velo_to_cam"] @ np.insert(points[:, :3].T, 3, 1, axis=0)
    *pixels, depth = calibration["P2"] @ np.insert(rectified, 3, 1, axis=0)
    shares = np.array(pixels).T / depth[:, None] / IMAGE_PX
    points[:, 2] += LIDAR_HEIGHT_M
    return grid.voxelise(points[(depth > 0) & ((shares >= 0) & (shares < 1)).all(axis=1)], limit, stream(scan.stem))


def spconv_twin(ours: Backbone) -> Callable[[Voxels], Any]:
    """Built as OpenPCDet builds it: axes z, y, x, and each block's submanifold layers share their neighbours."""
    kinds = [partial(spconv.SubMConv3d, kernel_size=3, indice_key="first")] * 2
    for block, (_, geometry, repeats) in enumerate(BLOCKS):
        kernel, stride, padding = ((z, y, x) for y, x, z in geometry)
        kinds += [partial(spconv.SparseConv3d, kernel_size=kernel, stride=stride, padding=padding)]
        kinds += [partial(spconv.SubMConv3d, kernel_size=3, indice_key=str(block))] * repeats
    modules = []
    for kind, layer in zip(kinds, ours.layers, strict=True):
        assert isinstance(layer, SparseLayer)
        _, inputs, outputs = layer.weight.shape
        convolution = kind(inputs, outputs, bias=False)
        z, y, x = convolution.kernel_size
        convolution.weight.copy_(layer.weight.view(y, x, z, inputs, outputs).permute(4, 2, 0, 1, 3))
        modules += [convolution, layer.norm, nn.ReLU(inplace=True)]
    network = spconv.SparseSequential(*modules).eval()
    y, x, z = ours.shape

    def forward(voxels: Voxels) -> Any:
        places = torch.from_numpy(np.insert(voxels.places[:, ::-1], 0, 0, axis=1).astype(np.int32, order="C"))
        return network(spconv.SparseConvTensor(torch.from_numpy(voxels.features), places, [z, y, x], 1))

    return forward


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    began = time.process_time()
    result = work(*arguments)
    return 1000 * (time.process_time() - began), result


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kitti", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    options = Options.read({})
    grid = Grid.of(options)
    frames = [
        read_voxels(scan, grid, options.max_voxels[1]) for scan in sorted(arguments.kitti.rglob("velodyne/*.bin"))
    ]
    if not frames:
        parser.error(f"{arguments.kitti} holds no velodyne/*.bin")

    network = Network(grid, width=1, anchors=2)
    network.set_norm_momentum(1)
    ours = network.backbone
    ours(frames[:1])  # real statistics, without which random weights fade every feature to nothing
    theirs = spconv_twin(ours.eval())

    times_ms, worst = np.empty((arguments.repeats, len(frames), 2, 2)), 0.0
    for repeat, index in np.ndindex(times_ms.shape[:2]):
        ours_ms, made = timed(ours, [frames[index]])
        ours_map_ms, made = timed(densify, *made)
        theirs_ms, expected = timed(theirs, frames[index])
        theirs_map_ms, expected = timed(expected.dense)
        times_ms[repeat, index] = (ours_ms, theirs_ms), (ours_ms + ours_map_ms, theirs_ms + theirs_map_ms)
        difference = made - expected.transpose(1, 2).flatten(1, 2)
        worst = max(worst, float(difference.abs().max() / expected.max()))
    print(f"{len(frames)} frames, {np.mean([len(voxels.places) for voxels in frames]):.0f} voxels on average")
    for part, (ours_ms, theirs_ms) in zip(("layers", "with the map"), np.median(times_ms, 0).mean(0), strict=True):
        print(f"{part}: pedspec {ours_ms:.0f} CPU ms a frame, spconv {theirs_ms:.0f}: {theirs_ms / ours_ms:.2f} times")
    print(f"largest difference, as a share of the largest feature: {worst:.1e}")
    sys.exit(int(worst > 1e-4 or theirs_ms < 2 * ours_ms))


if __name__ == "__main__":
    main()
