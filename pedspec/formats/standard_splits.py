"""A dataset's splits as the train, val and test sets that other tools know."""

from collections.abc import Collection

from pedspec.model.frame import Blob, Frame
from pedspec.model.labels import FrameLabels
from pedspec.spec.roles import split_role

STANDARD = ("train", "val", "test")
BLANK_FRAME_FOLDERS = ("kitti/testing/", "nuscenes/samples/")  # its files are written with the indexes, into these
_FIRST_TEST_NUMBER = 200_000  # only a split called `test` has it


def by_role(splits: Collection[str]) -> dict[str, list[str]]:
    """No split is in two sets. Where none is named for training, or for validation, the next without a role serves."""
    roles = {role: [split for split in splits if split_role(split) == role] for role in (*STANDARD, "")}
    spare = roles.pop("")
    for role in ("train", "val"):
        if spare and not roles[role]:
            roles[role].append(spare.pop(0))
    return roles


def standard_splits(splits: Collection[str]) -> dict[str, list[str]]:
    """For a format that also files each split under its own name, where `val` therefore means that split alone."""
    return {role: [role] if role in splits else chosen for role, chosen in by_role(splits).items()}


def fullest(so_far: Frame | None, frame: Frame) -> Frame:
    """The first frame with the most sensors, whose rig the blank test frame takes."""
    return max(so_far or frame, frame, key=lambda each: len(each.rig.cameras) + len(each.rig.lidars))


def blank_test_frame(like: Frame) -> Frame:
    """Black pictures, one return for each LiDAR, and nobody.

    MMDetection3D cannot prepare an empty test set, and frames of another split would pass for a test set of their own.
    """
    import numpy as np

    from pedspec.backend.codecs import encode_image

    def blob(name: str, suffix: str, data: bytes) -> Blob:
        return Blob(f"blank {name}", suffix, lambda: data)

    rig, point = like.rig, np.array([10, 0, 0, 0], "<f4").tobytes()
    images = {
        camera.name: blob(camera.name, ".png", encode_image(np.zeros((*camera.size_px[::-1], 3), np.uint8), ".png"))
        for camera in rig.cameras
    }
    scans = {lidar.name: blob(lidar.name, ".bin", point) for lidar in rig.lidars}
    nobody, calibration = FrameLabels(()), like.kitti_calibration
    return Frame(_FIRST_TEST_NUMBER, "test", "blank", "", {}, rig, images, scans, nobody, kitti_calibration=calibration)
