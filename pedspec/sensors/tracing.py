"""Which rays of a sensor reach which person.

The street and each person are indexed apart. Layout can then try a person in many spots without rebuilding anything,
and rays are cast only toward people.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from pedspec.arrays import Bools, Floats, Ints
from pedspec.backend.protocols import RayBackend, RayTarget
from pedspec.scene.mesh import Mesh
from pedspec.scene.world import Pedestrian
from pedspec.sensors.views import View

NOBODY = -1


@dataclass(frozen=True, eq=False)
class Silhouette:
    """The rays that would hit a person who stood alone."""

    rays: Ints  # (N,) rising
    distance_m: Floats  # (N,)
    triangles: Ints  # (N,)
    clear: Bools  # (N,) no part of the street is in the way


class Tracer:
    """Casts at one street and its people. What it has worked out is kept, for layout, LiDAR and labels to share."""

    def __init__(self, backend: RayBackend, street: tuple[Mesh, ...]) -> None:
        self._backend = backend
        self.street = street
        self._targets: WeakKeyDictionary[Pedestrian, RayTarget] = WeakKeyDictionary()
        self._silhouettes: WeakKeyDictionary[Pedestrian, dict[View, Silhouette]] = WeakKeyDictionary()

    @cached_property
    def street_triangles(self) -> Ints:
        """(T, 3) into the vertices of all the street's pieces, one piece after another."""
        starts = np.cumsum([0] + [len(piece.positions) for piece in self.street[:-1]], dtype=np.uint32)
        return np.concatenate([piece.triangles + start for piece, start in zip(self.street, starts, strict=True)])

    @cached_property
    def street_target(self) -> RayTarget:
        return self._backend.target(np.concatenate([piece.positions for piece in self.street]), self.street_triangles)

    def target(self, person: Pedestrian) -> RayTarget:
        if person not in self._targets:
            self._targets[person] = self._backend.target(person.mesh.positions, person.mesh.triangles)
        return self._targets[person]

    def silhouette(self, person: Pedestrian, view: View) -> Silhouette:
        known = self._silhouettes.setdefault(person, {})
        if view not in known:
            rays = view.rays_toward(person.mesh.positions)
            directions = view.directions(rays)
            distance, triangles = self.target(person).cast(view.origin, directions)
            hit = np.isfinite(distance)
            street_distance, _ = self.street_target.cast(view.origin, directions[hit])
            known[view] = Silhouette(rays[hit], distance[hit], triangles[hit], distance[hit] < street_distance)
        return known[view]


class Occlusion:
    """People hiding each other in one view: a depth buffer that knows whose each ray is."""

    def __init__(self, view: View, silhouettes: Iterable[Silhouette] = ()) -> None:
        self.silhouettes: list[Silhouette] = []
        self._nearest_m = np.full(view.count, np.inf, np.float32)
        self._owner = np.full(view.count, NOBODY, np.int16)
        for silhouette in silhouettes:
            self.add(silhouette)

    def in_front(self, silhouette: Silhouette) -> Bools:
        """Which of a newcomer's rays nothing would hide."""
        return silhouette.clear & (silhouette.distance_m < self._nearest_m[silhouette.rays])

    def owners(self, rays: Ints) -> list[int]:
        """The people who show along any of these rays."""
        return [int(owner) for owner in np.unique(self._owner[rays]) if owner != NOBODY]

    def add(self, silhouette: Silhouette) -> None:
        front = self.in_front(silhouette)
        self._nearest_m[silhouette.rays[front]] = silhouette.distance_m[front]
        self._owner[silhouette.rays[front]] = len(self.silhouettes)
        self.silhouettes.append(silhouette)

    def shown(self, index: int) -> Bools:
        """Which of a person's rays nothing hides."""
        return self._owner[self.silhouettes[index].rays] == index
