"""One point cloud for a frame, for the formats that hold no more."""

import numpy as np

from pedspec.backend.codecs import decode_scan
from pedspec.model.arrays import Floats, Ints
from pedspec.model.digest import digest
from pedspec.model.frame import Blob, Frame
from pedspec.model.geometry import transform, vehicle_from_sensor
from pedspec.model.points import decode_point_labels
from pedspec.model.spec import Mount


def cloud(frame: Frame) -> Floats:
    """(N, 3) the returns of every LiDAR, in the vehicle's frame."""
    scans = [
        transform(vehicle_from_sensor(lidar.mount), decode_scan(frame.scans[lidar.name])[:, :3])
        for lidar in frame.rig.lidars
    ]
    return np.concatenate([np.empty((0, 3)), *scans])


def merged_point_labels(frame: Frame) -> Ints:
    """(N, 3) in the order of `merged_scan`."""
    return np.concatenate([decode_point_labels(frame.point_labels[lidar.name].read()) for lidar in frame.rig.lidars])


def merged_scan(frame: Frame, wanted: Mount) -> Blob:
    """Every LiDAR's points, in the rig's order, as one with the `wanted` mount would give them."""
    parts = [(frame.scans[lidar.name], lidar.mount) for lidar in frame.rig.lidars]
    if [mount for _, mount in parts] == [wanted]:
        return parts[0][0]

    def convert() -> bytes:
        wanted_from_vehicle, clouds = np.linalg.inv(vehicle_from_sensor(wanted)), []
        for scan, mount in parts:
            points = decode_scan(scan).copy()
            points[:, :3] = transform(wanted_from_vehicle @ vehicle_from_sensor(mount), points[:, :3])
            clouds.append(points.tobytes())
        return b"".join(clouds)

    return Blob(digest([(scan.key, mount) for scan, mount in parts], wanted), ".bin", convert)
