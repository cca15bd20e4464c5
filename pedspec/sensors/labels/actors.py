"""Labels from geometry. No picture is read, so they are the same whichever renderer drew it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from pycocotools import mask as coco_mask

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.classes import PEDESTRIAN
from pedspec.model.geometry import project, transform, vehicle_from_sensor, yaw_rotation
from pedspec.model.labels import TIGHT_ADULT_M, Box3D, Label, Part, Sighting
from pedspec.model.spec import Camera, LabelRules, Lidar, Rig, Vec3
from pedspec.model.world import Actor, Pedestrian, Vehicle
from pedspec.sensors.lidar.scan import Scan
from pedspec.sensors.occlusion import NOBODY, Silhouette
from pedspec.sensors.thresholds import share_of, shortfall
from pedspec.sensors.tracing import Tracer
from pedspec.sensors.views import CameraView, camera_view

# Keypoints are joints inside the body. One counts as visible under this much of the person's own skin and clothes,
# as a share of their height: nose, eyes, ears, shoulders, elbows, wrists, hips, knees, ankles.
_KEYPOINT_DEPTH = np.array([0.02, *np.repeat([0.02, 0.025, 0.08, 0.055, 0.04, 0.115, 0.07, 0.06], 2)])
_BOX_MARGIN_M = 0.002  # so that rounding in a file never puts a point outside its box
_NEAR_M = 0.01  # a vehicle that reaches behind a camera is cut off this far in front of it
_ADULT_HEIGHT_M = 1.65  # anyone shorter gets less slack
# Those who label a track draw one box for all its strides, so its length and width follow the pose only in part.
_FOLLOWS_POSE = np.array([0.4, 0.4, 1])


def label_actors(
    tracer: Tracer, actors: Sequence[Actor], rig: Rig, scans: Mapping[str, Scan], rules: LabelRules
) -> list[Label]:
    """What the sensors make of each actor. The people come first, in the order in which the scans number them."""
    seen = {camera.name: sightings(tracer, actors, camera, rules) for camera in sorted(rig.cameras, key=_name)}
    scanned = {one.name: returns_from(actors, scans[one.name], one) for one in sorted(rig.lidars, key=_name)}
    labels = []
    for index, actor in enumerate(actors):
        returns = {name: everyones[index] for name, everyones in scanned.items()}
        found = {name: each for name, everyone in seen.items() if (each := everyone[index])}
        box3d = box_around(actor, list(returns.values()), rules.box3d_size)
        labels.append(Label(actor.category, box3d, found, {name: len(points) for name, points in returns.items()}))
    people = [actor for actor in actors if isinstance(actor, Pedestrian)]
    for index, body, ride in _bodies_apart(tracer, people, rig.cameras, rules):
        labels[index] = replace(labels[index], body=body, ride=ride)
    return labels


def sightings(tracer: Tracer, actors: Sequence[Actor], camera: Camera, rules: LabelRules) -> list[Sighting | None]:
    """Each actor as one camera sees it; None for those of which no pixel shows. The people come first."""
    view, people = camera_view(camera), [actor for actor in actors if isinstance(actor, Pedestrian)]
    occlusion = tracer.occlusion(people, view)
    showing = {index: shown for index in range(len(people)) if np.count_nonzero(shown := occlusion.shown(index))}
    found: list[Sighting | None] = [None] * len(actors)
    for (index, shown), keypoints in zip(showing.items(), _keypoints(tracer, people, list(showing), view), strict=True):
        seen = sighting(view, occlusion.silhouettes[index], shown, people[index].own_positions, rules)
        found[index] = replace(seen, keypoints=keypoints)
    for index, vehicle in enumerate(actors[len(people) :], len(people)):
        if len(outline := _in_front_of(camera, vehicle)):
            silhouette = tracer.silhouette(vehicle, view, outline)
            if (shown := occlusion.in_front(silhouette)).any():
                found[index] = sighting(view, silhouette, shown, outline, rules)
    return found


def _name(sensor: Camera | Lidar) -> str:
    return sensor.name


def _bodies_apart(
    tracer: Tracer, people: Sequence[Pedestrian], cameras: Sequence[Camera], rules: LabelRules
) -> Iterator[tuple[int, Part, Part | None]]:
    """For each who has gear or a bike: their index, their body alone, and any bike alone."""
    if not (laden := [(index, one) for index, one in enumerate(people) if one.gear_triangles > one.wheeled_triangles]):
        return
    views = [camera_view(camera) for camera in sorted(cameras, key=_name)]
    crowds = {view: tracer.occlusion(people, view) for view in views}
    for index, person in laden:
        count = len(person.mesh.triangles)
        seen = [(view, crowd.silhouettes[index], crowd.shown(index)) for view, crowd in crowds.items()]
        body = range(count - (person.ride_triangles or person.gear_triangles))
        ride = range(count - person.ride_triangles, count)
        yield (
            index,
            _part(tracer, person, body, seen, rules),
            _part(tracer, person, ride, seen, rules) if ride else None,
        )


def _part(
    tracer: Tracer, actor: Actor, own: range, seen: Sequence[tuple[CameraView, Silhouette, Bools]], rules: LabelRules
) -> Part:
    """A run of the actor's triangles. `seen` has the whole actor's silhouette in each view, and what shows of it."""
    triangles = actor.mesh.triangles[own.start : own.stop]
    corners = actor.mesh.positions.compress(np.bincount(triangles.ravel()) > 0, axis=0)
    found, target = {}, None
    for view, whole, shown in (each for each in seen if len(each[2])):
        first = (whole.triangles >= own.start) & (whole.triangles < own.stop)
        if (shown & first).any():
            target = target or tracer.backend.target(actor.mesh.positions, triangles)
            met = first.copy()  # and the rays on which the rest of the actor hides it
            met[~first] = np.isfinite(target.cast(view.origin, view.directions(whole.rays[~first]))[0])
            alone = Silhouette(whole.rays[met], whole.distance_m[met], whole.triangles[met], whole.clear[met])
            found[view.camera.name] = sighting(view, alone, (shown & first)[met], corners, rules)
    return Part(tight_box(corners, actor.yaw_rad), found)


def _in_front_of(camera: Camera, actor: Actor) -> Floats:
    """(N, 3) the corners of what a pinhole camera can project: vehicles, unlike people, often reach behind it."""
    positions, triangles = actor.own_positions, actor.own_triangles
    depth_m = project(camera, positions)[1] - _NEAR_M
    if camera.distorted or depth_m.min() >= 0:
        return positions
    starts, ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    cut = depth_m[starts] * depth_m[ends] < 0
    starts, ends = starts[cut], ends[cut]
    share = (depth_m[starts] / (depth_m[starts] - depth_m[ends]))[:, None]
    return np.concatenate([positions[depth_m >= 0], positions[starts] + share * (positions[ends] - positions[starts])])


def sighting(view: CameraView, silhouette: Silhouette, shown: Bools, positions: Floats, rules: LabelRules) -> Sighting:
    """Of anything with these (N, 3) corners, of whose silhouette some rays are `shown`."""
    pixels = silhouette.rays[shown]
    visible_box, amodal_box = view.box(pixels), view.box(silhouette.rays)
    return Sighting(
        box=visible_box if rules.box == "visible" else amodal_box,
        visible_box=visible_box,
        amodal_box=amodal_box,
        mask=_run_lengths(pixels, view),
        area_px=len(pixels),
        visibility=round(share_of(shown), 4),
        truncation=round(view.truncation(positions), 4),
        ignore=shortfall(view, silhouette, shown, rules) is not None,
    )


def returns_from(actors: Sequence[Actor], scan: Scan, lidar: Lidar) -> list[Floats]:
    """For each, the (N, 3) points of a scan that came from them, in the rig's frame. The people come first."""
    of_people, pose, found = (scan.owners != NOBODY).nonzero()[0], vehicle_from_sensor(lidar.mount), []
    owners = scan.owners[of_people]
    for index, actor in enumerate(actors):
        if isinstance(actor, Vehicle):
            own = actor.street_triangles
            rows = ((scan.triangles >= own.start) & (scan.triangles < own.stop)).nonzero()[0]
        else:
            rows = of_people[owners == index]
        found.append(transform(pose, scan.points.take(rows, axis=0)[:, :3]))
    return found


