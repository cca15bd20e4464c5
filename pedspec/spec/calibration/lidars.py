"""A LiDAR's beams: from Velodyne's YAML or Ouster's JSON."""

import math
from dataclasses import replace

from pedspec.spec.beams import model_lidar, nearest_model, with_beams
from pedspec.spec.calibration.axes import tidy
from pedspec.spec.calibration.file import CalibrationFile, first, needed, number, numbers, wrong
from pedspec.spec.model import Lidar, Mount
from pedspec.spec.tree import Node

ROOF = Mount((0, 0, 1.73))  # a table of beams does not say where the sensor sits
_OUSTER_RANGES_M = {"OS0": (0.3, 50.0), "OS1": (0.3, 120.0), "OS2": (1.0, 240.0)}


def read_velodyne(file: CalibrationFile) -> Lidar:
    table = needed(file.root, "lasers")
    lasers = table.value if isinstance(table.value, list) else []
    stated = file.root.get("num_lasers")
    if not lasers or (stated and number(stated) != len(lasers)):
        wanted = f", and num_lasers is {stated.value}" if stated else ""
        raise wrong(
            table.key_where or table.where, f"{len(lasers)} lasers are listed{wanted}", "Is the file cut short?"
        )
    # rot_correction is taken from an angle that runs clockwise, so it points left.
    beams = [(_degrees(laser, "vert_correction"), _degrees(laser, "rot_correction")) for laser in lasers]
    return with_beams(model_lidar("top", ROOF, nearest_model(len(beams))), beams)


def read_ouster(file: CalibrationFile) -> Lidar:
    root = file.root
    intrinsics = root.get("beam_intrinsics") or root
    table = needed(intrinsics, "beam_altitude_angles")
    if not (elevations := numbers(table)):
        raise wrong(table.where, "no beams are listed")
    rightward = numbers(needed(intrinsics, "beam_azimuth_angles"), len(elevations))
    product = (root.get("sensor_info") or root).get("prod_line")
    family = str(product.value).replace("-", "")[:3] if product else ""
    lidar = replace(
        model_lidar("top", ROOF, nearest_model(len(elevations))),
        columns=_ouster_columns(root),
        range_m=_OUSTER_RANGES_M.get(family, _OUSTER_RANGES_M["OS1"]),
    )
    return with_beams(lidar, zip(elevations, (tidy(-angle) for angle in rightward), strict=True))


def _ouster_columns(root: Node) -> int:
    if data_format := first(root, "lidar_data_format", "data_format"):
        return round(number(needed(data_format, "columns_per_frame")))
    mode = needed(root.get("config_params") or root, "lidar_mode")
    return round(number(replace(mode, value=str(mode.value).partition("x")[0])))


def _degrees(laser: Node, key: str) -> float:
    node = needed(laser, key)
    if abs(angle_rad := number(node)) > math.pi / 2:
        raise wrong(node.where, f"{key} is {angle_rad:g}, over a quarter turn", "Velodyne's YAML is in radians.")
    return tidy(math.degrees(angle_rad))
