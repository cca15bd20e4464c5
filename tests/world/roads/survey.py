"""Measures a street's triangles with Open3D, which knows nothing of how they were laid out."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import open3d as o3d

from pedspec.model.street import HEADROOM_M
from pedspec.spec.layers import presets
from pedspec.spec.load import load_spec

PRESETS = presets("scenario")
LYING_M = 0.006  # paint, grass and patches are this thin


@cache
def preset_rules(name, street="{}"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spec.yaml")
        path.write_text(
            f"pedspec: 1\nsplits: {{train: {{frames: 1}}}}\nscenarios: [{{use: {name}, street: {street}}}]\n"
        )
        return load_spec(path).splits[0].scenarios[0].street


def covers(footprints, points, margin_m=0.0):
    """(points, footprints) booleans."""
    local = (points[:, 0] + 1j * points[:, 1])[:, None] - np.array([complex(*each.center_m) for each in footprints])
    local = local * np.exp(-1j * np.array([each.yaw_rad for each in footprints]))
    half = np.array([each.size_m for each in footprints]) / 2 + margin_m
    return (np.abs(local.real) <= half[:, 0]) & (np.abs(local.imag) <= half[:, 1])


def spots(area, count):
    """(count + 4, 2): the corners of a footprint, and random points in it."""
    shares = np.vstack([np.random.default_rng(0).uniform(-1, 1, (count, 2)), [(1, 1), (1, -1), (-1, 1), (-1, -1)]])
    plan = (shares * area.size_m / 2 * 0.999) @ (1, 1j) * np.exp(1j * area.yaw_rad) + complex(*area.center_m)
    return np.column_stack([plan.real, plan.imag])


class Survey:
    def __init__(self, street, meshes):
        self.street, self.meshes = street, meshes
        self.scene = o3d.t.geometry.RaycastingScene(nthreads=1)
        for mesh in meshes:
            self.scene.add_triangles(o3d.core.Tensor(mesh.positions), o3d.core.Tensor(mesh.triangles))

    def cast(self, origins, directions):
        """The distance to each ray's first hit."""
        rays = np.hstack(np.broadcast_arrays(origins, directions)).astype(np.float32)
        return self.scene.cast_rays(o3d.core.Tensor(rays), nthreads=1)["t_hit"].numpy()

    def uncovered(self):
        """Corners of triangles that stand above the pavement and below head height, outside every obstacle."""
        points = np.vstack([mesh.positions for mesh in self.meshes])
        above_m = points[:, 2] - self.street.roads.kerb_height_m
        points = points[(above_m > LYING_M) & (above_m < HEADROOM_M)]
        for obstacle in sorted(self.street.obstacles, key=lambda each: -each.size_m[0] * each.size_m[1]):
            points = points[~covers([obstacle], points, 0.002)[:, 0]]
        return points

    def worst_ground_error_m(self):
        """Dropping from head height onto each zone, away from obstacles."""
        errors_m = [0.0]
        for zone in self.street.zones:
            plan = spots(zone.area, 150)
            plan = plan[~covers(self.street.obstacles, plan, 0.002).any(axis=1)]
            if len(plan):
                origins = np.column_stack([plan, np.full(len(plan), zone.ground_m + HEADROOM_M)])
                errors_m.append(np.abs(self.cast(origins, np.array([[0, 0, -1]])) - HEADROOM_M).max())
        return max(errors_m)

    def look_around(self, eye_m, elevations_deg, step_deg=0.25):
        azimuth, elevation = np.radians(np.meshgrid(np.arange(0.01, 360, step_deg), elevations_deg)).reshape(2, -1)
        level = np.cos(elevation)
        directions = np.column_stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)])
        return self.cast(np.array([eye_m]), directions)
