"""Labels from geometry. No picture is read, so they are the same whichever renderer drew it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pycocotools import mask as coco_mask

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.geometry import project, transform, vehicle_from_sensor, yaw_rotation
from pedspec.model.labels import TIGHT_ADULT_M, Box3D, Sighting
from pedspec.model.spec import Camera, LabelRules, Lidar, Vec3
from pedspec.model.world import Pedestrian
from pedspec.sensors.lidar.scan import Scan
from pedspec.sensors.thresholds import shortfall
from pedspec.sensors.tracing import Occlusion, Silhouette, Tracer
from pedspec.sensors.views import CameraView, camera_view

# Keypoints are joints inside the body. One counts as visible under this much of the person's own skin and clothes,
# as a share of their height: nose, eyes, ears, shoulders, elbows, wrists, hips, knees, ankles.
_KEYPOINT_DEPTH = np.array([0.02, *np.repeat([0.02, 0.025, 0.08, 0.055, 0.04, 0.115, 0.07, 0.06], 2)])
_BOX_MARGIN_M = 0.002  # so that rounding in a file never puts a point outside its box
_ADULT_HEIGHT_M = 1.65  # anyone shorter gets less slack
# Those who label a track draw one box for all its strides, so its length and width follow the pose only in part.
_FOLLOWS_POSE = np.array([0.4, 0.4, 1])


def sightings(tracer: Tracer, people: Sequence[Pedestrian], camera: Camera, rules: LabelRules) -> list[Sighting | None]:
    """Each person as one camera sees them; None for those of whom no pixel shows."""
    view = camera_view(camera)
    occlusion = Occlusion(view, (tracer.silhouette(person, view) for person in people))
    unhidden = _unhidden_keypoints(tracer, people, view.origin)
    found: list[Sighting | None] = []
    for index, (person, silhouette) in enumerate(zip(people, occlusion.silhouettes, strict=True)):
        shown = occlusion.shown(index)
        if not shown.any():
            found.append(None)
            continue
        seen = sighting(view, silhouette, shown, person.own_positions, rules)
        found.append(replace(seen, keypoints=_keypoints(person, camera, unhidden[index])))
    return found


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
        visibility=round(float(shown.mean()), 4),
        truncation=round(view.truncation(positions), 4),
        ignore=shortfall(view, silhouette, shown, rules) is not None,
    )


def returns_from(index: int, scan: Scan, lidar: Lidar) -> Floats:
    """(N, 3) the points of a scan that came from one person, in the vehicle's frame."""
    return transform(vehicle_from_sensor(lidar.mount), scan.points[scan.owners == index, :3])


def box_around(person: Pedestrian, returns: Sequence[Floats], adult_size_m: Vec3 | None = None) -> Box3D:
    """The tightest box along the heading that holds the body and its LiDAR points, which noise moves off it.

    With `adult_size_m` it grows, about its middle and from the ground up, so that adults' boxes have that mean.
    """
    tight = tight_box(np.concatenate([person.own_positions, *returns]), person.yaw_rad)
    if adult_size_m is None:
        return tight
    slack_m = (np.array(adult_size_m) - _FOLLOWS_POSE * TIGHT_ADULT_M) * min(person.height_m / _ADULT_HEIGHT_M, 1)
    length, width, height = np.maximum(_FOLLOWS_POSE * tight.size_m + slack_m, tight.size_m).round(4).tolist()
    x, y, z = tight.center_m
    return Box3D((x, y, round(z + (height - tight.size_m[2]) / 2, 4)), (length, width, height), tight.yaw_rad)


def tight_box(points: Floats, yaw_rad: float) -> Box3D:
    vehicle_from_box = yaw_rotation(yaw_rad)
    along = vehicle_from_box.T @ points.T
    low, high = along.min(axis=1), along.max(axis=1)
    x, y, z = np.round(vehicle_from_box @ (low + high) / 2, 4).tolist()
    length, width, height = np.round(high - low + 2 * _BOX_MARGIN_M, 4).tolist()
    return Box3D((x, y, z), (length, width, height), yaw_rad)


def _run_lengths(pixels: Ints, view: CameraView) -> str:
    breaks = np.flatnonzero(np.diff(pixels) > 1)
    edges = np.stack([pixels[np.r_[0, breaks + 1]], pixels[np.r_[breaks, -1]] + 1], axis=1).ravel()
    counts = np.trim_zeros(np.diff(np.r_[0, edges, view.count]), "b")
    encoded = coco_mask.frPyObjects({"counts": counts, "size": [view.height, view.width]}, view.height, view.width)
    return encoded["counts"].decode()


def _unhidden_keypoints(tracer: Tracer, people: Sequence[Pedestrian], origin: Floats) -> Bools:
    """(people, 17)"""
    offsets = np.array([person.keypoints for person in people]).reshape(-1, 17, 3) - origin
    distance_m = np.linalg.norm(offsets, axis=2)
    directions = (offsets / distance_m[..., None]).reshape(-1, 3)
    first_m = tracer.street_target.cast(origin, directions)[0].reshape(-1, 17)
    for index, person in enumerate(people):
        met_m = tracer.target(person).cast(origin, directions)[0].reshape(-1, 17).copy()
        met_m[index] += _KEYPOINT_DEPTH * person.height_m
        first_m = np.minimum(first_m, met_m)
    return first_m >= distance_m


def _keypoints(person: Pedestrian, camera: Camera, unhidden: Bools) -> tuple[tuple[float, float, int], ...]:
    pixels, depth = project(camera, person.keypoints)
    inside = (depth > 0) & (pixels >= 0).all(axis=1) & (pixels < camera.size_px).all(axis=1)
    pixels = np.where(inside[:, None], np.round(pixels, 2), 0)
    flags = inside * (1 + unhidden)
    return tuple((x, y, flag) for (x, y), flag in zip(pixels.tolist(), flags.tolist(), strict=True))
