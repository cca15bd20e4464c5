"""The people placed in one street so far, and what a newcomer must respect."""

import cmath
from collections.abc import Sequence
from typing import Literal

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.bands import ANY, Band
from pedspec.model.geometry import matrix_of, yaw_of, yaw_rotation
from pedspec.model.ground import Ground
from pedspec.model.kinematics import Transform
from pedspec.model.spec import LabelRules
from pedspec.model.street import Footprint, Street
from pedspec.model.world import Pedestrian
from pedspec.sensors.occlusion import Occlusion
from pedspec.sensors.thresholds import Shortfall, share_of, shortfall, view_quality
from pedspec.sensors.tracing import Tracer
from pedspec.sensors.views import CameraView, View
from pedspec.world.roads.reference_line import Occupancy, Rect

Refusal = Shortfall | Literal["crowded", "no_ground", "cut_off", "band", "script"]

_ELBOW_ROOM_M = 0.04  # around a footprint, so that nobody brushes against anything
_MAX_TRUNCATION = 0.7  # beyond this only a limb is in the picture
_GROUND_TOLERANCE_M = 0.03  # markings and manholes stand a little proud of the road
_EVEN_M = 0.02  # off a plane: more than a road's crown makes it, and less than a kerb
_STEEPEST = 0.35
_CORNERS_AND_MIDDLE = ((0.5, 0.5), (0.5, -0.5), (-0.5, -0.5), (-0.5, 0.5), (0.0, 0.0))
_UNMOVED = np.eye(4)


class Crowd:
    def __init__(
        self, street: Street, tracer: Tracer, views: Sequence[View], rules: LabelRules, world_from_vehicle: Transform
    ) -> None:
        """The tracer and the people are in the vehicle's frame, and footprints in the world's."""
        self._ground, self._world_from_vehicle = street.ground, matrix_of(world_from_vehicle)
        self._tracer, self._views, self._rules = tracer, views, rules
        self._obstacles = Occupancy(footprints=street.obstacles)
        self._taken = Occupancy()
        self._bands: list[Band] = []
        self._truncations: list[list[float]] = []  # by person and view
        self._shown: dict[int, float] = {}
        self._occlusions = [Occlusion(view) for view in views]

    def add(self, person: Pedestrian) -> None:
        """Someone who is there whether they show or not. Nobody may stand in front of them to hide them."""
        self._shown[len(self._bands)] = 0.0
        self._bands.append(ANY)
        self._truncations.append([_truncation(person, view) for view in self._views])
        for view, occlusion in zip(self._views, self._occlusions, strict=True):
            occlusion.add(self._tracer.silhouette(person, view))

    def admit(self, *people: Pedestrian, bands: Sequence[Band] = (), rooms: Sequence[Footprint] = ()) -> Refusal | None:
        """Add all of `people`, each within their band of visibility in the view that sees them best, or say why not.

        Quotas count labels, so a spot is refused if it hides these people, or anyone placed before, too much.
        Companions are taken to keep clear of each other. `rooms` are for those who need more than their footprints.
        """
        footprints = [footprint_of(person, world_from_frame=self._world_from_vehicle) for person in people]
        rects, truncations = list(map(Rect.of, rooms or footprints)), [*self._truncations]
        if any(map(self._taken.touches, rects)):
            return "crowded"
        for person, footprint, rect in zip(people, footprints, rects, strict=True):
            if self._obstacles.touches(rect) or not is_even(
                self._ground, self._tracer, self._world_from_vehicle, footprint
            ):
                return "no_ground"
            truncations.append([_truncation(person, view) for view in self._views])
            if min(truncations[-1]) > _MAX_TRUNCATION:
                return "cut_off"
        newcomers = range(len(self._bands), len(truncations))
        for person, index in zip(people, newcomers, strict=True):
            if refusal := self._shortfall_alone(person, truncations[index]):
                return refusal

        wanted, shown = [*self._bands, *(bands or [ANY] * len(people))], {}
        trials = [
            occlusion.add_on_trial([self._tracer.silhouette(person, view) for person in people])
            for view, occlusion in zip(self._views, self._occlusions, strict=True)
        ]
        for index in (*newcomers, *sorted({index for overlapped, _ in trials for index in overlapped})):
            visibility, (start, end) = self._best_visibility(index, truncations[index]), wanted[index]
            if visibility is None or not start <= visibility < end:
                for _, undo in trials:
                    undo()
                return "crowded" if wanted[index] == ANY else "band"
            shown[index] = visibility
        self._bands, self._truncations = wanted, truncations
        self._shown |= shown
        for rect in rects:
            self._taken.add(rect)
        return None

    def _shortfall_alone(self, person: Pedestrian, truncations: Sequence[float]) -> Shortfall | None:
        """Why no view would label them even in an empty street."""
        for view, truncation in zip(self._views, truncations, strict=True):
            if truncation <= _MAX_TRUNCATION:
                silhouette = self._tracer.silhouette(person, view)
                if not (reason := shortfall(view, silhouette, silhouette.clear, self._rules)):
                    break
        return reason

    def _best_visibility(self, index: int, truncations: Sequence[float]) -> float | None:
        """As in the label that quotas count. None if there would be no such label, or it would show only a limb."""
        labels = []
        for view, occlusion, truncation in zip(self._views, self._occlusions, truncations, strict=True):
            rays = occlusion.shown(index)
            if len(rays) and not shortfall(view, occlusion.silhouettes[index], rays, self._rules):
                labels.append((round(share_of(rays), 4), truncation, int(np.count_nonzero(rays))))
        best = max(labels, key=lambda label: view_quality(*label), default=None)
        return best[0] if best and best[1] <= _MAX_TRUNCATION else None

    def visibility(self) -> tuple[Floats, Floats]:
        """How much of each person shows, and how much must."""
        floors = [max(start, self._rules.min_visibility) for start, _ in self._bands]
        return np.array([self._shown[index] for index in range(len(floors))]), np.array(floors)


