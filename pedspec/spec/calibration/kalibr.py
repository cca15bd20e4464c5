"""Kalibr's camchain: its cameras, each placed by the one before. The first is level, and faces ahead."""

import re
from collections.abc import Callable
from dataclasses import replace

from pedspec.model.axes import Vector, blend, cross, dot, mount_along
from pedspec.model.spec import Camera
from pedspec.spec.calibration.cameras import AHEAD, LENSES, pinhole, with_lens
from pedspec.spec.calibration.file import CalibrationFile, first, known, needed, numbers, wrong
from pedspec.spec.calibration.wide import Model, as_fisheye, double_sphere, extended_unified, field_of_view, unified
from pedspec.spec.tree import Node

Pose = list[Vector]  # a frame's x, y and z axes, and its origin, in the vehicle's frame

_FIRST: Pose = [(0, -1, 0), (0, 0, -1), (1, 0, 0), AHEAD.position_m]
# How many numbers of `intrinsics` come before the focal lengths, and the model that they make.
_PROJECTIONS: dict[str, tuple[int, Callable[..., Model] | None]] = {
    "pinhole": (0, None),
    "omni": (1, unified),
    "eucm": (2, extended_unified),
    "ds": (2, double_sphere),
}


def read_kalibr(file: CalibrationFile) -> tuple[Camera, ...]:
    chain = [node for key, node in file.root.entries.items() if re.fullmatch(r"cam\d+", key)]
    if not chain:  # one camera's keys alone, as in EuRoC's sensor.yaml
        return (_camera(file.root),)
    chain.sort(key=lambda node: int(re.sub(r"\D", "", node.key)))
    cameras, pose = [], _FIRST
    for index, node in enumerate(chain):
        if index:
            pose = _pose(node, chain[index - 1], pose)
        right, _, ahead, origin = pose
        cameras.append(replace(_camera(node), name=node.key, mount=mount_along(origin, ahead, blend([-1], [right]))))
    return tuple(cameras)


def _camera(node: Node) -> Camera:
    projection, intrinsics = needed(node, "camera_model"), needed(node, "intrinsics")
    leading, model = known(projection, "camera model", _PROJECTIONS)
    values = numbers(intrinsics, leading + 4)
    camera = pinhole(numbers(needed(node, "resolution"), 2), values[leading:], intrinsics)
    distortion = needed(node, "distortion_model")
    lens = known(distortion, "distortion model", {**LENSES, "fov": None})
    if str(distortion.value).lower() == "none":
        return as_fisheye(camera, model(*values[:leading]), projection) if model else camera
    coefficients = needed(node, "distortion_coeffs", "distortion_coefficients")
    if model is None:
        if lens is None:
            return as_fisheye(camera, field_of_view(*numbers(coefficients, 1)), distortion)
        return with_lens(camera, lens, coefficients)
    if model is not unified or lens != "pinhole":
        message = f"pedspec has no {projection.value} camera with {distortion.value} distortion"
        raise wrong(distortion.where, message, "An omni camera takes radtan or none, and eucm and ds take none.")
    return as_fisheye(camera, unified(values[0], *numbers(coefficients, 4)), projection)


def _pose(node: Node, previous: Node, previous_pose: Pose) -> Pose:
    """A matrix `T_a_b` takes points from b's frame to a's. Tools that copy the format may give only the IMU's."""
    if node.get("T_cn_cnm1") is None and all(first(each, "T_cam_imu", "T_imu_cam") for each in (node, previous)):
        return _moved(_moved(previous_pose, _imu_in(previous)), _inverse(_imu_in(node)))
    return _moved(previous_pose, _inverse(_columns(needed(node, "T_cn_cnm1"))))


def _imu_in(camera: Node) -> Pose:
    matrix = camera.get("T_cam_imu")
    return _columns(matrix) if matrix else _inverse(_columns(needed(camera, "T_imu_cam")))


def _columns(matrix: Node) -> Pose:
    values = numbers(matrix, 16)
    x, y, z, origin = (values[column:12:4] for column in range(4))
    lengths = (dot(x, x), dot(y, y), dot(z, z), dot(cross(x, y), z))
    if max(abs(length - 1) for length in lengths) > 0.01 or values[12:] != [0, 0, 0, 1]:
        raise wrong(matrix.key_where or matrix.where, f"{matrix.key} is not a turn and a shift, row after row")
    return [x, y, z, origin]


def _inverse(pose: Pose) -> Pose:
    *axes, origin = pose
    return [*zip(*axes, strict=True), [-dot(axis, origin) for axis in axes]]


def _moved(outer: Pose, inner: Pose) -> Pose:
    """`inner` is given in the frame that `outer` places."""
    *axes, origin = inner
    return [*(blend(axis, outer[:3]) for axis in axes), blend([*origin, 1], outer)]
