"""A world, its light and a view as the dictionaries and arrays that Blender's process takes."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from pedspec.backend.lamps import Lamp, lamps_of
from pedspec.backend.rendering import base_exposure
from pedspec.model.arrays import Floats, Ints
from pedspec.model.geometry import optical_from_vehicle
from pedspec.model.light import ROAD_LEVEL_M, Lighting
from pedspec.model.materials import LAYERS, MATERIALS
from pedspec.model.mesh import Mesh
from pedspec.model.spec import Camera
from pedspec.model.world import Pedestrian, World
from pedspec.streams import stream

_RADIANCES = ("sun", "ambient", "zenith", "horizon", "aureole", "cloud_lit", "cloud_shade")
_OPTICAL_FROM_BLENDER = np.diag([1, -1, -1, 1])  # Blender's cameras look along -z, with y up
_LOW_SUN = 0.3  # the sine of its elevation


def materials() -> list[dict[str, Any]]:
    return [
        asdict(material) | {"tile_m": LAYERS[material.layer].tile_m, "translucent": material.name == "foliage"}
        for material in MATERIALS
    ]


def street(world: World) -> dict[str, Any]:
    """One mesh, which Cycles indexes better than many that overlap. Imported textures take the slots after ours."""
    textures = {mesh.texture.key: mesh.texture.pixels for mesh in world.street if mesh.texture}
    slot_of = {key: slot for slot, key in enumerate(textures, len(MATERIALS))}
    slots = [
        np.full(len(mesh.positions), slot_of[mesh.texture.key]) if mesh.texture else mesh.materials
        for mesh in world.street
    ]
    joined = _joined(world.street)
    return joined | {
        "slots": _stacked(slots, (), np.int32)[joined["triangles"][:, 0]],
        "finishes": _finishes(world.street, "glow") if textures else None,
        "textures": list(textures.items()),
    }


def person(pedestrian: Pedestrian) -> dict[str, Any]:
    return _joined([pedestrian.mesh]) | {
        "slots": None,
        "finishes": _finishes([pedestrian.mesh], "retro"),
        "atlas": (pedestrian.atlas_key, pedestrian.atlas),
    }


def light(world: World, lighting: Lighting) -> dict[str, Any]:
    """Exposed already, so that the denoiser and the clamp on fireflies treat a night as they do a day."""
    exposure = base_exposure(lighting)
    described = asdict(lighting) | {name: exposure * np.array(getattr(lighting, name)) for name in _RADIANCES}
    described["weather"]["road_level_m"] = ROAD_LEVEL_M
    panorama = lighting.panorama
    return described | {
        "panorama": panorama and vars(panorama) | {"gain": exposure * panorama.gain},
        "hdri": _hdri(lighting),
        "pattern": np.array(lighting.pattern),
        "sharp_sun": not lighting.overcast,
        "glow": exposure * lighting.lamp_level * np.array(lighting.lamp_color),
        "lamps": [
            asdict(lamp) | {"color": exposure * np.array(lamp.color), "pose": _lamp_pose(lamp)}
            for lamp in lamps_of(world, lighting)
        ],
        "seed": int(stream("cycles", repr(lighting.pattern)).integers(2**31)),
    }


def view(camera: Camera) -> dict[str, Any]:
    pose = np.linalg.inv(optical_from_vehicle(camera)) @ _OPTICAL_FROM_BLENDER
    return {name: getattr(camera, name) for name in ("name", "size_px", "focal_px", "center_px")} | {"pose": pose}


def _hdri(lighting: Lighting) -> str:
    """Which of Blender's own is most like this sky."""
    if lighting.lamp_level > 0 and not any(lighting.sun):
        return "night"
    if lighting.overcast:
        return "city"
    return "sunset" if lighting.sun_direction[2] < _LOW_SUN else "sunrise"


def _lamp_pose(lamp: Lamp) -> Floats:
    """(4, 4). A spot shines along -z, and squeezing its y flattens the beam."""
    back = -np.array(lamp.direction, float)
    across = np.cross((0, 0, 1), back) if back[:2].any() else np.array([1.0, 0, 0])
    across /= np.linalg.norm(across)
    pose = np.eye(4)
    pose[:3] = np.column_stack([across, np.cross(back, across) / lamp.flatness, back, lamp.position_m])
    return pose


def _joined(meshes: Sequence[Mesh]) -> dict[str, Any]:
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)]).tolist()
    triangles = [mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)]
    arrays = {
        name: _stacked([getattr(mesh, name) for mesh in meshes], (3,)) for name in ("positions", "normals", "colors")
    }
    return {
        **arrays,
        "uvs": _stacked([mesh.uvs * (1, -1) + (0, 1) for mesh in meshes], (2,)),  # Blender's v runs upwards
        "triangles": _one_sided(_stacked(triangles, (3,), np.int32), arrays["positions"]),
    }


def _one_sided(triangles: Ints, positions: Floats) -> Ints:
    """Cycles draws both sides of a triangle, and one that is given again for its back would stand in its own shadow."""
    places = np.unique(positions, axis=0, return_inverse=True)[1].ravel()  # a back may have vertices of its own
    corners = np.sort(places[triangles], axis=1)
    order = np.lexsort(corners.T)
    return np.delete(triangles, order[1:][~np.diff(corners[order], axis=0).any(axis=1)], axis=0)


def _finishes(meshes: Sequence[Mesh], third: str) -> Floats:
    """(V, 3), for meshes whose one texture covers many materials."""
    table = np.array([(each.roughness, each.metallic, getattr(each, third)) for each in MATERIALS])
    return _stacked([table[mesh.materials] for mesh in meshes], (3,))


def _stacked(parts: Sequence[Any], row: tuple[int, ...], dtype: type[np.generic] = np.float32) -> Any:
    return np.concatenate([np.zeros((0, *row), dtype), *parts], dtype=dtype, casting="unsafe")
