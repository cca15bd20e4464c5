"""Taking triangles from a finished figure's levels, and adding imported ones."""

from collections.abc import Sequence
from dataclasses import fields, replace

import cv2
import numpy as np

from pedspec.model.arrays import Bools, Image
from pedspec.model.figure import Figure, Level, strongest_bones
from pedspec.model.materials import INDEX, MATERIALS
from pedspec.model.surface import Surface

_PER_VERTEX = [field.name for field in fields(Level) if field.name != "triangles"]


def made_of(level: Level, *materials: str) -> Bools:
    """(V,)"""
    return np.isin(level.materials, [INDEX[material] for material in materials])


def keeping(level: Level, vertices: Bools) -> Level:
    """The triangles that have all their corners among these."""
    used, corners = np.unique(level.triangles[vertices[level.triangles].all(axis=1)], return_inverse=True)
    arrays = {name: getattr(level, name)[used] for name in _PER_VERTEX}
    return Level(triangles=corners.reshape(-1, 3).astype(np.uint16), **arrays)


def with_surfaces(figure: Figure, surfaces: Sequence[Surface], picture: Image, material: str) -> Figure:
    """A surface for each of the finest levels. Their picture joins the atlas on its right."""
    rows, columns = figure.atlas.shape[:2]
    tile = cv2.resize(picture, (picture.shape[1], rows), interpolation=cv2.INTER_AREA)
    share = columns / (columns + tile.shape[1])
    levels = [replace(level, uvs=np.rint(level.uvs * (share, 1)).astype(np.uint16)) for level in figure.levels]
    for index, surface in enumerate(surfaces):
        added = _level(replace(surface, uvs=surface.uvs * (1 - share, 1) + (share, 0)), material)
        arrays = {name: np.concatenate([getattr(levels[index], name), getattr(added, name)]) for name in _PER_VERTEX}
        if len(arrays["positions"]) > 2**16:
            raise ValueError(f"a figure would have over {2**16} vertices")
        triangles = np.vstack([levels[index].triangles, added.triangles + np.uint16(len(levels[index].positions))])
        levels[index] = Level(triangles=triangles, **arrays)
    white_uv = figure.white_uv[0] * share, figure.white_uv[1]
    return replace(figure, levels=tuple(levels), atlas=np.hstack([figure.atlas, tile]), white_uv=white_uv)


def _level(surface: Surface, material: str) -> Level:
    count = len(surface.positions)
    bones, weights = strongest_bones(surface.weights)
    return Level(
        positions=surface.positions.astype(np.float32),
        normals=(surface.normals + np.array([0, 0, 1e-3])).astype(np.float16),
        uvs=np.rint(65535 * surface.uvs.clip(0, 1)).astype(np.uint16),
        shade=np.rint(255 * surface.colors.mean(axis=1).clip(0, 1)).astype(np.uint8),
        materials=np.full(count, INDEX[material], np.uint8),
        reflectance=np.full(count, round(255 * MATERIALS[INDEX[material]].reflectance), np.uint8),
        bones=bones,
        weights=weights,
        triangles=surface.triangles.astype(np.uint16),
    )
