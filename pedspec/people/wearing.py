"""Imported clothes, shoes, hair and the like, added to a figure that is dressed already."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from pedspec.arrays import Floats
from pedspec.assets.makehuman import HAIRY
from pedspec.assets.surface import Surface, side_by_side, texels_at, tinted, two_sided
from pedspec.people.altering import keeping, made_of, with_surfaces
from pedspec.people.figure import BONE, Figure, Level, strongest_bones

_MATERIALS = {"clothes": "cloth", "shoes": "leather", "eyes": "eye"} | dict.fromkeys(HAIRY, "hair")
_TILE_COLUMNS = {"clothes": 512, "shoes": 128, "hair": 256}
_UNDER_M = (0.009, 0.014, 0.022)  # how far under an added garment the outfit lies, at each level of detail
_REACH_M = 0.09
_LIMBS = [
    [BONE[f"{bone}_{side}"] for bone in limb]
    for limb in (("upper_arm", "forearm", "hand"), ("thigh", "calf", "foot", "toes"))
    for side in "lr"
]


def put_on(figure: Figure, kind: str, surfaces: Sequence[Surface]) -> Figure:
    """No triangle of the figure's own outfit is removed. Its hair and its eyes give way to the imported ones."""
    levels = list(figure.levels)
    if kind in HAIRY and surfaces[0].picture is None:
        surfaces = [_in_own_hair_color(figure, surface) for surface in surfaces]
    for index, surface in enumerate(surfaces):
        if kind in ("hair", "eyes"):
            levels[index] = keeping(levels[index], ~made_of(levels[index], _MATERIALS[kind]))
        elif kind in ("clothes", "shoes"):
            levels[index] = _tucked(levels[index], surface, kind, _UNDER_M[index] * figure.scale)
    mapped = [side_by_side([tinted(each)], [_TILE_COLUMNS.get(kind, 64)], len(figure.atlas)) for each in surfaces]
    # Cards of hair are seen from both sides.
    placed = [two_sided(each) if kind in HAIRY else each for _, (each,) in mapped]
    return with_surfaces(replace(figure, levels=tuple(levels)), placed, mapped[0][0], _MATERIALS[kind])


def _in_own_hair_color(figure: Figure, surface: Surface) -> Surface:
    """That of the scalp at the back of the head, where even the bald have hair painted."""
    level = figure.levels[0]
    nape = np.add(figure.landmarks["left_ear_canal"], figure.landmarks["right_ear_canal"]) / 2 - (0.1, 0, -0.02)
    nearest = np.argsort(np.linalg.norm(level.positions - nape, axis=1) + ~made_of(level, "skin"), kind="stable")[:9]
    color = np.median(texels_at(figure.atlas, level.mesh.uvs[nearest]), axis=0)
    streaks = 1 + 0.12 * np.sin(np.arange(128) ** 2.0)
    return replace(surface, colors=np.ones_like(surface.colors), picture=(color * streaks[None, :, None]).clip(0, 255))


def _tucked(level: Level, garment: Surface, kind: str, under_m: float) -> Level:
    """Where the garment covers the outfit, the outfit is drawn in under it and moves as it does."""
    weights = level.influence.T.copy()
    shoes = made_of(level, "leather") & (weights[:, _LIMBS[2] + _LIMBS[3]].sum(axis=1) > 0.9)
    rows = np.flatnonzero(shoes if kind == "shoes" else ~shoes & ~made_of(level, "hair", "eye"))
    rows = rows[weights[rows, BONE["head"]] + weights[rows, BONE["neck"]] < 0.1]
    # Points all over the garment's triangles, which may be much larger than the outfit's.
    mixes = np.array([(4, 1, 1), (1, 4, 1), (1, 1, 4), (2, 2, 2)]) / 6
    points, normals, pulls = (
        (mixes @ values[garment.triangles]).reshape(-1, values.shape[1])
        for values in (garment.positions, garment.normals, garment.weights)
    )
    distances_m, nearest = KDTree(_by_limb(points, pulls)).query(_by_limb(level.positions[rows], weights[rows]))
    offsets = level.positions[rows] - points[nearest]
    above_m = (offsets * normals[nearest]).sum(axis=1)
    aside_m = np.linalg.norm(offsets - above_m[:, None] * normals[nearest], axis=1)
    facing = (normals[nearest] * level.mesh.normals[rows]).sum(axis=1) > 0
    covered = (distances_m < _REACH_M) & (aside_m < 1.5 * under_m + 0.7 * np.abs(above_m)) & facing
    # Bare hands keep their shape beside a cuff.
    covered &= weights[rows][:, [BONE["hand_l"], BONE["hand_r"]]].sum(axis=1) < 0.5
    positions = level.positions.copy()
    positions[rows] -= normals[nearest] * (covered * (above_m + under_m).clip(0))[:, None]
    weights[rows[covered]] = pulls[nearest[covered]]
    bones, shares = strongest_bones(weights)
    return replace(level, positions=positions, bones=bones, weights=shares)


def _by_limb(points: Floats, weights: Floats) -> Floats:
    """With a coordinate for each limb, so that a sleeve is never taken for the side that it hangs by."""
    return np.column_stack([points, *(0.05 * weights[:, limb].sum(axis=1) for limb in _LIMBS)])
