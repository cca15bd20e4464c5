"""Imported clothes, shoes, hair and the like, added to a figure that is dressed already."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from pedspec.backend.makehuman import HAIRY
from pedspec.model.arrays import Bools, Floats
from pedspec.model.figure import BONE, Figure, Level, strongest_bones
from pedspec.model.surface import Surface, side_by_side, texels_at, tinted, two_sided
from pedspec.people.altering import keeping, made_of, with_surfaces

_MATERIALS = {"clothes": "cloth", "shoes": "leather", "eyes": "eye"} | dict.fromkeys(HAIRY, "hair")
_TILE_COLUMNS = {"clothes": 512, "shoes": 128, "hair": 256}
_UNDER_M = (0.013, 0.018, 0.028)  # how far under an added garment the outfit lies, at each level of detail
_REACH_M = 0.1
_SOCK = 0.45  # of a shoe's size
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
        elif kind == "shoes":
            levels[index] = _in_shoes(levels[index], surface)
        elif kind == "clothes":
            armpit_m = figure.skeleton.joints[BONE["upper_arm_l"], 2] - 0.1 * figure.scale
            levels[index] = _tucked(levels[index], surface, _UNDER_M[index] * figure.scale, armpit_m)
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
    picture = (color * streaks[None, :, None]).clip(0, 255).round().astype(np.uint8)
    return replace(surface, colors=np.ones_like(surface.colors), picture=picture)


def _shoe(level: Level, leg: list[int]) -> Bools:
    return made_of(level, "leather") & (level.influence[leg].sum(axis=0) > 0.9)


def _in_shoes(level: Level, shoes: Surface) -> Level:
    """Shoes differ too much in shape for one to follow another, so the figure's own shrink inside."""
    positions = level.positions.copy()
    for leg in _LIMBS[2:]:
        own, new = _shoe(level, leg), shoes.positions[shoes.weights[:, leg].sum(axis=1) > 0.5]
        if own.any() and len(new):
            middle = np.array([*(new.min(axis=0) + new.max(axis=0))[:2] / 2, np.quantile(new[:, 2], 0.4)])
            positions[own] = _SOCK * (positions[own] - positions[own].mean(axis=0)) + middle
    return replace(level, positions=positions)


def _tucked(level: Level, garment: Surface, under_m: float, armpit_m: float) -> Level:
    """Where the garment covers the outfit, the outfit is drawn in under it and moves as it does."""
    positions, weights, skin = level.positions.copy(), level.influence.T.copy(), made_of(level, "skin")
    shoes = _shoe(level, _LIMBS[2] + _LIMBS[3])
    arms, hands = (
        weights[:, _LIMBS[0] + _LIMBS[1]].sum(axis=1),
        weights[:, [BONE["hand_l"], BONE["hand_r"]]].sum(axis=1),
    )
    of_head = made_of(level, "hair", "eye") | (weights[:, BONE["head"]] > 0.1) | (skin & (arms < 0.5))
    rows = np.flatnonzero(~shoes & ~of_head & (hands < 0.5))
    # Points all over the garment's triangles, which may be much larger than the outfit's.
    mixes = np.array([(4, 1, 1), (1, 4, 1), (1, 1, 4), (2, 2, 2)]) / 6
    points, normals, pulls = (
        (mixes @ values[garment.triangles]).reshape(-1, values.shape[1])
        for values in (garment.positions, garment.normals, garment.weights)
    )
    tree = KDTree(_place(points, normals, pulls, armpit_m))
    distances_m, nearest = tree.query(_place(positions[rows], level.mesh.normals[rows], weights[rows], armpit_m))
    offsets = positions[rows] - points[nearest]
    above_m = (offsets * normals[nearest]).sum(axis=1)
    aside_m = np.linalg.norm(offsets - above_m[:, None] * normals[nearest], axis=1)
    covered = (distances_m < _REACH_M) & (aside_m < 1.5 * under_m + 0.8 * np.abs(above_m) * ~skin[rows])
    depth_m = np.where(skin[rows], 0.6 * under_m, under_m)
    positions[rows] -= normals[nearest] * (covered * (above_m + depth_m).clip(0))[:, None]
    cloth = covered & ~skin[rows]
    weights[rows[cloth]] = pulls[nearest[cloth]]
    bones, shares = strongest_bones(weights)
    return replace(level, positions=positions, bones=bones, weights=shares)


def _place(points: Floats, normals: Floats, weights: Floats, armpit_m: float) -> Floats:
    """With the way that each faces and its limb, so that a sleeve is never taken for the side that it hangs by."""
    apart = 0.15 * ((armpit_m - points[:, 2]) / 0.08).clip(0, 1)
    pulls = (apart, apart, 0.03, 0.03)
    limbs = (pull * weights[:, limb].sum(axis=1) for pull, limb in zip(pulls, _LIMBS, strict=True))
    return np.column_stack([points, 0.03 * normals, *limbs])
