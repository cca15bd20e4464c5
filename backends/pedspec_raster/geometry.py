"""A world as pieces to cull, and as groups of pieces that one call can draw."""

import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import moderngl
import numpy as np

from pedspec.backend.rendering import built_street
from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.mesh import Mesh, Texture
from pedspec.model.world import Actor, World
from pedspec_raster.buffers import Buffers, Part
from pedspec_raster.programs import Program
from pedspec_raster.views import moved_boxes


@dataclass(frozen=True, eq=False)
class Group:
    """A person, a vehicle's mesh, an imported model's mesh, or all the rest of the street."""

    buffers: Buffers
    first: int  # the number, among all pieces, of the first in its buffers
    world_from_model: Floats
    texture: Texture | None = None
    actor: Actor | None = None


class Geometry:
    """The street's pieces come first, and then a piece for each person. A clip's street is sent only once."""

    def __init__(self, context: moderngl.Context) -> None:
        self._street, self._people = Buffers(context), Buffers(context)
        self._world: Callable[[], World | None] = lambda: None
        self._sent: list[weakref.ref[Mesh]] | None = None  # what the street's buffers hold
        self.groups: list[Group] = []
        self.group_of: Ints = np.zeros(0, int)  # these are for each piece
        self.boxes: Floats = np.zeros((0, 2, 3))  # in the world frame
        self.ground: Bools = np.zeros(0, bool)
        self.person: Bools = np.zeros(0, bool)
        self.moving: Bools = np.zeros(0, bool)  # whether it may be elsewhere in a clip's next frame

    def load(self, world: World) -> None:
        """A frame's cameras come one after another with the same world."""
        if world is self._world():
            return
        self._world = lambda: None  # in case filling fails half-way
        built, world_from_built = built_street(world)
        if (wanted := list(map(weakref.ref, built))) != self._sent:
            self._sent = None
            self._street.fill(built)
            self._sent = wanted
        self._people.fill([person.mesh for person in world.pedestrians])

        owners = {number: vehicle for vehicle in world.vehicles for number in vehicle.meshes}
        self.groups, group_of_mesh = [], np.zeros(len(built), int)
        numbers: dict[int | None, int] = {}
        for number, mesh in enumerate(built):
            key = number if mesh.texture or number in owners else None
            if key not in numbers:
                numbers[key] = len(self.groups)
                self.groups.append(Group(self._street, 0, world_from_built[number], mesh.texture, owners.get(number)))
            group_of_mesh[number] = numbers[key]
        first = len(self._street.boxes)
        self.group_of = np.append(group_of_mesh[self._street.meshes], len(self.groups) + self._people.meshes)
        self.groups += [Group(self._people, first, world.world_from_vehicle, None, one) for one in world.pedestrians]

        matrices = np.reshape([group.world_from_model for group in self.groups], (-1, 4, 4))
        self.boxes = moved_boxes(matrices[self.group_of], np.vstack([self._street.boxes, self._people.boxes]))
        self.ground = np.append(self._street.ground, self._people.ground)
        self.person = np.arange(len(self.boxes)) >= first
        driven = [number for number, vehicle in owners.items() if vehicle.moving]
        self.moving = np.append(np.isin(self._street.meshes, driven), self.person[first:])
        # The groups hold its people, who would else stay in memory while the next frame is laid out.
        self._world = weakref.ref(world, lambda _, groups=self.groups: groups.clear())  # type: ignore[misc]

    def runs(self, pieces: Ints, part: Part) -> Iterator[tuple[int, list[range]]]:
        """Each group's number and its indices, for those of the pieces that have this part."""
        grouped: dict[int, list[int]] = {}
        for number, piece in zip(self.group_of[pieces].tolist(), pieces.tolist(), strict=True):
            grouped.setdefault(number, []).append(piece - self.groups[number].first)
        for number, its_pieces in grouped.items():
            if indices := self.groups[number].buffers.indices(its_pieces, part):
                yield number, indices

    def draw(self, program: Program, chosen: Bools) -> None:
        """The opaque triangles of some pieces, for a program that asks only where they are."""
        for number, indices in self.runs(np.flatnonzero(chosen), "opaque"):
            group = self.groups[number]
            program.set({"world_from_model": group.world_from_model})
            group.buffers.draw(program, indices)
