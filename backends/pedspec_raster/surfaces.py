"""Shading a view's triangles."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import moderngl
import numpy as np

from pedspec.backend.lamps import emissions
from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.light import Lighting
from pedspec.model.materials import MATERIALS, ROAD
from pedspec.model.world import Pedestrian
from pedspec_raster.buffers import Part
from pedspec_raster.geometry import Geometry, Group
from pedspec_raster.lamps import LampTable
from pedspec_raster.motion import MOST_MOVERS
from pedspec_raster.programs import UNITS, Program, Programs, new_map
from pedspec_raster.textures import Atlases, Texture, street_texture
from pedspec_raster.views import View, in_view

_FINISHES = np.array([(m.roughness, m.metallic or m.clearness or -m.indoor, m.retro, m.layer) for m in MATERIALS])
_OVER = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE  # of colours, and of alpha
_ON_THE_STREET = ("WET", "SNOW")  # weather that people do not show
# How many lamps light each kind of thing one by one. The street has the lamp map besides.
_LAMPS = {"PERSON": 6, "VEHICLE": 7, "PROP": 2, "GROUND": 0}


@dataclass(frozen=True, eq=False)
class Shot:
    """What the passes of a picture share."""

    uniforms: dict[str, Any]
    defines: tuple[str, ...]
    lamps: LampTable | None
    movers: dict[int, int]  # as `Motion.numbers`


class Surfaces:
    def __init__(self, programs: Programs, geometry: Geometry) -> None:
        self._programs, self._geometry = programs, geometry
        self.atlases = Atlases(programs.context)
        self._finishes = new_map(programs.context, (len(MATERIALS), 2), dtype="f4")

    @cached_property
    def _street(self) -> Texture:
        """A renderer that only finishes another's pictures never needs it."""
        return street_texture(self._programs.context)

    def light(self, lighting: Lighting, exposure: float) -> None:
        glows = np.column_stack([exposure * emissions(lighting), ROAD])
        self._finishes.write(np.array([_FINISHES, glows], np.float32))
        self._finishes.use(UNITS["finishes"])

    def draw(self, shot: Shot, view: View, samples_a_pixel: float, mirrored: bool = False) -> None:
        """Near things first and the ground last, so that little is shaded and then hidden."""
        geometry, context = self._geometry, self._programs.context
        boxes = geometry.boxes
        if mirrored:
            boxes = np.stack([boxes[:, 0] - (boxes[:, 1] - boxes[:, 0] + 8) * (0, 0, 1), boxes[:, 1]], axis=1)
        apart_m = np.linalg.norm(view.eye.clip(boxes[:, 0], boxes[:, 1]) - view.eye, axis=1)
        order = np.argsort(apart_m, kind="stable")
        shown = in_view(view.clip_from_world, boxes)
        vehicle = np.array([group.actor is not None for group in geometry.groups], bool)[geometry.group_of]
        vehicle &= ~geometry.person & ~geometry.ground
        prop = ~(geometry.person | vehicle | geometry.ground)

        def draw(kind: str, chosen: Bools, part: Part) -> None:
            pieces: Ints = order[(shown & chosen)[order]]
            program = None
            for number, indices in geometry.runs(pieces, part):
                program = program or self._program(shot, kind, part, mirrored)
                group, its_own = geometry.groups[number], geometry.group_of == number
                if isinstance(group.actor, Pedestrian):
                    samples_a_metre = samples_a_pixel * max(view.camera.focal_px) / (apart_m[its_own][0] + 1e-3)
                    self.atlases.of(group.actor, samples_a_metre).use(UNITS["layers"])
                else:
                    own = group.texture
                    (self.atlases.of_model(own.key, own.pixels) if own else self._street).use(UNITS["layers"])
                program.set(_of_group(group, shot, shot.movers.get(number, 0), geometry.boxes[its_own][0], kind))
                group.buffers.draw(program, indices)

        draw("PERSON", geometry.person, "opaque")
        for kind, chosen in (("VEHICLE", vehicle), ("PROP", prop)):
            draw(kind, chosen, "glossy")
            draw(kind, chosen, "matt")
        if not mirrored:
            draw("GROUND", geometry.ground, "opaque")
        # Glass comes last, over what it shows, and leaves that its number.
        context.enable(moderngl.BLEND)
        context.blend_func = _OVER  # type: ignore[assignment]
        draw("VEHICLE", prop | vehicle, "clear")
        context.disable(moderngl.BLEND)

    def _program(self, shot: Shot, kind: str, part: Part, mirrored: bool) -> Program:
        defines = [name for name in shot.defines if kind != "PERSON" or name not in _ON_THE_STREET]
        # Linking takes a third of a second, so a vehicle shares a prop's program unless lamps tell them apart.
        defines += [part.upper(), *((kind, f"LAMPS {_LAMPS[kind]}") if shot.lamps else {kind} - {"VEHICLE", "PROP"})]
        plain = part == "matt" and not {"SNOW", "FOG"} & set(defines)
        fragment = "shading plain.frag" if plain else "shading lamps weather surface.frag"
        program = self._programs.get("relief lamps surface.vert", fragment, *defines)
        program.set(shot.uniforms | {"mirrored": float(mirrored)})
        return program


def _of_group(group: Group, shot: Shot, mover: int, box: Floats, kind: str) -> dict[str, Any]:
    uniforms = {"world_from_model": group.world_from_model, "mover": mover / MOST_MOVERS, "feet_m": box[0, 2]}
    if shot.lamps and _LAMPS[kind]:
        uniforms |= shot.lamps.uniforms(_LAMPS[kind], shot.uniforms["eye"], box.mean(axis=0))
    return uniforms
