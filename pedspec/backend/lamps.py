"""The lamps that light a world, as spotlights. They are found in its triangles, so they move with the street."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from pedspec.backend.rendering import built_street
from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.geometry import inverse, transform, unit
from pedspec.model.light import Lighting
from pedspec.model.materials import INDEX, MATERIALS
from pedspec.model.mesh import Mesh
from pedspec.model.spec import Vec3
from pedspec.model.world import World
from pedspec.world.light.lighting import scaled
from pedspec.world.textures.cells import MARGIN, cell, names

_OWN_HEADLIGHTS_M = (1.2, 0.0, 0.75)
_HEADLIGHTS_APART_M = 1.3
_DIP = 0.05  # how far a low beam falls in a metre
_CLEARANCE_M = 0.3  # from a lamp's own glass, which would shade it
_GLOWS = np.array([material.glow for material in MATERIALS])
_ALWAYS_ON = [INDEX["lamp"], INDEX["lit_car_lens"]]  # signals and running lights
_LEVEL_BY_DAY = 0.0012
_SHOP_WINDOWS = np.isin([each.name for each in MATERIALS], ("shopfront", "lit_display", "lit_posters", "showcase"))
_SHOP_M = 8.0  # of frontage that counts as one lamp
_SHOP_COLORS = ((1, 0.8, 0.55), (0.8, 0.92, 1), (1, 0.92, 0.8), (0.85, 1, 0.85), (1, 0.7, 0.4), (1, 0.45, 0.5))
# Of each, 1 m along its axis, as a multiple of `lamp_level`.
_SHOP, _SIGNAL, _TAIL_LAMPS = 1.5, 0.4, (0.25, 0.006, 0.004)


@dataclass(frozen=True)
class Lamp:
    """A spotlight that fades smoothly, in the cosine, from its axis to its rim. It is in the vehicle's frame."""

    position_m: Vec3
    direction: Vec3  # a unit vector
    color: Vec3  # the radiance of a white matt surface that faces it, 1 m along its axis
    half_angle_rad: float  # to the rim
    flatness: float = 1.0  # a level beam is this many times as wide as it is tall
    own: bool = False  # on the rig's vehicle, so that retro-reflectors send it back to the cameras
    apart_m: float = 0.0  # between the two headlights that it stands for


@dataclass(frozen=True, eq=False)
class _Fixture:
    """A lamp as its mesh was built, before the frame says how bright it is."""

    kind: Literal["street", "head", "other"]
    position_m: Floats
    direction: Floats
    color: Vec3 = (1, 1, 1)


def emissions(lighting: Lighting) -> Floats:
    """(materials, 3) the radiance that each gives off, as a multiple of its surface's colour."""
    levels = np.tile(lighting.lamp_level * np.sqrt(lighting.lamp_color), (len(MATERIALS), 1))
    levels[_ALWAYS_ON] = max(lighting.lamp_level, _LEVEL_BY_DAY)
    levels[INDEX["street_lamp"]] = scaled(lighting.lamp_color, lighting.lamp_level * any(lighting.street_lamp))
    return levels * _GLOWS[:, None]


def lamps_of(world: World, lighting: Lighting) -> list[Lamp]:
    """The rig's two beams first. A vehicle's pair of headlights counts as one lamp."""
    if lighting.lamp_level == 0:
        return []
    low = Lamp(_OWN_HEADLIGHTS_M, _dipped(np.array([1, 0, 0])), lighting.headlight, math.radians(30), 4.5)
    low = replace(low, apart_m=_HEADLIGHTS_APART_M)
    # The second is the high beam, or else the light that strays above and beside the low one.
    level, half_angle_deg, flatness = (2.5, 24, 2.0) if lighting.high_beams else (0.05, 75, 1.6)
    high = Lamp(_OWN_HEADLIGHTS_M, (1, 0, 0), scaled(lighting.headlight, level), math.radians(half_angle_deg), flatness)
    lamps = [replace(low, own=True), replace(high, own=True)]
    built, world_from_built = built_street(world)
    for fixtures, matrix in zip(_fixtures(built), inverse(world.world_from_vehicle) @ world_from_built, strict=True):
        for each in fixtures:
            place_m, direction = _vector(transform(matrix, each.position_m)), _vector(matrix[:3, :3] @ each.direction)
            if each.kind == "head":
                lamps.append(replace(low, position_m=place_m, direction=direction))
            elif any(
                color := lighting.street_lamp if each.kind == "street" else scaled(each.color, lighting.lamp_level)
            ):
                lamps.append(Lamp(place_m, direction, color, math.radians(89)))
    return lamps


