"""Props, vehicles and buildings: a glTF file at life size, standing on the ground and facing +x."""

from dataclasses import dataclass, replace

import numpy as np

from pedspec.backend.assets import fault
from pedspec.model.arrays import Floats
from pedspec.model.spec import Asset
from pedspec.model.surface import Surface, joined, reduced, side_by_side, turn_about, with_backs
from pedspec.world.assets.bones import LIMBS, recognised
from pedspec.world.assets.gltf import Gltf

REACH_M = (20.0, 45.0)  # where each level of detail gives way to the next
_TRIANGLES = (12_000, 3000, 1200)  # the most in each level of detail
# Of a model's longest side: the least, a usual one, and the most.
_SIZES_M = {"prop": (0.15, 1.5, 12.0), "vehicle": (2.0, 4.4, 13.0), "building": (4.0, 14.0, 80.0)}
# Rows are ahead, left and up. glTF faces +z; a model that was left z up faces -y, as in Blender.
_AXES = {"y": np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]]), "z": np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])}


@dataclass(frozen=True, eq=False)
class Model:
    """Its box is centred over the origin."""

    levels: tuple[tuple[Surface, ...], ...]  # finest first; a surface for each texture, and one in all for a vehicle
    size_m: tuple[float, float, float]

    def extent_m(self, below_m: float) -> tuple[Floats, Floats]:
        """The lowest and highest (x, y) of the triangles that reach under this height."""
        corners = np.vstack([surface.positions[surface.triangles] for surface in self.levels[0]])
        low = corners[corners[..., 2].min(axis=1) < below_m, :, :2].reshape(-1, 2)
        return low.min(axis=0), low.max(axis=0)


def read_model(asset: Asset) -> Model:
    by_picture: dict[int, list[Surface]] = {}
    gltf = Gltf(asset)
    if LIMBS.keys() <= recognised([gltf.nodes[node].get("name", "") for node in gltf.bones], {}).keys():
        raise fault(asset, f"it has a person's rig, and as a {asset.kind} would have no label", "Use `kind: body`.")
    for surface in gltf.surfaces():
        picture = surface.picture
        by_picture.setdefault(id(picture if picture is None else picture.base), []).append(surface)
    if not by_picture:
        raise fault(asset, "it has no triangles", "Export it with its meshes.")
    surfaces = [joined(group) for group in by_picture.values()]
    if asset.kind == "vehicle" and len(surfaces) > 1:
        # One mesh, because a vehicle's label is that of one run of triangles.
        sizes = [16 if surface.picture is None else 512 for surface in surfaces]
        surfaces = [joined(side_by_side(surfaces, sizes, 512)[1])]

    turn = turn_about(2, np.radians(asset.turn)) @ _AXES[asset.up]
    points = np.vstack([surface.positions for surface in surfaces]) @ turn.T * asset.scale
    low, high = points.min(axis=0), points.max(axis=0)
    _check_size(asset, high - low)
    foot = (*(low + high)[:2] / 2, low[2])
    surfaces = [
        replace(surface, positions=surface.positions @ turn.T * asset.scale - foot, normals=surface.normals @ turn.T)
        for surface in surfaces
    ]
    count = sum(len(surface.triangles) for surface in surfaces)
    levels = []
    for most in _TRIANGLES:
        surfaces = [reduced(part, max(100, most * len(part.triangles) // count)) for part in surfaces]
        count = max(1, sum(len(surface.triangles) for surface in surfaces))
        levels.append(tuple(with_backs(surfaces)))
    return Model(tuple(levels), tuple((high - low).tolist()))


def _check_size(asset: Asset, size_m: Floats) -> None:
    length_m, width_m, height_m = size_m.tolist()
    found = f"it is {length_m:.3g} m long, {width_m:.3g} m wide and {height_m:.3g} m tall"
    least_m, usual_m, most_m = _SIZES_M[asset.kind]
    if not least_m <= size_m.max() <= most_m:
        scale = asset.scale * usual_m / max(size_m.max(), 1e-9)
        hint = f"`scale: {scale:.3g}` makes its longest side {usual_m:g} m."
        raise fault(asset, f"{found}, and a {asset.kind} measures {least_m:g} to {most_m:g} m", hint)
    if asset.kind == "vehicle" and height_m > max(length_m, width_m):
        raise fault(asset, f"{found}, so it stands on end", f"Give it `up: {'z' if asset.up == 'y' else 'y'}`.")
    if asset.kind == "vehicle" and width_m > length_m:
        raise fault(asset, f"{found}, so it stands sideways", "Give it `turn: 90` or `turn: -90`.")
