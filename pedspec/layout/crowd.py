"""The people placed in one street so far, and what a newcomer must respect."""

from typing import Literal

import numpy as np

from pedspec.layout.rectangles import Rectangles
from pedspec.scene.street import Footprint, Street
from pedspec.scene.world import Pedestrian
from pedspec.sensors.geometry import yaw_rotation
from pedspec.sensors.thresholds import Shortfall, shortfall
from pedspec.sensors.tracing import Occlusion, Tracer
from pedspec.sensors.views import CameraView, View
from pedspec.spec.model import LabelRules

Refusal = Shortfall | Literal["crowded", "no_ground", "cut_off"]

_ELBOW_ROOM_M = 0.04
_MAX_TRUNCATION = 0.7
_GROUND_TOLERANCE_M = 0.02  # markings and manholes stand a little proud of the road


class Crowd:
    def __init__(self, street: Street, tracer: Tracer, view: View, rules: LabelRules) -> None:
        self._tracer, self._view, self._rules = tracer, view, rules
        self._obstacles = Rectangles.of(street.obstacles)
        self._footprints: list[Footprint] = []
        self._occlusion = Occlusion(view)

    def admit(self, person: Pedestrian) -> Refusal | None:
        """Add `person`, or say why not.

        Quotas count labels, so a spot is refused if it hides this person, or anyone placed before.
        """
        footprint = _footprint(person)
        if Rectangles.of(self._footprints).touch(footprint):
            return "crowded"
        if self._obstacles.touch(footprint) or not self._is_level(footprint, person.position_m[2]):
            return "no_ground"
        if isinstance(self._view, CameraView) and self._view.truncation(person.own_positions) > _MAX_TRUNCATION:
            return "cut_off"
        silhouette = self._tracer.silhouette(person, self._view)
        if refusal := shortfall(self._view, silhouette, silhouette.clear, self._rules):
            return refusal
        front = self._occlusion.in_front(silhouette)
        if shortfall(self._view, silhouette, front, self._rules):
            return "crowded"
        covered = self._occlusion.covered_by(silhouette)
        for index in self._occlusion.owners(covered):
            behind = self._occlusion.silhouettes[index]
            left = self._occlusion.shown(index) & ~np.isin(behind.rays, covered)
            if shortfall(self._view, behind, left, self._rules):
                return "crowded"
        self._occlusion.add(silhouette)
        self._footprints.append(footprint)
        return None

    def _is_level(self, footprint: Footprint, ground_m: float) -> bool:
        """Whether the street's own triangles are at this height all round, so that no foot hangs over a kerb."""
        eye = np.array([*footprint.center_m, ground_m + 1.9])
        ground = np.vstack([Rectangles.of([footprint]).corners()[0], footprint.center_m])
        offsets = np.c_[ground, np.full(len(ground), ground_m)] - eye
        expected_m = np.linalg.norm(offsets, axis=1)
        met_m, _ = self._tracer.street_target.cast(eye, offsets / expected_m[:, None])
        return bool((np.abs(met_m - expected_m) <= _GROUND_TOLERANCE_M).all())


def _footprint(person: Pedestrian) -> Footprint:
    turn = yaw_rotation(person.yaw_rad)[:2, :2]
    local = turn.T @ person.mesh.positions[:, :2].T
    low, high = local.min(axis=1), local.max(axis=1)
    x, y = (turn @ (low + high) / 2).tolist()
    length, width = (high - low + 2 * _ELBOW_ROOM_M).tolist()
    return Footprint((x, y), (length, width), person.yaw_rad)
