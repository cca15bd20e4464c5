"""KITTI's object format: the first camera, and all the LiDARs as one cloud at the first.

Its boxes turn only about the rectified frame's y axis, and its toolkits take the LiDAR to face the way the camera
does. So the rectified frame is level and has the camera's heading, the scan nearly so, and a camera's tilt is in P2.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from pedspec.backend.codecs import decode_image, encode_image
from pedspec.backend.reader import CAMERA
from pedspec.backend.writer import FrameFile, IndexFile, Spool, as_index
from pedspec.formats.clouds import merged_scan
from pedspec.formats.kitti.reader import KittiReader
from pedspec.formats.standard_splits import blank_test_frame, fullest, standard_splits
from pedspec.model.arrays import Floats
from pedspec.model.bands import OCCLUDED_BELOW
from pedspec.model.classes import NAMES, PERSON_CLASSES, REGION_KINDS
from pedspec.model.digest import digest
from pedspec.model.frame import Blob, Frame
from pedspec.model.geometry import (
    OPTICAL_FROM_SENSOR,
    optical_from_vehicle,
    project_box,
    transform,
    vehicle_from_sensor,
)
from pedspec.model.labels import Box2D, Box3D, Sighting
from pedspec.model.spec import Camera, Mount, Rig
from pedspec.spec.calibration.kitti import RECT_ORIGIN_M
from pedspec.spec.roles import split_role

OCCLUSION_UNKNOWN = 3
# In a frame that was read from KITTI, the vehicle has the rectified frame's axes.
RECT_FROM_VEHICLE = OPTICAL_FROM_SENSOR @ np.linalg.inv(vehicle_from_sensor(Mount(RECT_ORIGIN_M)))
_IGNORED_AS = {"sitting": "Person_sitting", "vehicle": "Misc"}
_UNSCORED = [name for name, names in NAMES.items() if names.kitti == "Misc"]  # no detector learns these from KITTI
_NO_SOLID = "-1 -1 -1 -1000 -1000 -1000 -10"
# OpenPCDet cannot prepare a frame whose label file is empty. A region of no size excuses no detection.
_NOBODY = f"DontCare -1 -1 -10 0.00 0.00 0.00 0.00 {_NO_SOLID}\n"
_ENDINGS = ("", ".camera", ".lidar")  # of the lists of all frames, and of those that have that sensor
_TRUNCATED = 0.3  # for a source that says only "truncated": no longer easy, but still scored


class KittiWriter:
    def __init__(self, name: str, scratch: Path, large_splits: Container[str] = ()) -> None:
        # By split, and then by the ending of the list's name.
        self._ids: dict[str, dict[str, Spool]] = defaultdict(lambda: {ending: Spool(scratch) for ending in _ENDINGS})
        self._fullest: Frame | None = None

    def files(self, frame: Frame) -> Iterator[FrameFile]:
        rig = frame.rig
        camera = rig.cameras[0] if rig.cameras else _stand_in_camera(rig)
        velodyne = (rig.lidars[0] if rig.lidars else camera).mount
        if frame.kitti_calibration is None:
            x, y, z = velodyne.position_m
            if frame.cloud_height_m not in (None, z) or not velodyne.is_nearly_level(camera.mount.yaw_deg):
                velodyne = Mount((x, y, frame.cloud_height_m or z), camera.mount.yaw_deg)
            rect_from_vehicle, calibration = _levelled(camera, velodyne)
        else:
            rect_from_vehicle, calibration = RECT_FROM_VEHICLE, frame.kitti_calibration
        # Toolkits read a test split from testing/, which has no labels. Its frames are in training/ too, to be scored.
        for half in ("training", "testing") if split_role(frame.split) == "test" else ("training",):
            if rig.cameras:
                yield f"kitti/{half}/image_2/{frame.id}.png", _png(frame.images[camera.name])
            if rig.lidars:
                yield f"kitti/{half}/velodyne/{frame.id}.bin", merged_scan(frame, velodyne)
            yield f"kitti/{half}/calib/{frame.id}.txt", calibration.encode()
        if rig.lidars:
            yield f"kitti/training/planes/{frame.id}.txt", _road_plane(frame, rect_from_vehicle).encode()
        # Toolkits count the rows that are not DontCare and take that many from the top.
        rows = sorted(_rows(frame, camera, rect_from_vehicle), key=lambda row: row.startswith("DontCare"))
        yield f"kitti/training/label_2/{frame.id}.txt", "".join(rows or [_NOBODY]).encode()

    def excerpt(self, frame: Frame) -> None:
        pass

    def index(self, frame: Frame, excerpt: None) -> None:
        for ending, listed in zip(_ENDINGS, (True, frame.rig.cameras, frame.rig.lidars), strict=True):
            if listed:
                self._ids[frame.split][ending].append(f"{frame.id}\n".encode())
        self._fullest = fullest(self._fullest, frame)

    def finish(self) -> Iterator[IndexFile]:
        """Toolkits open train.txt, val.txt, trainval.txt and test.txt, whichever splits there are."""
        if self._fullest and not standard_splits(self._ids)["test"]:
            self.index(blank := blank_test_frame(self._fullest), None)
            yield from as_index(file for file in self.files(blank) if file[0].startswith("kitti/testing/"))
        lists = standard_splits(self._ids)
        lists |= {"trainval": lists["train"] + lists["val"]} | {split: [split] for split in self._ids}
        for name, splits in lists.items():
            counts = {ending: sum(self._ids[split][ending].count for split in splits) for ending in _ENDINGS}
            # Where only some of the frames have a sensor, those are also listed apart.
            for ending in (ending for ending in _ENDINGS if not ending or 0 < counts[ending] < counts[""]):
                yield f"kitti/ImageSets/{name}{ending}.txt", itertools.chain(*(self._ids[s][ending] for s in splits))


@lru_cache(maxsize=16)
def _levelled(camera: Camera, velodyne: Mount) -> tuple[Floats, str]:
    """The rectified frame from the vehicle's, and the calibration file. Most frames share them."""
    level = vehicle_from_sensor(Mount(camera.mount.position_m, camera.mount.yaw_deg))
    rect_from_vehicle = OPTICAL_FROM_SENSOR @ np.linalg.inv(level)
    return rect_from_vehicle, _calibration(camera, velodyne, rect_from_vehicle)