def _truncation(person: Pedestrian, view: View) -> float:
    return round(view.truncation(person.own_positions), 4) if isinstance(view, CameraView) else 0.0


def is_even(ground: Ground, tracer: Tracer, world_from_vehicle: Floats, footprint: Footprint) -> bool:
    """Whether the ground is one slope all over, with nothing on it."""
    points = _corners_and_middle(ground, footprint)
    if not _on_one_slope(points, footprint):
        return False
    above = points[4] + (0, 0, 1.9)
    offsets, turn = points - above, world_from_vehicle[:3, :3]
    expected_m = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    met_m, _ = tracer.street_target.cast(
        (above - world_from_vehicle[:3, 3]) @ turn, offsets @ turn / expected_m[:, None]
    )
    return all(abs(error_m) <= _GROUND_TOLERANCE_M for error_m in (met_m - expected_m).tolist())


def is_one_slope(ground: Ground, footprint: Footprint) -> bool:
    """So that no foot hangs over a kerb."""
    return _on_one_slope(_corners_and_middle(ground, footprint), footprint)


def _on_one_slope(points: Floats, footprint: Footprint) -> bool:
    (front_left, front_right, back_right, back_left, middle), (length_m, width_m) = (
        points[:, 2].tolist(),
        footprint.size_m,
    )
    uneven_m = max(abs((front_left + back_right) / 2 - middle), abs((front_right + back_left) / 2 - middle))
    steepest = max(abs(back_left - front_left) / length_m, abs(front_right - front_left) / width_m)
    return uneven_m <= _EVEN_M and steepest <= _STEEPEST


def _corners_and_middle(ground: Ground, footprint: Footprint) -> Floats:
    center, ahead, (length_m, width_m) = Rect.of(footprint)
    plan = [center + ahead * complex(along * length_m, across * width_m) for along, across in _CORNERS_AND_MIDDLE]
    points = np.array([(point.real, point.imag, 0.0) for point in plan])
    points[:, 2] = ground.height_m(points)
    return points


def footprint_of(person: Pedestrian, margin_m: float = _ELBOW_ROOM_M, world_from_frame: Floats = _UNMOVED) -> Footprint:
    """In the frame that they were posed in, or with `world_from_frame` in the world's."""
    yaw_rad = yaw_of(world_from_frame[:3, :3] @ yaw_rotation(person.yaw_rad))
    return footprint_around(person.mesh.positions, yaw_rad, margin_m, world_from_frame)


def footprint_around(
    positions: Floats, yaw_rad: float, margin_m: float = 0.0, world_from_frame: Floats = _UNMOVED
) -> Footprint:
    own_from_frame = yaw_rotation(-yaw_rad)[:2] @ world_from_frame[:3]
    local = own_from_frame[:, :3] @ positions.T
    low, high = complex(*local.min(axis=1).tolist()), complex(*local.max(axis=1).tolist())
    center = ((low + high) / 2 + complex(*own_from_frame[:, 3].tolist())) * cmath.rect(1, yaw_rad)
    size = high - low + complex(2 * margin_m, 2 * margin_m)
    return Footprint((center.real, center.imag), (size.real, size.imag), yaw_rad)
