"""A rigged glTF pedestrian, without its head, and the proof that it is dressed."""

from dataclasses import dataclass, replace

import numpy as np

from pedspec.backend.assets import fault
from pedspec.model.arrays import Bools, Floats, Image, Ints
from pedspec.model.geometry import face_normals
from pedspec.model.spec import Asset
from pedspec.model.surface import Surface, joined, reduced, sampled, side_by_side, tinted, with_backs
from pedspec.world.assets.bones import BONES, map_bones, upright
from pedspec.world.assets.gltf import Gltf
from pedspec.world.assets.skin import like_any_skin, like_skin

_TRIANGLES = (9000, 3200, 1700)  # the most in each level of detail
_ATLAS_ROWS = 512
_MOST_PICTURES = 16
# Parts that must be covered: from and to, where the hip joints are 0 and the shoulders 1, and how much may look bare.
_COVERED = {"hips": (-0.22, 0.2, 0.1), "trunk": (0.2, 0.8, 0.15)}
_MOST_SKIN_COLORED = 0.8  # of the hips, whatever the colour of the face


@dataclass(frozen=True, eq=False)
class BaseBody:
    """In a figure's axes, in its own rest pose, standing on z = 0 with its head's joint at z = 1."""

    levels: tuple[Surface, ...]  # finest first, with one picture; weights are by `bones.BONES`
    joints: dict[str, Floats]
    skin: Floats  # (3,) sRGB


def read_body(asset: Asset) -> BaseBody:
    surfaces, joints = _rigged(asset)
    if len(surfaces) > _MOST_PICTURES:
        raise fault(asset, f"it has over {_MOST_PICTURES} textures and colours", "Bake them into fewer.")
    sizes = [_ATLAS_ROWS if surface.picture is not None and surface.picture.size > 3 else 16 for surface in surfaces]
    atlas, surfaces = side_by_side(surfaces, sizes, _ATLAS_ROWS)
    whole = joined(surfaces)
    skin = _face_color(asset, whole, atlas, joints)
    colors = sampled(whole, atlas)
    bare = np.asarray(like_skin(colors, skin).mean(axis=1))
    hip_z, shoulder_z = joints["thigh_l"][2], joints["upper_arm_l"][2]
    tests = [(part, bare, most) for part, (_, _, most) in _COVERED.items()]
    for part, suspect, most in (*tests, ("hips", like_any_skin(colors).mean(axis=1), _MOST_SKIN_COLORED)):
        heights = hip_z + (shoulder_z - hip_z) * np.linspace(*_COVERED[part][:2], 12)
        if (share := _bare_share(whole, np.asarray(suspect), heights, 0.6 * joints["upper_arm_l"][1])) > most:
            message = f"{share:.0%} of its {part} is open or has the colour of skin, so it may not be dressed"
            raise fault(asset, message, "Use a model in opaque clothes whose colours differ from skin's.")

    _, y, z = whole.positions[whole.triangles].mean(axis=1).T
    head = whole.weights[whole.triangles, BONES.index("head")].mean(axis=1) > 0.5
    neck = (z > shoulder_z) & (np.abs(y) < 0.5 * joints["upper_arm_l"][1]) & (bare > 0.5)
    # A body that was left whole under its clothes could show through them once it is coarsened.
    ends = np.cumsum([len(surface.triangles) for surface in surfaces])[:-1]
    of_skin = np.concatenate([np.full(len(part), part.mean() > 0.5) for part in np.split(bare, ends)])
    under = of_skin & (bare > 0.5) & ~_of_arms(whole)
    under &= (z > hip_z + _COVERED["hips"][0] * (shoulder_z - hip_z)) & (z < hip_z + 0.8 * (shoulder_z - hip_z))
    headless = whole.keeping(whole.triangles[~(head | neck | under)])
    return BaseBody(tuple(with_backs([reduced(headless, most)])[0] for most in _TRIANGLES), joints, skin)


