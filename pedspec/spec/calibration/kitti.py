"""KITTI's calib files, of the object and the tracking benchmarks: the left colour camera and the Velodyne.

The vehicle takes the rectified frame's axes, in which KITTI's boxes are upright. Its origin is on the road under that
frame's origin.
"""

import math
import re
from dataclasses import dataclass

from pedspec.model.axes import Vector, blend, cross, dot, mount_along, tidy, unit
from pedspec.model.location import Location
from pedspec.model.spec import Camera, Rig, Vec3
from pedspec.spec.beams import model_lidar
from pedspec.spec.calibration.file import CalibrationFile, number, wrong
from pedspec.spec.tree import Node

USUAL_SIZE_PX = (1242, 375)
RECT_ORIGIN_M = (0.0, 0.0, 1.65)  # in the vehicle's frame. A label at (x, y, z) is at (z, -x, -y) from here
SPELLINGS = {
    **dict.fromkeys(("R_rect", "R0"), "R0_rect"),
    **dict.fromkeys(("Tr_velo_cam", "Tr"), "Tr_velo_to_cam"),
    **dict.fromkeys(("Tr_imu_velo", "TR_imu_to_velo"), "Tr_imu_to_velo"),
}
_COLUMNS = {"P2": 4, "R0_rect": 3, "Tr_velo_to_cam": 4}
_KEY = re.compile(r"\s*(\w+)\s*:?")
_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class _Matrix:
    rows: list[list[float]]
    where: Location


def read_kitti(file: CalibrationFile, size_px: tuple[int, int] = USUAL_SIZE_PX) -> Rig:
    """The file does not hold the picture's size."""
    matrices = _matrices(file)
    rectify, velodyne = _rigid(matrices["R0_rect"]), _rigid(matrices["Tr_velo_to_cam"])
    forward, left, _, offset_m = (
        _along_vehicle([dot(row, column) for row in rectify]) for column in zip(*velodyne, strict=True)
    )
    try:
        camera = _camera(matrices["P2"], size_px)
    except ZeroDivisionError:
        raise wrong(matrices["P2"].where, "P2 is not a camera's projection") from None
    lidar = model_lidar("top", mount_along(blend((1, 1), (RECT_ORIGIN_M, offset_m)), forward, left), "hdl64e")
    return Rig((camera,), (lidar,))


def _along_vehicle(rect: Vector) -> Vec3:
    return rect[2], -rect[0], -rect[1]


def _camera(projection: _Matrix, size_px: tuple[int, int]) -> Camera:
    """Split P2 into a camera matrix, a turn and a shift. KITTI's own has no turn; one that pedspec wrote may."""
    scale = 1 / math.hypot(*projection.rows[2][:3])
    across, downward, ahead = ([scale * value for value in row] for row in projection.rows)
    center_x, center_y = dot(across, ahead), dot(downward, ahead)
    right = unit(cross(downward, ahead))
    down = cross(ahead, right)
    focal_x, focal_y = dot(across, right), dot(downward, down)
    if focal_x <= 0 or abs(dot(across, down)) > 1e-4 * focal_x:
        raise wrong(projection.where, "P2 mirrors or shears the picture, which pedspec cannot draw")
    shift_m = ((across[3] - center_x * ahead[3]) / focal_x, (downward[3] - center_y * ahead[3]) / focal_y, ahead[3])
    position_m = blend((1, -1), (RECT_ORIGIN_M, _along_vehicle(blend(shift_m, (right, down, ahead)))))
    mount = mount_along(position_m, _along_vehicle(ahead), _along_vehicle(blend([-1], [right])))
    return Camera("front", mount, size_px, (tidy(focal_x), tidy(focal_y)), (tidy(center_x), tidy(center_y)))


def _rigid(matrix: _Matrix) -> list[list[float]]:
    a, b, c = matrix.rows
    if max(abs(value - 1) for value in (dot(a, a), dot(b, b), dot(c, c), dot(cross(a, b), c))) > 0.01:
        raise wrong(matrix.where, "this matrix does not hold a rotation", "Its numbers go row after row.")
    return matrix.rows


def _matrices(file: CalibrationFile) -> dict[str, _Matrix]:
    found: dict[str, _Matrix] = {}
    for line_number, line in enumerate(file.source.lines, 1):
        if not (key := _KEY.match(line)) or (name := SPELLINGS.get(key[1], key[1])) not in _COLUMNS:
            continue
        where, columns = Location(file.source, line_number, 1, len(line)), _COLUMNS[name]
        if name in found:
            raise wrong(where, f"{name} is on line {found[name].where.line} too", "Keep one.")
        values = [
            number(Node(word[0], Location(file.source, line_number, word.start() + 1, len(word[0]))))
            for word in _WORD.finditer(line, key.end())
        ]
        step = 4 if values[12:] == [0, 0, 0, 1] else columns  # as a 4 by 4 matrix
        if len(values) != 3 * columns and values[12:] != [0, 0, 0, 1]:
            raise wrong(where, f"{key[1]} holds {len(values)} numbers, and must hold {3 * columns}")
        found[name] = _Matrix([values[row * step :][:columns] for row in range(3)], where)
    found.setdefault("R0_rect", _Matrix([[1, 0, 0], [0, 1, 0], [0, 0, 1]], Location(file.source)))
    for name in _COLUMNS:
        if name not in found:
            hint = "pedspec reads the calib files of KITTI's object and tracking benchmarks."
            raise wrong(Location(file.source), f"the file has no {name} line", hint)
    return found