def box_around(person: Actor, returns: Sequence[Floats], adult_size_m: Vec3 | None = None) -> Box3D:
    """The tightest box along the heading that holds the body and its LiDAR points, which noise moves off it.

    With `adult_size_m` a pedestrian's grows, about its middle and from the ground up, until adults' have that mean.
    """
    tight = tight_box(np.concatenate([person.own_positions, *returns]), person.yaw_rad)
    if adult_size_m is None or not isinstance(person, Pedestrian) or person.category != PEDESTRIAN:
        return tight
    slack_m = (np.array(adult_size_m) - _FOLLOWS_POSE * TIGHT_ADULT_M) * min(person.height_m / _ADULT_HEIGHT_M, 1)
    length, width, height = np.maximum(_FOLLOWS_POSE * tight.size_m + slack_m, tight.size_m).round(4).tolist()
    x, y, z = tight.center_m
    return Box3D((x, y, round(z + (height - tight.size_m[2]) / 2, 4)), (length, width, height), tight.yaw_rad)


def tight_box(points: Floats, yaw_rad: float) -> Box3D:
    vehicle_from_box = yaw_rotation(yaw_rad)
    along = vehicle_from_box.T @ points.T
    low, high = along.min(axis=1), along.max(axis=1)
    x, y, z = (vehicle_from_box @ (low + high) / 2).round(4).tolist()
    length, width, height = (high - low + 2 * _BOX_MARGIN_M).round(4).tolist()
    return Box3D((x, y, z), (length, width, height), yaw_rad)