_known: WeakKeyDictionary[Mesh, list[_Fixture]] = WeakKeyDictionary()  # a clip's frames share their meshes


def _fixtures(built: tuple[Mesh, ...]) -> list[list[_Fixture]]:
    """Of each mesh."""
    _known.update({mesh: list(_fixtures_of(mesh)) for mesh in built if mesh not in _known})
    return [_known[mesh] for mesh in built]


def _fixtures_of(mesh: Mesh) -> Iterator[_Fixture]:
    glowing = np.flatnonzero(_GLOWS.take(mesh.materials))
    if not len(glowing):
        return
    materials = mesh.materials[glowing]
    for rows in _by_prop(mesh, glowing[materials == INDEX["street_lamp"]]):
        place_m = np.append(mesh.positions[rows, :2].mean(axis=0), mesh.positions[rows, 2].min() - _CLEARANCE_M)
        yield _Fixture("street", place_m, np.array([0, 0, -1.0]))
    for rows in _by_prop(mesh, glowing[materials == INDEX["lamp"]]):
        color = mesh.colors[rows[0]]
        yield _spill(mesh, rows, _vector(_SIGNAL * color / max(color.max(), 1e-6)))
    shops = glowing[_SHOP_WINDOWS.take(materials)]
    cells = np.floor(mesh.positions[shops, :2] / _SHOP_M).astype(int) @ (1009, 13)
    for key in np.unique(cells).tolist():
        yield _spill(mesh, shops[cells == key], scaled(_SHOP_COLORS[key % len(_SHOP_COLORS)], _SHOP))
    for rows in _by_prop(mesh, glowing[materials == INDEX["lit_car_lens"]]):
        front = _on_head_lamp(mesh.uvs[rows])
        if front.any() and not front.all():
            ahead_m, behind_m = (mesh.positions[rows[end]].mean(axis=0) for end in (front, ~front))
            forward = _forward(mesh, ahead_m - behind_m)
            yield _Fixture("head", ahead_m + _CLEARANCE_M * forward, np.array(_dipped(forward)))
            yield _Fixture("other", behind_m - _CLEARANCE_M * forward, -forward, _TAIL_LAMPS)


def _spill(mesh: Mesh, rows: Ints, color: Vec3) -> _Fixture:
    """The light of some glowing vertices, out from their surface and downward."""
    direction = unit(mesh.normals[rows].mean(axis=0) - (0, 0, 0.5))
    return _Fixture("other", mesh.positions[rows].mean(axis=0) + 2 * _CLEARANCE_M * direction, direction, color)


def _forward(mesh: Mesh, along_m: Floats) -> Floats:
    """Where a vehicle points. Its tail lamps are not level with its headlights, so the slope is its prop's."""
    pitch_rad = mesh.props[0].tilt_rad[0] if mesh.props else 0.0
    return np.append(unit(along_m[:2]) * math.cos(pitch_rad), -math.sin(pitch_rad))


def _dipped(forward: Floats) -> Vec3:
    return _vector(unit(forward - (0, 0, _DIP)))


def _vector(values: Floats) -> Vec3:
    x, y, z = values.tolist()
    return x, y, z


def _by_prop(mesh: Mesh, rows: Ints) -> list[Ints]:
    """Some rising vertices, a prop at a time."""
    if not len(rows):
        return []
    props = np.searchsorted(np.cumsum([part[1] for part in mesh.parts]), rows, side="right")
    return np.split(rows, np.flatnonzero(np.diff(props)) + 1)


@cache
def _head_lamp_cells() -> Floats:
    return np.array([cell("fittings", name) for name in names("fittings") if name.endswith("head_lamp")])


def _on_head_lamp(uvs: Floats) -> Bools:
    cells = _head_lamp_cells()
    inside = (uvs[:, None] > cells[:, :2] - MARGIN) & (uvs[:, None] < cells[:, 2:] + MARGIN)
    return np.asarray(np.any(np.all(inside, axis=2), axis=1))
