"""Vehicles' labels. They are read off the street's own triangles, so asking for them changes no picture or scan."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from pedspec.backend.protocols import RayTarget
from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.geometry import project, transform, vehicle_from_sensor
from pedspec.model.labels import Label, Sighting
from pedspec.model.spec import LabelRules, Lidar, Rig
from pedspec.model.street import Prop, Street
from pedspec.model.world import Pedestrian
from pedspec.sensors.labels.people import sighting, tight_box
from pedspec.sensors.lidar.scan import Scan
from pedspec.sensors.tracing import NOBODY, Occlusion, Silhouette, Tracer
from pedspec.sensors.views import CameraView, camera_view, lidar_view
from pedspec.world.tables import table

_NEAR_M = 0.01  # a vehicle that reaches behind a camera is cut off this far in front of it
_NOISE_SPREADS = 3.01  # a point further than this from the surface on its ray is an echo of the weather


def vehicle_labels(
    street: Street, tracer: Tracer, people: Sequence[Pedestrian], rig: Rig, scans: Mapping[str, Scan], rules: LabelRules
) -> tuple[Label, ...]:
    """Every vehicle that shows in a camera, or that gave `rules.min_points` returns."""
    numbers = _triangle_owners(street, tracer)
    positions = np.concatenate([piece.positions for piece in tracer.street])
    returns = {lidar.name: _returns(tracer, numbers, scans[lidar.name], lidar) for lidar in rig.lidars}
    views = {camera.name: camera_view(camera) for camera in rig.cameras}
    crowds = {name: Occlusion(view, (tracer.silhouette(each, view) for each in people)) for name, view in views.items()}
    labels = []
    for number in np.unique(numbers[numbers != NOBODY]).tolist():
        prop, own = street.props[number], numbers == number
        body = _Body(tracer, positions[tracer.street_triangles[own]], own)
        seen = {name: found for name in sorted(views) if (found := body.seen(views[name], crowds[name], rules))}
        points = {name: met[owners == number] for name, (met, owners) in sorted(returns.items())}
        if seen or sum(map(len, points.values())) >= rules.min_points:
            yaw_rad = round(math.remainder(prop.yaw_rad + street.heading_rad, math.tau), 4)
            box = tight_box(np.concatenate([body.corners.reshape(-1, 3), *points.values()]), yaw_rad)
            labels.append(
                Label(
                    category=_category(prop),
                    number=number,
                    moving=prop.driving,
                    distance_m=round(math.hypot(*box.center_m[:2]), 3),
                    box3d=box,
                    lidar_points={name: len(each) for name, each in points.items()},
                    sightings=seen,
                )
            )
    return tuple(labels)


def _category(prop: Prop) -> str:
    """A user's model has its own class, whichever vehicle's place it took."""
    return prop.asset.asset.label if prop.asset else table("vehicles")[prop.kind]["class"]


def _triangle_owners(street: Street, tracer: Tracer) -> Ints:
    """For each of the street's triangles, its vehicle's place in `street.props`, or NOBODY."""
    numbers = {prop: number for number, prop in enumerate(street.props) if prop.kind in table("vehicles")}
    by_vertex = np.repeat(
        [numbers.get(prop, NOBODY) for piece in tracer.street for prop in piece.props],
        [count for piece in tracer.street for _, count in piece.parts],
    )
    return by_vertex[tracer.street_triangles[:, 0]]


def _returns(tracer: Tracer, numbers: Ints, scan: Scan, lidar: Lidar) -> tuple[Floats, Ints]:
    """(N, 3) a scan's points on vehicles, in the rig's frame, and (N,) whose each is."""
    origin = lidar_view(lidar).origin
    points = transform(vehicle_from_sensor(lidar.mount), scan.points[scan.owners == NOBODY, :3])
    range_m = np.linalg.norm(points - origin, axis=1)
    met_m, triangles = tracer.street_target.cast(origin, (points - origin) / range_m[:, None])
    owners = numbers.take(triangles, mode="clip")
    kept = (owners != NOBODY) & (np.abs(met_m - range_m) <= _NOISE_SPREADS * lidar.noise_m + 0.002)
    return points[kept], owners[kept]


class _Body:
    def __init__(self, tracer: Tracer, corners: Floats, own: Bools) -> None:
        """`corners` is (T, 3, 3), and `own` marks these among the street's triangles."""
        self._tracer, self.corners, self._own = tracer, corners, own

    @cached_property
    def _target(self) -> RayTarget:
        positions = self.corners.reshape(-1, 3)
        return self._tracer.backend.target(positions, np.arange(len(positions), dtype=np.uint32).reshape(-1, 3))

    def seen(self, view: CameraView, people: Occlusion, rules: LabelRules) -> Sighting | None:
        outline = self._in_front_of(view)
        if not len(outline) or not len(rays := view.rays_toward(outline)):
            return None
        directions = view.directions(rays)
        distance_m, triangles = self._tracer.street_target.cast(view.origin, directions)
        clear = np.isfinite(distance_m) & self._own.take(triangles, mode="clip")
        shown = people.in_front(Silhouette(rays, distance_m, triangles, clear))
        if not shown.any():
            return None
        whole = clear.copy()
        whole[~clear] = np.isfinite(self._target.cast(view.origin, directions[~clear])[0])
        silhouette = Silhouette(rays[whole], distance_m[whole], triangles[whole], clear[whole])
        return sighting(view, silhouette, shown[whole], outline, rules)

    def _in_front_of(self, view: CameraView) -> Floats:
        """(N, 3) the corners of what a pinhole camera can project: vehicles, unlike people, often reach behind it."""
        starts, ends = self.corners.reshape(-1, 3), np.roll(self.corners, 1, axis=1).reshape(-1, 3)
        if view.camera.distorted:
            return starts
        start_m = project(view.camera, starts)[1] - _NEAR_M
        end_m = np.roll(start_m.reshape(-1, 3), 1, axis=1).ravel()
        cut = start_m * end_m < 0
        share = (start_m[cut] / (start_m[cut] - end_m[cut]))[:, None]
        return np.concatenate([starts[start_m >= 0], starts[cut] + share * (ends[cut] - starts[cut])])
