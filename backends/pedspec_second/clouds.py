"""A frame as the detector meets it: points and boxes in the vehicle's frame."""

from dataclasses import dataclass

import numpy as np

from pedspec.backend.codecs import decode_scan
from pedspec.backend.detectors import labelling_camera
from pedspec.model.arrays import Bools, Floats
from pedspec.model.frame import Frame
from pedspec.model.geometry import project, transform, vehicle_from_sensor
from pedspec.model.labels import Box2D, FrameLabels
from pedspec.model.overlap import box_rows
from pedspec.model.spec import Camera


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Floats  # (N, 4) float32: x, y, z and intensity
    boxes: Floats  # (M, 7) the people, in the rows of `pedspec.model.overlap`
    # (K, 3) places that may or may not be a person. As points, they follow any augmentation, which pixels could not.
    unsure: Floats


def read_points(frame: Frame) -> Floats:
    """(N, 4) from every LiDAR, within the first camera's view where there is one, since only that is labelled."""
    merged = [np.empty((0, 4), np.float32)]
    for lidar in frame.rig.lidars:
        if lidar.name in frame.scans:
            scan = decode_scan(frame.scans[lidar.name])
            if not np.isfinite(scan).all():
                scan = scan[np.isfinite(scan).all(axis=1)]
            points = scan.copy()
            points[:, :3] = transform(vehicle_from_sensor(lidar.mount).astype(np.float32), scan[:, :3])
            merged.append(points)
    points = np.concatenate(merged)
    if not (camera := labelling_camera(frame)):
        return points
    return points.compress(_seen_in(camera, [(0, 0, *camera.size_px)], points), axis=0)


def read_cloud(frame: Frame) -> Cloud:
    points, labels = read_points(frame), frame.labels.only(["pedestrian"])
    boxes = box_rows(person.box3d for person in labels.people if person.box3d)
    # Someone whom no beam met cannot be learnt, and is no proof of an empty place either.
    met = inside(boxes, points).any(axis=1)
    regions = np.concatenate([box_rows(region.box3d for region in labels.ignored if region.box3d), boxes[~met]])
    doubted = inside(regions, points).any(axis=0)
    for camera in frame.rig.cameras or filter(None, [labelling_camera(frame)]):
        if patches := _unsure_patches(labels, camera.name):
            doubted |= _seen_in(camera, patches, points)
    return Cloud(points, boxes[met], np.concatenate([points[doubted, :3], regions[:, :3]]))


def inside(boxes: Floats, points: Floats, *, any_height: bool = False) -> Bools:
    """(M, N) whether each of (M, 7) boxes holds each of N points."""
    boxes = boxes.astype(np.float32)
    x, y = (np.ascontiguousarray(points[:, axis]) for axis in (0, 1))
    reach = np.hypot(boxes[:, 3], boxes[:, 4])[:, None] / 2
    held = (np.abs(x - boxes[:, :1]) <= reach) & (np.abs(y - boxes[:, 1:2]) <= reach)
    box, point = np.divmod(np.flatnonzero(held), len(points))
    east, north, up = (points[point, :3] - boxes[box, :3]).T
    cos, sin = np.cos(boxes[box, 6]), np.sin(boxes[box, 6])
    within = np.abs([east * cos + north * sin, north * cos - east * sin, up]) <= boxes[box, 3:6].T / 2
    held[box, point] = within[: 2 if any_height else 3].all(axis=0)
    return held


def _unsure_patches(labels: FrameLabels, camera: str) -> list[Box2D]:
    """What is marked in the image and has no 3D box, so may be at any depth."""
    regions = (region for region in labels.ignored if region.excuses("pedestrian"))
    return [
        *(region.box for region in regions if region.box and region.camera == camera and not region.box3d),
        *(person.sightings[camera].box for person in labels.people if camera in person.sightings and not person.box3d),
    ]


def _seen_in(camera: Camera, patches: list[Box2D], points: Floats) -> Bools:
    pixels, depth = project(camera, points[:, :3])
    (u, v), (left, top, right, bottom) = pixels.T, np.array(patches).T[:, :, None]
    return (depth > 0) & ((u >= left) & (u <= right) & (v >= top) & (v <= bottom)).any(axis=0)
