"""The people placed in one street so far, and what a newcomer must respect."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.bands import ANY, Band
from pedspec.model.geometry import yaw_rotation
from pedspec.model.spec import LabelRules
from pedspec.model.street import Footprint, Street
from pedspec.model.world import Pedestrian
from pedspec.placement.rectangles import Rectangles
from pedspec.sensors.thresholds import Shortfall, shortfall
from pedspec.sensors.tracing import Occlusion, Tracer
from pedspec.sensors.views import CameraView, View

Refusal = Shortfall | Literal["crowded", "no_ground", "cut_off", "band"]

_ELBOW_ROOM_M = 0.04  # around a footprint, so that nobody brushes against anything
_MAX_TRUNCATION = 0.7  # beyond this only a limb is in the picture
_GROUND_TOLERANCE_M = 0.02  # markings and manholes stand a little proud of the road


class Crowd:
    def __init__(self, street: Street, tracer: Tracer, view: View, rules: LabelRules) -> None:
        self._tracer, self._view, self._rules = tracer, view, rules
        self._obstacles = Rectangles.of(street.obstacles)
        self._footprints: list[Footprint] = []
        self._bands: list[Band] = []
        self._shown: dict[int, float] = {}
        self._occlusion = Occlusion(view)

    def admit(self, *people: Pedestrian, bands: Sequence[Band] = ()) -> Refusal | None:
        """Add all of `people`, each within their band of visibility, or say why not.

        Quotas count labels, so a spot is refused if it hides these people, or anyone placed before, too much.
        Companions are taken to keep clear of each other.
        """
        footprints, silhouettes = [footprint_of(person) for person in people], []
        if any(map(Rectangles.of(self._footprints).touch, footprints)):
            return "crowded"
        for person, footprint in zip(people, footprints, strict=True):
            if self._obstacles.touch(footprint) or not is_level(self._tracer, footprint, person.position_m[2]):
                return "no_ground"
            if isinstance(self._view, CameraView) and self._view.truncation(person.own_positions) > _MAX_TRUNCATION:
                return "cut_off"
        for person in people:
            silhouettes.append(silhouette := self._tracer.silhouette(person, self._view))
            if refusal := shortfall(self._view, silhouette, silhouette.clear, self._rules):
                return refusal
        wanted, shown = [*self._bands, *(bands or [ANY] * len(people))], {}

        def objects(index: int) -> bool:
            rays = self._occlusion.shown(index)
            shown[index] = round(float(rays.mean()), 4)  # as in the label
            start, end = wanted[index]
            too_little = shortfall(self._view, self._occlusion.silhouettes[index], rays, self._rules)
            return bool(too_little) or not start <= shown[index] < end

        if not self._occlusion.add_unless(silhouettes, objects):
            return "crowded" if wanted[list(shown)[-1]] == ANY else "band"
        self._bands = wanted
        self._shown |= shown
        self._footprints += footprints
        return None

    def visibility(self) -> tuple[Floats, Floats]:
        """How much of each person shows, and how much must."""
        floors = [max(start, self._rules.min_visibility) for start, _ in self._bands]
        return np.array([self._shown[index] for index in range(len(floors))]), np.array(floors)


def is_level(tracer: Tracer, footprint: Footprint, ground_m: float) -> bool:
    """Whether the street's own triangles are at this height all round, so that no foot hangs over a kerb."""
    eye = np.array([*footprint.center_m, ground_m + 1.9])
    ground = np.vstack([Rectangles.of([footprint]).corners()[0], footprint.center_m])
    offsets = np.c_[ground, np.full(len(ground), ground_m)] - eye
    expected_m = np.linalg.norm(offsets, axis=1)
    met_m, _ = tracer.street_target.cast(eye, offsets / expected_m[:, None])
    return bool((np.abs(met_m - expected_m) <= _GROUND_TOLERANCE_M).all())


def footprint_of(person: Pedestrian, margin_m: float = _ELBOW_ROOM_M) -> Footprint:
    turn = yaw_rotation(person.yaw_rad)[:2, :2]
    local = turn.T @ person.mesh.positions[:, :2].T
    low, high = local.min(axis=1), local.max(axis=1)
    x, y = (turn @ (low + high) / 2).tolist()
    length, width = (high - low + 2 * margin_m).tolist()
    return Footprint((x, y), (length, width), person.yaw_rad)