def _run_lengths(pixels: Ints, view: CameraView) -> str:
    lasts = (pixels[1:] - pixels[:-1] > 1).nonzero()[0]
    edges = np.empty(2 * len(lasts) + 4, np.int64)
    edges[0], edges[1], edges[-2], edges[-1] = 0, pixels[0], pixels[-1] + 1, view.count
    edges[2:-2:2], edges[3:-2:2] = pixels[lasts] + 1, pixels[lasts + 1]
    counts = (edges[1:] - edges[:-1]).tolist()
    runs = {"counts": counts if counts[-1] else counts[:-1], "size": [view.height, view.width]}
    return coco_mask.frPyObjects(runs, view.height, view.width)["counts"].decode()


def _keypoints(
    tracer: Tracer, people: Sequence[Pedestrian], showing: Sequence[int], view: CameraView
) -> list[tuple[tuple[float, float, int], ...]]:
    """Of the people with these indices."""
    if not showing:
        return []
    points = np.concatenate([people[index].keypoints for index in showing])
    pixels, depth = project(view.camera, points)
    inside = (depth > 0) & (pixels >= 0).all(axis=1) & (pixels < view.camera.size_px).all(axis=1)
    xs, ys = np.where(inside, pixels.T.round(2), 0).tolist()
    flags = inside * (1 + _unhidden(tracer, people, np.repeat(showing, 17), points, view.origin))
    rows = list(zip(xs, ys, flags.tolist(), strict=True))
    return [tuple(rows[start : start + 17]) for start in range(0, len(rows), 17)]


def _unhidden(tracer: Tracer, people: Sequence[Pedestrian], owners: Ints, points: Floats, origin: Floats) -> Bools:
    """For (N, 3) keypoints, 17 of each owner. Rays are cast at a person only where they pass through their box."""
    distance_m = np.linalg.norm(points - origin, axis=1)
    directions = (points - origin) / distance_m[:, None]
    first_m = tracer.street_target.cast(origin, directions)[0].copy()
    boxes = np.array([person.mesh.box for person in people]) + np.outer((-1, 1), _BOX_MARGIN_M) - origin
    with np.errstate(divide="ignore", invalid="ignore"):
        sides_m = boxes[..., None] / directions.T  # (people, 2, 3, N) to each side of each box
    entering_m = np.minimum(sides_m[:, 0], sides_m[:, 1]).max(axis=1)
    leaving_m = np.maximum(sides_m[:, 0], sides_m[:, 1]).min(axis=1)
    for index, through in enumerate((entering_m <= np.minimum(leaving_m, distance_m)) & (first_m >= distance_m)):
        if len(rays := through.nonzero()[0]):
            met_m = tracer.target(people[index]).cast(origin, directions[rays])[0]
            inward_m = (owners[rays] == index) * _KEYPOINT_DEPTH[rays % 17] * people[index].height_m
            first_m[rays] = np.minimum(first_m[rays], met_m + inward_m)
    return first_m >= distance_m
