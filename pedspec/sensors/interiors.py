"""What a ray finds behind clear glass. Glass shows only what its own prop holds, in pictures as here."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from pedspec.backend.protocols import RayTarget
from pedspec.model.arrays import Floats, Ints
from pedspec.model.materials import MATERIALS
from pedspec.model.mesh import LIKENESSES
from pedspec.sensors.occlusion import NOBODY
from pedspec.sensors.tracing import Tracer

# The back of a pane lies on its front, so a ray may report either.
GLASS = np.array([each.clearness > 0 or each.name == "glass_back" for each in MATERIALS])


class Interiors:
    """The street's likenesses and the props that hold them, by the numbers of `Tracer.street_triangles`."""

    def __init__(self, tracer: Tracer) -> None:
        self._backend, self._street, self._triangles = tracer.backend, tracer.street_target, tracer.street_triangles
        self.positions, self._glass = tracer.street_positions, GLASS.take(tracer.street_materials)
        parts = [(*part, prop) for piece in tracer.street for part, prop in zip(piece.parts, piece.props, strict=False)]
        edges = np.cumsum([0, *(count for _, count, _ in parts)])
        starts = np.searchsorted(self._triangles[:, 0], edges).tolist()  # each part's triangles follow the last's
        self.likenesses: list[tuple[str, slice]] = []  # the kind of each, and its triangles
        self._props = np.full(len(self._triangles), NOBODY, np.int16)
        numbers = {prop: number for number, (kind, _, prop) in enumerate(parts) if kind in LIKENESSES}
        for (kind, _, prop), start, stop in zip(parts, starts, starts[1:], strict=False):
            if prop in numbers:
                self._props[start:stop] = numbers[prop]
            if kind in LIKENESSES and start < stop:
                self.likenesses.append((kind, slice(start, stop)))

    def corners(self, triangles: slice) -> Floats:
        """(N, 3) the vertices of a run of triangles."""
        used = self._triangles[triangles]
        return self.positions[used.min() : used.max() + 1]

    def cast(self, origin: Floats, directions: Floats) -> tuple[Floats, Ints, Ints]:
        """As the street's target does, but on through glass, and with -1 for a miss. Also, which rays went through."""
        distance_m, triangles = self._street.cast(origin, directions)
        distance_m, triangles = distance_m.copy(), np.where(np.isfinite(distance_m), triangles.astype(np.int32), -1)
        rays = np.flatnonzero(self._glass.take(triangles) & (triangles >= 0))
        if len(rays):
            solid, target = self._solid
            further_m, met = target.cast(origin, directions[rays])
            met = solid.take(met, mode="clip")
            within = np.isfinite(further_m) & (self._props[met] == self._props[triangles[rays]])
            rays = rays[within]
            distance_m[rays], triangles[rays] = further_m[within], met[within]
        return distance_m, triangles, rays

    @cached_property
    def _solid(self) -> tuple[Ints, RayTarget]:
        rows = np.flatnonzero((self._props != NOBODY) & ~self._glass)
        return rows, self._backend.target(self.positions, self._triangles[rows])


_known: WeakKeyDictionary[Tracer, Interiors] = WeakKeyDictionary()


def interiors_of(tracer: Tracer) -> Interiors:
    """A frame's LiDARs and its labels share them."""
    if tracer not in _known:
        _known[tracer] = Interiors(tracer)
    return _known[tracer]
