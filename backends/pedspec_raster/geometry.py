"""A world's triangles in OpenGL's buffers."""

from collections.abc import Iterable, Sequence

import moderngl
import numpy as np

from pedspec.arrays import Floats, Ints
from pedspec.scene.materials import MATERIALS
from pedspec.scene.mesh import Mesh
from pedspec_raster.views import in_view

_FORMATS = {"in_position": "3f", "in_normal": "3f", "in_uv": "2f", "in_color": "3f", "in_finish": "4f"}
_FINISHES = np.array([(m.roughness, m.metallic, m.glow, m.layer) for m in MATERIALS], np.float32)


class Geometry:
    """One set of buffers, filled again for each world, from which any program draws any of the meshes."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._attributes = {name: context.buffer(reserve=16, dynamic=True) for name in _FORMATS}
        self._indices = context.buffer(reserve=16, dynamic=True)
        self._arrays: dict[int, moderngl.VertexArray] = {}
        self._first_index: Ints = np.zeros(1, int)
        self.boxes: Floats = np.zeros((0, 2, 3))  # each mesh's lowest and highest corner

    def load(self, meshes: Sequence[Mesh]) -> None:
        """Replace the contents. Every mesh must have a triangle."""
        self._first_index = np.cumsum([0, *(mesh.triangles.size for mesh in meshes)])
        self.boxes = np.array([_box(mesh.positions) for mesh in meshes]).reshape(-1, 2, 3)
        first_vertex = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)], dtype=np.uint32)
        _fill(self._indices, [mesh.triangles + first for mesh, first in zip(meshes, first_vertex)], np.uint32)
        _fill(self._attributes["in_position"], [mesh.positions for mesh in meshes], np.float32)
        _fill(self._attributes["in_normal"], [mesh.normals for mesh in meshes], np.float32)
        _fill(self._attributes["in_uv"], [mesh.uvs for mesh in meshes], np.float32)
        _fill(self._attributes["in_color"], [mesh.colors for mesh in meshes], np.float32)
        _fill(self._attributes["in_finish"], [_FINISHES.take(mesh.materials, axis=0) for mesh in meshes], np.float32)

    def visible(self, clip_from_vehicle: Floats) -> Ints:
        """The numbers of the meshes that may show in a view."""
        return np.flatnonzero(in_view(clip_from_vehicle, self.boxes))

    def draw(self, program: moderngl.Program, numbers: Iterable[int]) -> None:
        if program.glo not in self._arrays:
            used = [(buffer, _FORMATS[name], name) for name, buffer in self._attributes.items() if name in program]
            self._arrays[program.glo] = self._context.vertex_array(program, used, self._indices)
        for number in numbers:
            first, end = self._first_index[number : number + 2].tolist()
            self._arrays[program.glo].render(vertices=end - first, first=first)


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
