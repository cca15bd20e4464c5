"""The user's MakeHuman assets, fitted to a body.

Each is tied to the plain base mesh once, by its own file's rule, and brought into a figure's rest pose. From there
every vertex follows the skin that is nearest to it, as each body departs from the plain one.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.spatial import KDTree

from pedspec.backend.assets import fault, load
from pedspec.backend.makehuman import HAIRY, Wearable, read_wearable
from pedspec.model.arrays import Floats, Ints
from pedspec.model.assets import OpenAsset
from pedspec.model.figure import BONE
from pedspec.model.spec import Asset
from pedspec.model.surface import Surface, cut_out, reduced, smooth_normals
from pedspec_anny.kit.relax import relax
from pedspec_anny.kit.source import BaseMesh, read_base_mesh
from pedspec_anny.physique import Physique

# The most triangles at each level of detail. What has none at a level is too small to show from there.
_TRIANGLES = {
    "clothes": (6000, 1600, 550),
    "shoes": (900, 260, 90),
    "hair": (5000, 900, 280),
    "eyebrows": (1200, 0, 0),
    "eyelashes": (800, 0, 0),
    "eyes": (400, 0, 0),
}
_NEAREST = 8
_HAIR_CUTOFF = 0.3  # single hairs are finer than any triangle, so a thin cover counts
# The figure's bone that takes over each bone of MakeHuman's game rig, by the start of its name. The rest are fingers.
_BONES = {
    **{"pelvis": "pelvis", "spine_01": "pelvis", "spine_02": "spine", "spine_03": "chest", "clavicle": "chest"},
    **{"neck": "neck", "head": "head", "upperarm": "upper_arm", "lowerarm": "forearm"},
    **{"thigh": "thigh", "calf": "calf", "foot": "foot", "ball": "toes"},
}


@dataclass(frozen=True, eq=False)
class _Tied:
    """One level of detail on the plain body. Only the left half of a body is at rest, so the right is its mirror."""

    surface: Surface
    skin: Ints  # (V, _NEAREST) vertices of the body
    shares: Floats  # (V, _NEAREST)
    offsets: Floats  # (V, 3) from there, on the left half


def fitted(worn: OpenAsset, body: Physique) -> list[Surface]:
    """At life size, for each level of detail at which it shows."""
    mesh, plain = _base()
    skin = plain[: mesh.quads.max() + 1]
    on_head = worn.asset.kind not in ("clothes", "shoes")
    rows = np.flatnonzero((mesh.weights[: len(skin), list(mesh.bones).index("head")] > 0.9) | (not on_head))
    rows = rows[skin[rows, 1] >= 0]
    growth = np.ptp(body.points[rows, 2]) / np.ptp(skin[rows, 2])
    levels = []
    for tied in worn.once(_tie, lambda: _tie(worn.asset, load(read_wearable, worn))):
        positions = np.einsum("vk,vki->vi", tied.shares, body.points[tied.skin]) + tied.offsets * growth
        positions[:, 1] *= np.where(tied.surface.positions[:, 1] < 0, -1, 1)
        levels.append(replace(tied.surface, positions=positions * body.scale))
    return levels


@cache
def _base() -> tuple[BaseMesh, Floats]:
    mesh = read_base_mesh()
    return mesh, relax(mesh, mesh.positions)


def _tie(asset: Asset, worn: Wearable) -> list[_Tied]:
    mesh, plain = _base()
    positions: Floats = worn.fit(mesh.positions[:, [1, 2, 0]] * 10, asset.scale)[:, [2, 0, 1]] / 10
    pulls = np.einsum("vk,vkb->vb", worn.shares.clip(0), mesh.weights[worn.anchors])
    pulls[:, list(mesh.bones).index("pelvis")] += 1e-6  # some helper vertices belong to no bone
    pulls /= pulls.sum(axis=1, keepdims=True)
    positions = _at_rest(mesh, positions, pulls)
    # Normals are shared across the texture's seams.
    _, first, welded = np.unique(positions, axis=0, return_index=True, return_inverse=True)
    normals = smooth_normals(positions[first], welded.ravel()[worn.triangles])[welded.ravel()]
    colors, weights = np.tile(worn.color, (len(positions), 1)), pulls @ _figure_bones(mesh)
    if asset.kind != "clothes" and (weights[:, [BONE["thigh_l"], BONE["thigh_r"]]].sum(axis=1) > 0.9).any():
        raise fault(asset, f"it covers the thighs, as no {asset.kind} would", "Give it `kind: clothes`.")
    picture = None if worn.picture is None else worn.picture[..., :3]
    surface = Surface(positions, normals, worn.uvs, colors, weights, worn.triangles, picture)
    if worn.transparent and worn.picture is not None:
        surface = cut_out(surface, worn.picture[..., 3], _HAIR_CUTOFF if asset.kind in HAIRY else 0.5)

    left = np.flatnonzero(mesh.positions[: mesh.quads.max() + 1, 1] > -1e-4)
    # At rest a hand lies by a thigh, and must not draw its trousers along.
    arm = [BONE[f"{bone}_{side}"] for bone in ("upper_arm", "forearm", "hand") for side in "lr"]
    tree = KDTree(np.column_stack([plain[left], 0.2 * (mesh.weights[left] @ _figure_bones(mesh))[:, arm].sum(axis=1)]))
    levels = []
    for most in filter(None, _TRIANGLES[asset.kind]):
        level = reduced(surface, most)
        folded = level.positions * np.where(level.positions[:, 1:2] < 0, (1, -1, 1), 1)
        distances, nearest = tree.query(np.column_stack([folded, 0.2 * level.weights[:, arm].sum(axis=1)]), _NEAREST)
        shares = 1 / (distances + 0.002) ** 2
        shares /= shares.sum(axis=1, keepdims=True)
        levels.append(
            _Tied(level, left[nearest], shares, folded - np.einsum("vk,vki->vi", shares, plain[left[nearest]]))
        )
    return levels


def _at_rest(mesh: BaseMesh, positions: Floats, pulls: Floats) -> Floats:
    """`relax` moves the left limbs, so the right ones are moved in a mirror."""
    names = list(mesh.bones)
    right = np.array([name.endswith("_r") for name in names])
    other_side = [names.index(name[:-2] + {"_l": "_r", "_r": "_l"}.get(name[-2:], name[-2:])) for name in names]
    result = positions.copy()
    for mirror, weights in (((1, 1, 1), pulls), ((1, -1, 1), pulls[:, other_side])):
        left_only = weights * ~right
        left_only[:, names.index("pelvis")] += weights[:, right].sum(axis=1)
        both = replace(mesh, weights=np.vstack([mesh.weights, left_only]))
        moved = relax(both, np.vstack([mesh.positions, positions * mirror]))[len(mesh.positions) :]
        result += moved * mirror - positions
    return result


def _figure_bones(mesh: BaseMesh) -> Floats:
    """(MakeHuman's bones, a figure's)"""
    table = np.zeros((len(mesh.bones), len(BONE)))
    for row, name in enumerate(mesh.bones):
        bone = next((bone for start, bone in _BONES.items() if name.startswith(start)), "hand")
        table[row, BONE[bone if bone in BONE else bone + name[-2:]]] = 1
    return table
