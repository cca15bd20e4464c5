"""The lamps that light a world, as spotlights. They are found in its triangles, so they move with the street."""

import math
from dataclasses import dataclass

import numpy as np

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.light import Lighting
from pedspec.model.materials import INDEX
from pedspec.model.mesh import Mesh
from pedspec.model.spec import Vec3
from pedspec.model.world import World
from pedspec.world.light.lighting import scaled
from pedspec.world.textures.cells import MARGIN, cell, names

_OWN_HEADLIGHTS_M = (1.2, 0.0, 0.75)
_DIP = 0.05  # how far a low beam falls in a metre
_CLEARANCE_M = 0.3  # from a lamp's own glass, which would shade it
_WHITEST_SIGNAL = 0.2  # a traffic light has next to none of one primary


@dataclass(frozen=True)
class Lamp:
    """A spotlight that fades smoothly, in the cosine, from its axis to its rim."""

    position_m: Vec3
    direction: Vec3  # a unit vector
    color: Vec3  # the radiance of a white matt surface that faces it, 1 m along its axis
    half_angle_rad: float  # to the rim
    flatness: float = 1.0  # a level beam is this many times as wide as it is tall
    own: bool = False  # on the rig's vehicle, so that retro-reflectors send it back to the cameras


def lamps_of(world: World, lighting: Lighting) -> list[Lamp]:
    """The rig's headlights first. A vehicle's pair counts as one lamp."""
    if lighting.lamp_level == 0:
        return []
    # The second is the light that strays above and beside the beam.
    lamps = [
        _low_beam(_OWN_HEADLIGHTS_M, 0, lighting, own=True),
        Lamp(_OWN_HEADLIGHTS_M, (1, 0, 0), scaled(lighting.headlight, 0.05), math.radians(75), 1.6, own=True),
    ]
    for mesh in world.street:
        for rows in _props_with(mesh, "lamp"):
            if mesh.colors[rows].min() > _WHITEST_SIGNAL:
                x_m, y_m, _ = mesh.positions[rows].mean(axis=0).tolist()
                place_m = x_m, y_m, float(mesh.positions[rows, 2].min()) - _CLEARANCE_M
                lamps.append(Lamp(place_m, (0, 0, -1), lighting.street_lamp, math.radians(89)))
        for rows in _props_with(mesh, "lit_car_lens"):
            front = _on_head_lamp(mesh.uvs[rows])
            if front.any() and not front.all():
                ahead_m, behind_m = (mesh.positions[rows[end]].mean(axis=0) for end in (front, ~front))
                yaw_rad = math.atan2(*(ahead_m - behind_m)[[1, 0]].tolist())
                x_m, y_m, z_m = ahead_m.tolist()
                place_m = x_m + _CLEARANCE_M * math.cos(yaw_rad), y_m + _CLEARANCE_M * math.sin(yaw_rad), z_m
                lamps.append(_low_beam(place_m, yaw_rad, lighting))
    return lamps


def _low_beam(position_m: Vec3, yaw_rad: float, lighting: Lighting, own: bool = False) -> Lamp:
    level = math.sqrt(1 - _DIP**2)
    direction = level * math.cos(yaw_rad), level * math.sin(yaw_rad), -_DIP
    return Lamp(position_m, direction, lighting.headlight, math.radians(30), 4.5, own)


def _props_with(mesh: Mesh, material: str) -> list[Ints]:
    """The vertices of that material, a prop at a time."""
    rows = np.flatnonzero(mesh.materials == INDEX[material])
    if not len(rows):
        return []
    props = np.searchsorted(np.cumsum([part[1] for part in mesh.parts]), rows, side="right")
    return np.split(rows, np.flatnonzero(np.diff(props)) + 1)


def _on_head_lamp(uvs: Floats) -> Bools:
    cells = np.array([cell("fittings", name) for name in names("fittings") if name.endswith("head_lamp")])
    inside = (uvs[:, None] > cells[:, :2] - MARGIN) & (uvs[:, None] < cells[:, 2:] + MARGIN)
    return inside.all(axis=2).any(axis=1)