def _rigged(asset: Asset) -> tuple[list[Surface], dict[str, Floats]]:
    """A surface for each texture and colour. A bone that a figure lacks hands its weights to the one above it."""
    gltf = Gltf(asset)
    nodes = gltf.bones
    if not nodes:
        raise fault(asset, "it has no rig", "Export it with its skin and skeleton.")
    named = map_bones(asset, [gltf.nodes[node].get("name", "") for node in nodes])
    own = {nodes[place]: BONES.index(bone) for bone, place in named.items()}
    shares = np.zeros((len(gltf.nodes), len(BONES)))
    for node in gltf.scene_from_node:
        inherits = node not in own and node in gltf.parents
        shares[node] = shares[gltf.parents[node]] if inherits else np.eye(len(BONES))[own.get(node, 0)]
    groups: dict[tuple[object, ...], list[Surface]] = {}
    for surface in gltf.surfaces(shares):
        hue = surface.colors.max(axis=0) / max(surface.colors.max(), 1e-6)
        picture = surface.colors.max() if surface.picture is None else id(surface.picture.base)
        groups.setdefault((picture, *hue.round(2)), []).append(surface)
    surfaces = [tinted(joined(group)) for group in groups.values()]

    joints = {bone: gltf.scene_from_node[nodes[place]][:3, 3] for bone, place in named.items()}
    axes = upright(joints)
    origin = axes @ (joints["thigh_l"] + joints["thigh_r"]) / 2
    origin[2] = min((surface.positions @ axes[2]).min() for surface in surfaces)
    size = axes[2] @ joints["head"] - origin[2]
    return [
        replace(surface, positions=(surface.positions @ axes.T - origin) / size, normals=surface.normals @ axes.T)
        for surface in surfaces
    ], {bone: (axes @ joint - origin) / size for bone, joint in joints.items()}


def _face_color(asset: Asset, body: Surface, atlas: Image, joints: dict[str, Floats]) -> Floats:
    """That of the cheeks and the nose, seen from in front."""
    heights = joints["head"][2] + np.linspace(-0.008, 0.022, 8)
    met = _outermost(body, np.ones(len(body.triangles), bool), heights, 0.022, 1)
    if (met < 0).mean() > 0.5:
        raise fault(asset, "it has no face by its head's bone", "Export it with its head, or correct `bones.head`.")
    return np.median(sampled(body, atlas)[met[met >= 0]].reshape(-1, 3), axis=0)


def _of_arms(body: Surface) -> Bools:
    arms = [bone.startswith(("upper_arm", "forearm", "hand")) for bone in BONES]
    return body.weights[:, arms].sum(axis=1)[body.triangles].mean(axis=1) > 0.5


def _bare_share(body: Surface, bare: Floats, heights: Floats, half_width: float) -> float:
    """Seen from in front or from behind, whichever is worse. A gap between the legs is no part of it."""
    views = (_outermost(body, ~_of_arms(body), heights, half_width, sign) for sign in (1, -1))
    return max(float(bare[met[met >= 0]].mean()) if (met >= 0).mean() > 0.5 else 1.0 for met in views)


def _outermost(body: Surface, chosen: Bools, heights: Floats, half_width: float, sign: int) -> Ints:
    """The first triangle that each of a grid of rays along x meets, from ahead (1) or behind (-1); -1 for none."""
    corners, areas = body.positions[body.triangles], face_normals(body.positions, body.triangles)[:, 0]
    met = []
    for z in heights:
        rows = np.flatnonzero(
            chosen & (sign * areas > 0) & (corners[..., 2].min(1) <= z) & (corners[..., 2].max(1) >= z)
        )
        ys = corners[rows, :, 1] - np.linspace(-half_width, half_width, 16)[:, None, None]
        zs = corners[rows, :, 2] - z
        shares = (np.roll(ys, -1, 2) * np.roll(zs, -2, 1) - np.roll(ys, -2, 2) * np.roll(zs, -1, 1)) / areas[rows, None]
        depths = np.where((shares >= 0).all(axis=2), sign * (shares * corners[rows, :, 0]).sum(axis=2), -np.inf)
        met.append(np.r_[-1, rows][np.column_stack([np.full(len(depths), -1e9), depths]).argmax(axis=1)])
    return np.concatenate(met)
