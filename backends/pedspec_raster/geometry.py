"""A world's triangles in OpenGL's buffers."""

from collections.abc import Iterable, Sequence
from typing import Literal

import moderngl
import numpy as np

from pedspec.arrays import Floats, Ints
from pedspec.scene.materials import MATERIALS
from pedspec.scene.mesh import Texture
from pedspec.scene.world import World
from pedspec_raster.views import in_view

Part = Literal["whole", "matt", "glossy"]

_FORMATS = {"in_position": "3f", "in_normal": "3f", "in_uv": "2f", "in_color": "3f", "in_finish": "4f"}
_FINISHES = np.array([(m.roughness, m.metallic, m.glow or -m.retro, m.layer) for m in MATERIALS], np.float32)
_GLOSSY = np.array([m.roughness < 0.35 or m.metallic > 0 for m in MATERIALS])


class Geometry:
    """One set of buffers, filled again for each world. Pieces are numbered: the people in order, then the street."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._attributes = {name: context.buffer(reserve=16, dynamic=True) for name in _FORMATS}
        self._indices = context.buffer(reserve=16, dynamic=True)
        self._arrays: dict[int, moderngl.VertexArray] = {}
        self._bounds: list[int] = []  # where each piece's matt indices start, then its glossy ones
        self.boxes: Floats = np.zeros((0, 2, 3))  # each piece's lowest and highest corner
        self.people = 0
        self.textures: list[Texture | None] = []  # each piece's own

    def load(self, world: World) -> None:
        meshes = [person.mesh for person in world.pedestrians] + [mesh for mesh in world.street if len(mesh.triangles)]
        self.people = len(world.pedestrians)
        self.textures = [mesh.texture for mesh in meshes]
        self.boxes = np.array([_box(mesh.positions) for mesh in meshes]).reshape(-1, 2, 3)
        parts = []
        first_vertex = 0
        for mesh in meshes:
            glossy = _GLOSSY.take(mesh.materials.take(mesh.triangles[:, 0]))
            parts += [mesh.triangles.compress(chosen, axis=0) + first_vertex for chosen in (~glossy, glossy)]
            first_vertex += len(mesh.positions)
        self._bounds = np.cumsum([0, *(part.size for part in parts)]).tolist()
        _fill(self._indices, parts, np.uint32)
        _fill(self._attributes["in_position"], [mesh.positions for mesh in meshes], np.float32)
        _fill(self._attributes["in_normal"], [mesh.normals for mesh in meshes], np.float32)
        _fill(self._attributes["in_uv"], [mesh.uvs for mesh in meshes], np.float32)
        _fill(self._attributes["in_color"], [mesh.colors for mesh in meshes], np.float32)
        _fill(self._attributes["in_finish"], [_FINISHES.take(mesh.materials, axis=0) for mesh in meshes], np.float32)

    def visible(self, clip_from_vehicle: Floats) -> Ints:
        """The pieces that may show in a view."""
        return np.flatnonzero(in_view(clip_from_vehicle, self.boxes))

    def draw(self, program: moderngl.Program, pieces: Iterable[int], part: Part = "whole") -> None:
        if program.glo not in self._arrays:
            used = [(buffer, _FORMATS[name], name) for name, buffer in self._attributes.items() if name in set(program)]
            self._arrays[program.glo] = self._context.vertex_array(program, used, self._indices)
        for piece in pieces:
            if indices := self.indices(piece, part):
                self._arrays[program.glo].render(vertices=len(indices), first=indices.start)

    def indices(self, piece: int, part: Part) -> range:
        return range(self._bounds[2 * piece + (part == "glossy")], self._bounds[2 * piece + 2 - (part == "matt")])


def _box(positions: Floats) -> Floats:
    columns = np.ascontiguousarray(positions.T)  # numpy reduces along rows many times faster
    return np.array([columns.min(axis=1), columns.max(axis=1)])


def _fill(buffer: moderngl.Buffer, parts: Sequence[Floats | Ints], dtype: type[np.generic]) -> None:
    needed = 4 * sum(part.size for part in parts)
    if needed > buffer.size:
        buffer.orphan(needed * 5 // 4)
    offset = 0
    for part in parts:
        buffer.write(np.ascontiguousarray(part, dtype), offset)
        offset += 4 * part.size
