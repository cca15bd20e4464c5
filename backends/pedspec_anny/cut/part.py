"""Pieces of a figure at one level of detail, and how they are joined into it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pedspec.model.arrays import Floats, Ints
from pedspec.model.figure import BONE, Level, strongest_bones
from pedspec.model.materials import INDEX
from pedspec_anny.atlas import TILES

MIRROR = np.array([1, -1, 1], np.float32)
_OTHER_SIDE = [BONE[name[:-1] + {"_l": "r", "_r": "l"}.get(name[-2:], name[-1])] for name in BONE]


@dataclass(frozen=True)
class Finish:
    tile: str
    material: str
    reflectance: float


@dataclass(frozen=True, eq=False)
class Part:
    finish: Finish
    positions: Floats  # (V, 3)
    normals: Floats  # (V, 3)
    uvs: Floats  # (V, 2) within the tile
    shade: Floats  # (V,)
    weights: Floats  # (V, B)
    triangles: Ints  # (T, 3)

    def mirrored(self) -> "Part":
        return replace(
            self,
            positions=self.positions * MIRROR,
            normals=self.normals * MIRROR,
            weights=self.weights[:, _OTHER_SIDE],
            triangles=self.triangles[:, ::-1],
        )


def bone_weights(shape: tuple[int, ...], base: str, **others: Floats | float) -> Floats:
    """(*shape, B) weights that start on `base`. Each further bone, in turn, takes its share of what is there."""
    weights = np.zeros((*shape, len(BONE)), np.float32)
    left: Floats | float = 1.0
    for name, share in reversed(others.items()):
        weights[..., BONE[name]] = left * share
        left = left * (1 - share)
    weights[..., BONE[base]] = left
    return weights


def join(parts: Sequence[Part], scale: float) -> Level:
    counts = [len(part.positions) for part in parts]
    starts = np.cumsum([0, *counts[:-1]])
    bones, weights = strongest_bones(np.vstack([part.weights for part in parts]))
    return Level(
        positions=(np.vstack([part.positions for part in parts]) * scale).astype(np.float32),
        normals=np.vstack([part.normals for part in parts]).astype(np.float16),
        uvs=np.rint(65535 * np.vstack([TILES[part.finish.tile].place(part.uvs) for part in parts])).astype(np.uint16),
        shade=np.rint(255 * np.concatenate([part.shade for part in parts]).clip(0, 1)).astype(np.uint8),
        materials=np.repeat([INDEX[part.finish.material] for part in parts], counts).astype(np.uint8),
        reflectance=np.repeat([round(255 * part.finish.reflectance) for part in parts], counts).astype(np.uint8),
        bones=bones,
        weights=weights,
        triangles=np.vstack([part.triangles + start for part, start in zip(parts, starts, strict=True)]).astype(
            np.uint16
        ),
    )
