"""The shapes of the user's own models."""

import math
from bisect import bisect

import numpy as np

from pedspec.model.mesh import Texture
from pedspec.model.spec import Asset
from pedspec.model.street import Prop
from pedspec.world.assets.library import current_library
from pedspec.world.assets.models import REACH_M, read_model
from pedspec.world.materials import INDEX
from pedspec.world.sketch import Shape


def imported_shapes(prop: Prop, vehicle_y_m: float) -> list[tuple[Shape, Texture | None]]:
    """One for each of its textures, with the detail that its distance calls for."""
    library = current_library()
    distance_m = math.hypot(prop.position_m[0], prop.position_m[1] - vehicle_y_m)
    return library.load(_levels, library.named(prop.asset))[bisect(REACH_M, distance_m)]


def _levels(asset: Asset) -> list[list[tuple[Shape, Texture | None]]]:
    library = current_library()
    levels = library.load(read_model, asset).levels
    textures = [
        None if picture is None else Texture(f"{library.version}-{asset.name}-{index}", np.ascontiguousarray(picture))
        for index, picture in enumerate(surface.picture for surface in levels[0])
    ]
    return [
        [
            (
                Shape(
                    positions=surface.positions.astype(np.float32),
                    normals=surface.normals.astype(np.float32),
                    uvs=surface.uvs.astype(np.float32),
                    colors=surface.colors.astype(np.float32),
                    materials=np.full(len(surface.positions), INDEX["paint"], np.uint8),
                    tinted=np.zeros(len(surface.positions), bool),
                    triangles=surface.triangles.astype(np.uint32),
                ),
                texture,
            )
            for surface, texture in zip(level, textures, strict=True)
            if len(surface.triangles)
        ]
        for level in levels
    ]