def _road_plane(frame: Frame, rect_from_vehicle: Floats) -> str:
    """a, b, c and d of ax + by + cz + d = 0 in the rectified frame. Toolkits stand pasted-in people on it."""
    in_vehicle = frame.labels.road.plane if frame.labels.road else (0, 0, 1, 0)
    plane = (in_vehicle @ np.linalg.inv(rect_from_vehicle)).round(10) + 0.0
    return f"# Plane\nWidth 4\nHeight 1\n{' '.join(f'{value:.6e}' for value in plane.tolist())}\n"


def in_vehicle_frame(box3d: Box3D, frame: Frame) -> Box3D:
    """A box that `parse_object` read from a result for this frame, brought back from the export's rectified frame."""
    if frame.kitti_calibration is not None:
        return box3d
    mount = (frame.rig.cameras[0] if frame.rig.cameras else _stand_in_camera(frame.rig)).mount
    level = vehicle_from_sensor(Mount(mount.position_m, mount.yaw_deg))
    x, y, z = transform(level, np.subtract(box3d.center_m, RECT_ORIGIN_M)).tolist()
    return Box3D((x, y, z), box3d.size_m, box3d.yaw_rad + math.radians(mount.yaw_deg))


def _stand_in_camera(rig: Rig) -> Camera:
    """KITTI's labels live in a camera's frame, so a rig without one gets KITTI's own, at the LiDAR, facing ahead."""
    return Camera("", Mount(rig.lidars[0].mount.position_m), (1242, 375), (721.5377, 721.5377), (609.5593, 172.854))


def _png(image: Blob) -> Blob:
    if image.suffix == ".png":
        return image
    return Blob(digest(image.key, "png"), ".png", lambda: encode_image(decode_image(image), ".png"))


def _calibration(camera: Camera, velodyne: Mount, rect_from_vehicle: Floats) -> str:
    (focal_x, focal_y), (center_x, center_y) = camera.focal_px, camera.center_px
    intrinsics = np.array([[focal_x, 0, center_x, 0], [0, focal_y, center_y, 0], [0, 0, 1, 0]])
    projection = intrinsics @ optical_from_vehicle(camera) @ np.linalg.inv(rect_from_vehicle)
    vehicle_from_velodyne = vehicle_from_sensor(velodyne)
    matrices = {
        **dict.fromkeys(("P0", "P1", "P2", "P3"), projection),
        "R0_rect": np.eye(3),
        "Tr_velo_to_cam": (rect_from_vehicle @ vehicle_from_velodyne)[:3],
        "Tr_imu_to_velo": np.linalg.inv(vehicle_from_velodyne)[:3],
    }
    # Rounding clears the dust of the inversions, and adding zero clears the sign of what is left.
    return "".join(
        f"{key}: {' '.join(f'{value:.12e}' for value in (matrix.round(10) + 0.0).ravel().tolist())}\n"
        for key, matrix in matrices.items()
    )


