"""Frames whose people are plain boxes at known places, with labels worked out by OpenCV and scipy, not by pedspec."""

import hashlib
import itertools
from dataclasses import replace
from fractions import Fraction

import cv2
import numpy as np
from pycocotools import mask as rle
from scipy.spatial.transform import Rotation

from pedspec.dataset.lock import Provenance
from pedspec.dataset.write.output import open_output
from pedspec.model.frame import Blob, Frame
from pedspec.model.identity import Identity
from pedspec.model.labels import Box3D, FrameLabels, Label, Sighting
from pedspec.model.spec import BackendChoice, Camera, LabelRules, Lidar, Mount, Rig, Spec, Split

POINTS = 40  # on each person
HALF = Fraction(1, 2)
QUOTAS = {
    "age": {"very_young": HALF, "young": Fraction(0), "adult": HALF, "old": Fraction(0)},
    "beard": {"no": Fraction(1), "yes": Fraction(0)},
}


def camera(name="front", **angles):
    return Camera(name, Mount((0.3, 0.1, 1.6), **angles), (320, 160), (200.0, 210.0), (158.0, 77.0))


def lidar(name="top", **angles):
    return Lidar(name, Mount((-0.2, 0.0, 1.8), **angles), (-10.0, 0.0), 360, (1.0, 80.0), 0.0, 0.0)


RIG = Rig((camera(),), (lidar(),))


def spec(rig=RIG, splits=("train", "val"), exports=("coco", "yolo", "kitti"), name="boxes", scenarios=()):
    backend = BackendChoice("none", {})
    made = tuple(Split(split, 0, QUOTAS, scenarios) for split in splits)
    return Spec(name, 0, made, 2, backend, rig, backend, "png", LabelRules(), exports, {"pedspec": 1, "name": name})


def blob(data, suffix):
    return Blob(hashlib.md5(data).hexdigest(), suffix, lambda: data)


def in_sensor(mount, points):
    turn = Rotation.from_euler("ZYX", [mount.yaw_deg, mount.pitch_deg, mount.roll_deg], degrees=True)
    return turn.inv().apply(np.array(points) - mount.position_m)


def in_box(box, offsets):
    """Offsets from -1 to 1 along the box's own axes, in the vehicle's frame."""
    return Rotation.from_euler("z", box.yaw_rad).apply(np.array(offsets) * box.size_m / 2) + box.center_m


def sighting(camera, box, ignore):
    corners = in_sensor(camera.mount, in_box(box, list(itertools.product((-1, 1), repeat=3))))
    if corners[:, 0].min() <= 0:
        return None, None
    pixels = -corners[:, 1:] / corners[:, :1] * camera.focal_px + camera.center_px
    mask = np.zeros(camera.size_px[::-1], np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(np.rint(pixels).astype(np.int32)), 1)
    if not mask.any():
        return None, None
    left, top, width, height = cv2.boundingRect(mask)
    edges = (float(left), float(top), float(left + width), float(top + height))
    counts = rle.encode(np.asfortranarray(mask))["counts"].decode()
    keypoints = tuple((left + width / 2, top + height * joint / 17, joint % 3) for joint in range(17))
    return Sighting(edges, edges, edges, counts, int(mask.sum()), 1.0, 0.0, keypoints, ignore), mask


def frame(number, split="train", rig=RIG, ages=("very_young", "adult"), seed=0, suffix=".png", scenario="street"):
    """People stand ahead of the first camera. In any other camera, the first of them is below the thresholds."""
    rng = np.random.default_rng([seed, number])
    ahead = Rotation.from_euler("z", rig.primary.mount.yaw_deg, degrees=True)
    pictures = {camera.name: np.full((*camera.size_px[::-1], 3), 90, np.uint8) for camera in rig.cameras}
    people, points = [], [np.array([[3.0, 0.0, 0.0]])]
    for index, age in enumerate(ages):
        height = 1.1 if age == "very_young" else 1.75
        center = ahead.apply([rng.uniform(9, 14), 2.0 * index - len(ages) + 1, height / 2])
        box = Box3D(tuple(center.tolist()), (0.8, 0.45, height), rng.uniform(-np.pi, np.pi))
        # Within a millimetre of the faces, where rounding or a wrong turn would lose them.
        offsets = rng.uniform(-1, 1, (POINTS, 3))
        points.append(in_box(box, 0.998 * offsets / np.abs(offsets).max(axis=1, keepdims=True)))
        sightings = {}
        for camera in rig.cameras:
            seen, mask = sighting(camera, box, ignore=index == 0 and camera is not rig.primary)
            if seen:
                sightings[camera.name] = seen
                pictures[camera.name][mask > 0] = (30, 60, 200)
        identity = Identity(f"{split}-{index:04d}", index, age, 30.0, "female", "tan", False)
        counts = {lidar.name: POINTS for lidar in rig.lidars}
        person = Label("pedestrian", box, sightings, counts, float(np.hypot(*center[:2])))
        people.append(replace(person, identity=identity, activity="walking", height_m=height))
    images = {name: blob(cv2.imencode(suffix, picture)[1].tobytes(), suffix) for name, picture in pictures.items()}
    scans = {}
    for lidar in rig.lidars:
        returns = np.pad(in_sensor(lidar.mount, np.concatenate(points)), ((0, 0), (0, 1)), constant_values=0.5)
        scans[lidar.name] = blob(returns.astype("<f4").tobytes(), ".bin")
    conditions = {"time": "day", "weather": "clear"}
    return Frame(number, split, "synthetic", scenario, conditions, rig, images, scans, FrameLabels(tuple(people)))


def frames(train=3, val=1, **options):
    return [frame(number, **options) for number in range(train)] + [
        frame(100_000 + number, "val", **options) for number in range(val)
    ]


def write(path, made=None, key="one", provenance=None, train=0, **options):
    """`train` is the number of frames that the writers are told that split has."""
    with open_output(path) as output:
        made = frames() if made is None else made
        output.write(spec(**options), provenance or Provenance(), made, key, {"train": train})
    return path


def contents(root):
    """Every file's bytes, and None for every folder."""
    return {
        path.relative_to(root).as_posix(): path.read_bytes() if path.is_file() else None for path in root.rglob("*")
    }
