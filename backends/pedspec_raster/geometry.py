"""A world's triangles in OpenGL's buffers."""

from collections.abc import Iterable, Sequence
from typing import Literal

import moderngl
import numpy as np

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.materials import MATERIALS
from pedspec.model.mesh import Texture
from pedspec.model.world import World
from pedspec_raster.views import in_view

Part = Literal["opaque", "matt", "glossy", "clear"]

_FORMATS = {"in_position": "3f", "in_normal": "3f", "in_uv": "2f", "in_color": "3f", "in_finish": "4f"}
_FINISHES = np.array(
    [(m.roughness, m.metallic or m.clearness or -m.indoor, m.glow or -m.retro, m.layer) for m in MATERIALS], np.float32
)
# A piece's triangles are sorted into three runs. Each part is from one run up to another.
_RUNS = np.array([2 if m.clearness else m.roughness < 0.35 or m.metallic > 0 for m in MATERIALS], np.uint8)
_PARTS: dict[Part, tuple[int, int]] = {"matt": (0, 1), "glossy": (1, 2), "clear": (2, 3), "opaque": (0, 2)}
_GROUND_M = 0.5  # a mesh that rises no higher is ground


class Geometry:
    """One set of buffers, filled again for each world.

    Meshes are numbered: the people in order, then the street. A piece, which is culled and drawn as one, is a person
    or one prop of a mesh.
    """

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._attributes = {name: context.buffer(reserve=16, dynamic=True) for name in _FORMATS}
        self._indices = context.buffer(reserve=16, dynamic=True)
        self._arrays: dict[int, moderngl.VertexArray] = {}
        self._bounds: list[int] = []  # where each piece's runs of indices start
        self._world: World | None = None
        self.people = 0
        self.textures: list[Texture | None] = []  # each mesh's own
        self.mesh_boxes: Floats = np.zeros((0, 2, 3))  # each mesh's lowest and highest corner
        self.boxes: Floats = np.zeros((0, 2, 3))  # and each piece's
        self.meshes: Ints = np.zeros(0, int)  # the one that each piece is in
        self.flat: Bools = np.zeros(0, bool)  # whether that mesh is ground

    def load(self, world: World) -> None:
        """A frame's cameras come one after another with the same world, which is then sent only once."""
        if world is not self._world:
            self._world = None  # in case filling fails half-way
            self._upload(world)
            self._world = world

    def _upload(self, world: World) -> None:
        meshes = [person.mesh for person in world.pedestrians] + [mesh for mesh in world.street if len(mesh.triangles)]
        self.people = len(world.pedestrians)
        self.textures = [mesh.texture for mesh in meshes]
        sizes = [[count for _, count in mesh.parts if count] or [len(mesh.positions)] for mesh in meshes]
        self.meshes = np.repeat(np.arange(len(meshes)), list(map(len, sizes)))
        if not meshes:
            self.boxes, self.flat = np.zeros((0, 2, 3)), np.zeros(0, bool)
            return
        positions = np.concatenate([mesh.positions for mesh in meshes])
        materials = np.concatenate([mesh.materials for mesh in meshes])
        vertices = np.concatenate(sizes)
        starts = vertices.cumsum() - vertices
        first_pieces = np.searchsorted(self.meshes, range(len(meshes)))
        self.boxes = _boxes(positions, positions, starts)
        self.mesh_boxes = _boxes(self.boxes[:, 0], self.boxes[:, 1], first_pieces)
        self.flat = self.mesh_boxes[self.meshes, 1, 2] < _GROUND_M

        firsts = starts[first_pieces].tolist()
        triangles = np.concatenate([mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=True)])
        narrow = np.min_scalar_type(3 * len(vertices))  # numpy sorts 16 bits in one pass
        runs = (np.repeat(3 * np.arange(len(vertices), dtype=narrow), vertices) + _RUNS.take(materials))[
            triangles[:, 0]
        ]
        self._bounds = [0, *(3 * np.bincount(runs, minlength=3 * len(vertices)).cumsum()).tolist()]
        _fill(self._indices, [triangles.take(np.argsort(runs, kind="stable"), axis=0)], np.uint32)
        _fill(self._attributes["in_position"], [positions], np.float32)
        _fill(self._attributes["in_normal"], [mesh.normals for mesh in meshes], np.float32)
        _fill(self._attributes["in_uv"], [mesh.uvs for mesh in meshes], np.float32)
        _fill(self._attributes["in_color"], [mesh.colors for mesh in meshes], np.float32)
        _fill(self._attributes["in_finish"], [_FINISHES.take(materials, axis=0)], np.float32)

    def visible(self, clip_from_vehicle: Floats) -> Ints:
        """The pieces that may show in a view."""
        return np.flatnonzero(in_view(clip_from_vehicle, self.boxes))

    def draw(self, program: moderngl.Program, pieces: Iterable[int], part: Part = "opaque") -> None:
        if program.glo not in self._arrays:
            used = [(buffer, _FORMATS[name], name) for name, buffer in self._attributes.items() if name in set(program)]
            self._arrays[program.glo] = self._context.vertex_array(program, used, self._indices)
        for indices in self.indices(pieces, part):
            self._arrays[program.glo].render(vertices=len(indices), first=indices.start)

    def indices(self, pieces: Iterable[int], part: Part) -> list[range]:
        """In order. Those that follow on from each other are joined, to be drawn in one call."""
        ranges: list[range] = []
        first, last = _PARTS[part]
        for piece in pieces:
            start, stop = self._bounds[3 * piece + first], self._bounds[3 * piece + last]
            if start < stop:
                ranges.append(range(ranges.pop().start if ranges and ranges[-1].stop == start else start, stop))
        return ranges


def _boxes(lows: Floats, highs: Floats, starts: Ints) -> Floats:
    """(N, 2, 3) around each of the N runs of rows that begin at `starts`."""
    # numpy reduces along rows many times faster.
    low = np.minimum.reduceat(np.ascontiguousarray(lows.T), starts, axis=1)
    return np.stack([low.T, np.maximum.reduceat(np.ascontiguousarray(highs.T), starts, axis=1).T], axis=1)


def _fill(buffer: moderngl.Buffer, parts: Sequence[Floats | Ints], dtype: type[np.generic]) -> None:
    needed = 4 * sum(part.size for part in parts)
    if needed > buffer.size:
        buffer.orphan(needed * 5 // 4)
    offset = 0
    for part in parts:
        buffer.write(np.ascontiguousarray(part, dtype), offset)
        offset += 4 * part.size
