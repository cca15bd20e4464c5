"""Which rays of a sensor reach which person.

The street and each person are indexed apart. Layout can then try a person in many spots without rebuilding anything,
and rays are cast only toward people.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from pedspec.backend.protocols import RayBackend, RayTarget
from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.mesh import Mesh
from pedspec.model.world import Actor
from pedspec.sensors.occlusion import Occlusion, Silhouette
from pedspec.sensors.views import View

_RAYS_A_CAST = 1 << 17  # a vehicle alongside may fill a picture, and a ray takes about 100 bytes while it is cast
_OUT_OF_VIEW = Silhouette(np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.uint32), np.empty(0, bool))


class Tracer:
    """Casts at one street and its people. What it has worked out is kept, for layout, LiDAR and labels to share."""

    def __init__(self, backend: RayBackend, street: tuple[Mesh, ...]) -> None:
        self.backend = backend
        self.street = street
        self._targets: WeakKeyDictionary[Actor, RayTarget] = WeakKeyDictionary()
        self._silhouettes: WeakKeyDictionary[Actor, dict[View, Silhouette]] = WeakKeyDictionary()
        self._occlusions: dict[tuple[View, tuple[Actor, ...]], Occlusion] = {}

    @cached_property
    def street_triangles(self) -> Ints:
        """(T, 3) into the vertices of all the street's pieces, one piece after another."""
        starts = np.cumsum([0] + [len(piece.positions) for piece in self.street[:-1]], dtype=np.uint32)
        return np.concatenate([piece.triangles + start for piece, start in zip(self.street, starts, strict=True)])

    @cached_property
    def street_positions(self) -> Floats:
        return np.concatenate([piece.positions for piece in self.street])

    @cached_property
    def street_normals(self) -> Floats:
        return np.concatenate([piece.normals for piece in self.street])

    @cached_property
    def street_materials(self) -> Ints:
        """(T,)"""
        return np.concatenate([piece.materials for piece in self.street]).take(self.street_triangles[:, 0])

    @cached_property
    def street_target(self) -> RayTarget:
        return self.backend.target(self.street_positions, self.street_triangles)

    def target(self, person: Actor) -> RayTarget:
        if person not in self._targets:
            self._targets[person] = self.backend.target(person.mesh.positions, person.mesh.triangles)
        return self._targets[person]

    def silhouette(self, person: Actor, view: View, outline: Floats | None = None) -> Silhouette:
        """`outline` are (N, 3) corners around all of the actor that the view can see, if its own are wider."""
        known = self._silhouettes.setdefault(person, {})
        if view not in known:
            rays = view.rays_toward(person.mesh.positions if outline is None else outline)
            known[view] = self._traced(person, view, rays) if len(rays) else _OUT_OF_VIEW
        return known[view]

    def occlusion(self, people: Sequence[Actor], view: View) -> Occlusion:
        """Of these people and no others. It is shared, so nobody may be added to it."""
        key = view, tuple(people)
        if key not in self._occlusions:
            self._occlusions[key] = Occlusion(view, (self.silhouette(person, view) for person in people))
        return self._occlusions[key]

    def _traced(self, person: Actor, view: View, rays: Ints) -> Silhouette:
        parts = [self._met(person, view, rays[at : at + _RAYS_A_CAST]) for at in range(0, len(rays), _RAYS_A_CAST)]
        met, distance_m, triangles, clear = map(np.concatenate, zip(*parts, strict=True))
        whole = Silhouette(met, distance_m, triangles, clear)
        own = self._apart(person, view, whole) if person.wheeled_triangles else whole
        if person.gear_triangles:
            return replace(own, bodily=own.triangles < len(person.mesh.triangles) - person.gear_triangles)
        return own

    def _met(self, person: Actor, view: View, rays: Ints) -> tuple[Ints, Floats, Ints, Bools]:
        """The first four fields of a silhouette."""
        directions = view.directions(rays)
        distance, triangles = self.target(person).cast(view.origin, directions)
        hit = np.isfinite(distance).nonzero()[0]
        street_distance, _ = self.street_target.cast(view.origin, directions.take(hit, axis=0))
        distance = distance[hit]
        # A vehicle's triangles are the street's too, and do not hide themselves.
        return rays[hit], distance, triangles[hit], distance <= street_distance

    def _apart(self, person: Actor, view: View, whole: Silhouette) -> Silhouette:
        """The person alone, with what they wheel as something that may hide them."""
        alone = self.backend.target(person.own_positions, person.own_triangles)
        distance, triangles = alone.cast(view.origin, view.directions(whole.rays))
        own, other = np.isfinite(distance), whole.triangles >= len(person.own_triangles)
        wheeled = Silhouette(whole.rays[other], whole.distance_m[other], whole.triangles[other], whole.clear[other])
        return Silhouette(whole.rays[own], distance[own], triangles[own], (whole.clear & ~other)[own], wheeled)
