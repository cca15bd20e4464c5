"""A LiDAR's beams: from Velodyne's YAML, Ouster's JSON or Hesai's CSV."""

import csv
import math
import re
from dataclasses import replace

from pedspec.model.axes import tidy
from pedspec.model.location import Location
from pedspec.model.spec import Lidar, Mount
from pedspec.spec.beams import model_lidar, nearest_model, with_beams
from pedspec.spec.calibration.file import CalibrationFile, first, needed, number, numbers, wrong
from pedspec.spec.tree import Node

ROOF = Mount((0, 0, 1.73))  # a table of beams does not say where the sensor sits
_OUSTER_RANGES_M = {"OS0": (0.3, 50.0), "OS1": (0.3, 120.0), "OS2": (1.0, 240.0)}
_OUSTER_COLUMNS = 1024  # the mode that a sensor starts in
_HESAI_COLUMNS = 1800  # a Pandar's, at ten turns a second


def read_velodyne(file: CalibrationFile) -> Lidar:
    table = needed(file.root, "lasers")
    lasers = table.value if isinstance(table.value, list) else []
    stated = file.root.get("num_lasers")
    if not lasers or (stated and number(stated) != len(lasers)):
        wanted = f", and num_lasers is {stated.value}" if stated else ""
        raise wrong(table.key_where or table.where, f"{len(lasers)} lasers are listed{wanted}", "List each laser once.")
    # rot_correction is taken from an angle that runs clockwise, so it points left.
    beams = [(_degrees(laser, "vert_correction"), _degrees(laser, "rot_correction")) for laser in lasers]
    return with_beams(model_lidar("top", ROOF, nearest_model(len(beams))), beams)


def read_ouster(file: CalibrationFile) -> Lidar:
    root = file.root
    intrinsics = root.get("beam_intrinsics") or root
    table = needed(intrinsics, "beam_altitude_angles")
    elevations = numbers(table)
    beams = list(zip(elevations, numbers(needed(intrinsics, "beam_azimuth_angles"), len(elevations)), strict=True))
    # A 16- or 32-beam sensor of the first generation lists 64 channels, with zeros for those that it lacks.
    if beams.count((0, 0)) > 1:
        beams = [beam for beam in beams if any(beam)]
    if sum(not elevation for elevation, _ in beams) > 1:
        beams = [beam for beam in beams if beam[0]]
    product = (root.get("sensor_info") or root).get("prod_line")
    family = str(product.value).replace("-", "")[:3] if product else ""
    range_m = _OUSTER_RANGES_M.get(family, _OUSTER_RANGES_M["OS1"])
    return replace(_clockwise(beams, table.where), columns=_ouster_columns(root), range_m=range_m)


def read_hesai(file: CalibrationFile, header: Location) -> Lidar:
    """An angle correction file, whose columns are named on the line `header`."""
    lines = file.source.lines[header.line - 1 :]
    delimiter = max(",;\t|", key=lines[0].count)
    names, *rows = (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines)
    elevation, azimuth = (
        next(column for column, name in enumerate(names) if word in name.lower()) for word in ("elevation", "azimuth")
    )
    beams = []
    for line, cells in enumerate(rows, header.line + 1):
        if re.fullmatch(r"\D*|#.*|[0-9a-fA-F]{32,}", "".join(cells).strip()):  # units, a remark or a checksum
            continue
        where = Location(file.source, line, 1, len(file.source.lines[line - 1]))
        if elevation == azimuth or len(cells) <= max(elevation, azimuth) or any(map(str.strip, cells[len(names) :])):
            raise wrong(where, f"this row has {len(cells)} values", "Give each a channel, an elevation and an azimuth.")
        typed = [cell if delimiter == "," else cell.replace(",", ".") for cell in (cells[elevation], cells[azimuth])]
        beams.append((number(Node(typed[0], where)), number(Node(typed[1], where))))
    return replace(_clockwise(beams, header), columns=_HESAI_COLUMNS)


def _clockwise(beams: list[tuple[float, float]], listed_at: Location) -> Lidar:
    """Each beam is an elevation and an azimuth to the right, in degrees."""
    if not beams:
        raise wrong(listed_at, "no beams are listed")
    lidar = model_lidar("top", ROOF, nearest_model(len(beams)))
    return with_beams(lidar, ((elevation, tidy(-azimuth)) for elevation, azimuth in beams))


def _ouster_columns(root: Node) -> int:
    """Old firmware answers with an error's text where it is asked for its data format."""
    if columns := (first(root, "lidar_data_format", "data_format") or root).get("columns_per_frame"):
        return round(number(columns))
    if mode := (root.get("config_params") or root).get("lidar_mode") or root.get("lidar_mode"):
        return round(number(replace(mode, value=str(mode.value).partition("x")[0])))
    return _OUSTER_COLUMNS


def _degrees(laser: Node, key: str) -> float:
    node = needed(laser, key)
    if abs(angle_rad := number(node)) > math.pi / 2:
        raise wrong(node.where, f"{key} is {angle_rad:g}, over a quarter turn", "Velodyne's YAML is in radians.")
    return tidy(math.degrees(angle_rad))
