"""Worlds of cuboids, whose labels and scans can be worked out on paper."""

import itertools
from pathlib import Path

import numpy as np

from pedspec.backend.protocols import Setup
from pedspec.model.materials import INDEX
from pedspec.model.mesh import Mesh
from pedspec.model.world import Pedestrian
from pedspec.sensors.tracing import Tracer
from pedspec_numba.rays import NumbaRays

RAYS = NumbaRays(Setup({}, Path()))


def cuboid(low, high, material="cloth"):
    positions, normals, triangles = [], [], []
    for axis, side in itertools.product(range(3), (0, 1)):
        start = len(positions)
        for u, v in ((0, 0), (1, 0), (1, 1), (0, 1)):
            corner = np.roll([side, u, v], axis)
            positions.append(np.where(corner, high, low))
            normals.append(np.roll([2 * side - 1, 0, 0], axis))
        triangles += [start + np.array(each)[:: 1 if side else -1] for each in ((0, 1, 2), (0, 2, 3))]
    return Mesh(
        np.array(positions, np.float32),
        np.array(normals, np.float32),
        np.zeros((24, 2), np.float32),
        np.ones((24, 3), np.float32),
        np.full(24, INDEX[material], np.uint8),
        np.array(triangles, np.uint32),
    )


def block_person(x, y, depth=0.2, width=0.6, height=1.8, reflectance=0.4):
    """Its face is the plane at `x`, and its keypoints run down its middle, just under that face."""
    mesh = cuboid((x, y - width / 2, 0), (x + depth, y + width / 2, height))
    keypoints = np.array([(x + 0.01, y, z) for z in np.linspace(height - 0.1, 0.1, 17)])
    atlas = np.zeros((4, 4, 3), np.uint8)
    return Pedestrian(mesh, atlas, "black", np.full(24, reflectance, np.float32), keypoints, (x, y, 0), 0.0)


def tracer(*props):
    """Level ground, and whatever stands on it."""
    return Tracer(RAYS, (cuboid((-300, -300, -1), (300, 300, 0)), *props))