def _rows(frame: Frame, camera: Camera, rect_from_vehicle: Floats) -> Iterator[str]:
    own = frame.kitti_calibration is not None
    # A KITTI frame's boxes keep all their decimals, and where its picture is missing they go back as they came.
    name, size_px = CAMERA if own else camera.name, None if own and not frame.rig.cameras else camera.size_px
    pixel_box = partial(_pixel_box, size_px=size_px, exact=own)
    labels = frame.labels if frame.mix_classes is None else frame.labels.reduced_to([*frame.mix_classes, *_UNSCORED])
    for one in labels.objects:
        kind, person = NAMES[one.category].kitti, one.category in PERSON_CLASSES
        seen = one.sightings.get(name)
        if not seen and one.box3d and not frame.rig.cameras:
            seen = outline(one.box3d, camera)
        if seen and seen.ignore and person:
            yield _row("DontCare", seen, pixel_box, None, rect_from_vehicle)
        elif seen:
            # As DontCare a vehicle would excuse false pedestrians too. KITTI's scores leave out a level of 3.
            seen = replace(seen, occlusion=OCCLUSION_UNKNOWN) if seen.ignore else seen
            yield _row(kind, seen, pixel_box, one.box3d, rect_from_vehicle)
        elif person and one.box3d and not own and any(one.lidar_points.values()):
            # The camera sees nothing of them, but their points are in the part of the scan that toolkits keep.
            left, top, right, bottom = (hidden := outline(one.box3d, camera)).box
            if left < right and top < bottom:
                yield _row("DontCare", hidden, pixel_box, None, rect_from_vehicle)
    for region in (each for each in labels.ignored if REGION_KINDS[each.kind].excuses):
        if region.box and region.camera == name:
            seen = Sighting(
                region.box, truncation=region.truncation, occlusion=region.occlusion, alpha_rad=region.alpha_rad
            )
        elif region.box3d and not frame.rig.cameras:
            seen = outline(region.box3d, camera)
        else:
            continue
        kind = region.name if own and region.name in KittiReader.CLASSES else _IGNORED_AS.get(region.kind, "DontCare")
        yield _row(kind, seen, pixel_box, region.box3d, rect_from_vehicle)


def outline(box3d: Box3D, camera: Camera) -> Sighting:
    """With no picture to measure, the 2D box is the 3D box's outline, and is empty outside the stand-in's view."""
    box, truncation = project_box(camera, box3d)
    return Sighting(box, truncation=truncation, occlusion=OCCLUSION_UNKNOWN)


def occlusion_level(seen: Sighting) -> int:
    """Where a source tells nothing it is 0, since KITTI's scores would leave out a person of level 3."""
    if seen.occlusion is not None:
        return seen.occlusion
    return 0 if seen.visibility is None else sum(seen.visibility < limit for limit in OCCLUDED_BELOW)


def _pixel_box(box: Box2D, size_px: tuple[int, int] | None, exact: bool) -> str:
    """In P2's coordinates, where the first pixel's centre is 0."""
    edges = [edge - 0.5 for edge in box]
    if size_px:
        edges = [min(max(edge, 0), size - 1) for edge, size in zip(edges, size_px * 2, strict=True)]
    return " ".join(_exact(edge) if exact else f"{edge:.2f}" for edge in edges)


def _exact(value: float) -> str:
    """KITTI's two decimals, and more where they would lose something, such as a box's outermost points."""
    text = f"{round(value, 6) + 0.0:.6f}"
    return text[:-4] + text[-4:].rstrip("0")


def _row(
    kind: str, seen: Sighting, pixel_box: Callable[[Box2D], str], box3d: Box3D | None, rect_from_vehicle: Floats
) -> str:
    box = pixel_box(seen.box)
    if kind == "DontCare":
        return f"DontCare -1 -1 -10 {box} {_NO_SOLID}\n"
    alpha, solid = -10.0, _NO_SOLID
    if box3d:
        length, width, height = box3d.size_m
        x, y, z = transform(rect_from_vehicle, np.array(box3d.center_m)).tolist()
        heading = rect_from_vehicle[:3, :2] @ (math.cos(box3d.yaw_rad), math.sin(box3d.yaw_rad))
        rotation_y = math.atan2(-heading[2], heading[0])
        alpha = math.remainder(rotation_y - math.atan2(x, z), math.tau)
        solid = " ".join(map(_exact, (height, width, length, x, y + height / 2, z, rotation_y)))
    if seen.alpha_rad is not None:
        alpha = seen.alpha_rad
    truncation = _TRUNCATED * bool(seen.truncated) if seen.truncation is None else seen.truncation
    return f"{kind} {truncation:.2f} {occlusion_level(seen)} {_exact(alpha)} {box} {solid}\n"
