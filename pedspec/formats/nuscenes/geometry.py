"""A sample's sensors and boxes, from nuScenes' world into the vehicle's frame and the pictures.

The vehicle moves between its sensors' moments. The frame is the vehicle's as its first LiDAR scans, and each other
sensor is mounted where it then was as it recorded.
"""

import itertools
import math

import numpy as np
from scipy.spatial.transform import Rotation

from pedspec.formats.nuscenes.tables import NUMBERS_A_BOX, KeyFrame, Pose, Sample
from pedspec.model.arrays import Floats
from pedspec.model.axes import mount_along
from pedspec.model.geometry import transform
from pedspec.model.labels import Box3D, Sighting
from pedspec.model.spec import Camera, Lidar
from pedspec.spec.beams import model_lidar

_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


class SampleGeometry:
    def __init__(self, sample: Sample, reference: KeyFrame) -> None:
        self._vehicle_from_world = np.linalg.inv(_matrix(reference.ego))
        rows = np.frombuffer(sample.boxes).reshape(-1, NUMBERS_A_BOX)
        turns = _turns(rows[:, 6:]) if len(rows) else np.empty((0, 3, 3))
        self._centers = transform(self._vehicle_from_world, rows[:, :3])
        self._sizes = rows[:, [4, 3, 5]]
        self._turns = self._vehicle_from_world[:3, :3] @ turns

    def camera(self, name: str, key_frame: KeyFrame, size_px: tuple[int, int]) -> Camera:
        matrix = self._vehicle_from_sensor(key_frame)
        (focal_x, _, center_x), (_, focal_y, center_y), _ = key_frame.calibration.camera_intrinsic or []
        mount = mount_along(matrix[:3, 3].tolist(), matrix[:3, 2].tolist(), (-matrix[:3, 0]).tolist())
        return Camera(name, mount, size_px, (focal_x, focal_y), (center_x, center_y), 0)

    def lidar(self, name: str, key_frame: KeyFrame) -> Lidar:
        matrix = self._vehicle_from_sensor(key_frame)
        return model_lidar(name, mount_along(*matrix[:3, [3, 0, 1]].T.tolist()), "hdl32e")

    def box(self, row: int) -> Box3D:
        """nuScenes' boxes are upright in its world. Ours are upright on the vehicle, which leans by a degree or two."""
        (x, y, z), (length, width, height) = self._centers[row].tolist(), self._sizes[row].tolist()
        return Box3D((x, y, z), (length, width, height), math.atan2(self._turns[row, 1, 0], self._turns[row, 0, 0]))

    def sightings(self, key_frame: KeyFrame, camera: Camera) -> dict[int, Sighting]:
        """By row. As in the devkit, a box bounds the hull of the corners ahead of the camera, cut to the picture."""
        corners = np.einsum("nij,nkj->nki", self._turns, _CORNERS * self._sizes[:, None]) + self._centers[:, None]
        optical = transform(np.linalg.inv(self._vehicle_from_sensor(key_frame)), corners)
        ahead, found = optical[..., 2] > 0, {}
        for row in np.flatnonzero(ahead.sum(axis=1) >= 3).tolist():
            points = optical[row, ahead[row]]
            pixels = points[:, :2] / points[:, 2:] * camera.focal_px + camera.center_px
            if len(inside := _cut_hull(pixels, camera.size_px)):
                # The devkit counts from the first pixel's centre.
                low, high = (np.minimum(edge + 0.5, camera.size_px) for edge in (inside.min(0), inside.max(0)))
                if (low < high).all():
                    truncation = 1 - np.ptp(inside, axis=0).prod() / np.ptp(pixels, axis=0).prod()
                    left, top, right, bottom = np.append(low, high).tolist()
                    found[row] = Sighting((left, top, right, bottom), truncation=max(float(truncation), 0.0))
        return found

    def _vehicle_from_sensor(self, key_frame: KeyFrame) -> Floats:
        return self._vehicle_from_world @ _matrix(key_frame.ego) @ _matrix(key_frame.calibration)


def _turns(quaternions: Floats) -> Floats:
    """(N, 4) w, x, y, z to (N, 3, 3)."""
    return Rotation.from_quat(np.roll(quaternions, -1, axis=1)).as_matrix()


def _matrix(pose: Pose) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = _turns(np.array([pose.rotation]))[0], pose.translation
    return matrix


def _cut_hull(points: Floats, size_px: tuple[int, int]) -> Floats:
    """(N, 2) to points whose hull is the part of theirs that lies in the picture."""
    for axis, (sign, limit) in itertools.product((0, 1), ((1, 0), (-1, 1))):
        depth = sign * (points[:, axis] - limit * size_px[axis])  # inside this edge
        kept = depth >= 0
        if not kept.any():
            return points[:0]
        if not kept.all():
            near, far = points[kept, None], points[~kept]
            shares = depth[kept, None] / (depth[kept, None] - depth[~kept])
            crossings = (near + shares[..., None] * (far - near)).reshape(-1, 2)
            along = crossings[:, 1 - axis]
            points = np.concatenate([points[kept], crossings[[along.argmin(), along.argmax()]]])
    return points
