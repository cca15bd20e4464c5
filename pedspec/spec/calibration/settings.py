"""A calibration file as the keys that a user could have typed, so that a resolved spec needs no other file."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pedspec.model.lens import MOST_COEFFICIENTS
from pedspec.model.location import Location
from pedspec.model.spec import Camera, Lidar, Mount, Rig
from pedspec.spec.beams import model_lidar, nearest_model
from pedspec.spec.calibration.a2d2 import read_a2d2
from pedspec.spec.calibration.cameras import MATRIX_KEYS, UNKNOWN_SIZE, read_camera, read_rectified
from pedspec.spec.calibration.camodocal import read_camodocal
from pedspec.spec.calibration.file import CalibrationFile, wrong
from pedspec.spec.calibration.kalibr import read_kalibr
from pedspec.spec.calibration.kitti import read_kitti
from pedspec.spec.calibration.lidars import read_hesai, read_ouster, read_velodyne
from pedspec.spec.tree import Node, fold, from_plain
from pedspec.words import listing

_FORMATS = (
    "pedspec reads KITTI's calib and A2D2's cams_lidars.json; cameras from ROS, OpenCV, Autoware, Kalibr and "
    "camodocal; and LiDARs from Velodyne's YAML, Ouster's JSON and Hesai's CSV."
)


@dataclass(frozen=True)
class _Calibration:
    rig: Rig
    where: Location
    states_size: bool = True
    undistorted: tuple[Camera, ...] = ()  # the same cameras as their makers straighten them, where the file says


def rig_settings(path: Path, named_at: Location) -> Node | None:
    """The value of `rig` that a file stands for; None if it has a rig's own keys."""
    file = CalibrationFile.open(path, named_at)
    if (found := _read(file, None)) is None:
        if _line_with(file, _key("use|undistort|cameras?|lidars?")) or not file.text.strip():
            return None
        raise wrong(named_at, f"{path.name} is not a calibration, nor a rig with `cameras` or `lidars`", _FORMATS)
    cameras = {each.name: _camera(each, found) | _mount(each.mount) for each in found.rig.cameras}
    lidars = {each.name: _lidar(each) | _mount(each.mount) for each in found.rig.lidars}
    return from_plain({"cameras": cameras, "lidars": lidars}, found.where)


def sensor_settings(path: Path, named_at: Location, kind: str, sensor: Node) -> Node:
    """What a file says of the lens or the beams of one of the rig's `cameras` or `lidars`, but not of its place."""
    if (found := _read(CalibrationFile.open(path, named_at), sensor.get("lens"))) is None:
        raise wrong(named_at, f"{path.name} is not a calibration", _FORMATS)
    if kind == "cameras":
        offered = {camera.name: _camera(camera, found) for camera in found.rig.cameras}
    else:
        offered = {lidar.name: _lidar(lidar) for lidar in found.rig.lidars}
    if not offered:
        raise wrong(named_at, f"{path.name} describes no {'camera' if kind == 'cameras' else 'LiDAR'}")
    for name, settings in offered.items():
        if len(offered) == 1 or fold(name) == fold(sensor.key):
            return from_plain(settings, found.where)
    raise wrong(named_at, f"{path.name} has no sensor {sensor.key}", f"Call this one {listing(offered)}.")


def _line_with(file: CalibrationFile, pattern: str) -> Location | None:
    """The first, comments aside."""
    lines = (n for n, line in enumerate(file.source.lines, 1) if re.search(pattern, line.partition("#")[0]))
    return next((Location(file.source, line) for line in lines), None)


def _key(names: str) -> str:
    """A pattern for a key in YAML, JSON or XML, and not for a file's name among a rig's values."""
    return rf"""(?i)(^|[\s{{,<"'])({names.replace("_", "_?")})["']?\s*(:|type_id|>)"""


def _read(file: CalibrationFile, lens: Node | None) -> _Calibration | None:
    at = partial(_line_with, file)
    if where := at(r"^\s*(P[0-3]|P_rect_02|R0?_rect|Tr_velo\w+)\b"):
        return _Calibration(read_kitti(file), where, states_size=False)
    if where := at(r'"(CamMatrix|ego-dimensions|x-axis)"'):
        return _Calibration(read_a2d2(file), where, undistorted=read_a2d2(file, undistorted=True).cameras)
    if where := at(r"\b(vert_correction|num_lasers|lasers)\W?:"):
        return _Calibration(Rig((), (read_velodyne(file),)), where)
    if where := at(r"\bbeam_(altitude_angles|intrinsics)\b"):
        return _Calibration(Rig((), (read_ouster(file),)), where)
    if where := at(r"(?i)^(?=[^:]*\belevation\b)(?=[^:]*\bazimuth\b)[^:]*[,;\t|][^:]*$"):
        return _Calibration(Rig((), (read_hesai(file, where),)), where)
    if where := at(_key("projection_parameters|inv_poly_parameters")):
        return _Calibration(Rig((read_camodocal(file),), ()), where)
    if (where := at(_key("intrinsics"))) and at(_key("camera_model")):
        return _Calibration(Rig(read_kalibr(file), ()), where)
    if where := at(_key("|".join((*MATRIX_KEYS, "distortion_model", "image_width", "opencv_storage")))):
        typed = next((name for name in MOST_COEFFICIENTS if lens and fold(str(lens.value)) == name), None)
        camera = read_camera(file, typed)
        return _Calibration(Rig((camera,), ()), where, undistorted=read_rectified(file, camera))
    return None


def _mount(mount: Mount) -> dict[str, Any]:
    rotation = {"yaw": mount.yaw_deg, "pitch": mount.pitch_deg, "roll": mount.roll_deg}
    return {"position": mount.position_m, "rotation": rotation}


def _camera(camera: Camera, found: _Calibration) -> dict[str, Any]:
    keys = ("size", "calibrated_size") if found.states_size else ("size",)
    sizes = {} if camera.size_px == UNKNOWN_SIZE else dict.fromkeys(keys, camera.size_px)
    lens = {"lens": camera.lens, "focal": camera.focal_px, "center": camera.center_px, "distortion": camera.distortion}
    twin = next((twin for twin in found.undistorted if twin.name == camera.name), None)
    return sizes | lens | ({"undistorted": (*twin.focal_px, *twin.center_px)} if twin else {})


def _lidar(lidar: Lidar) -> dict[str, Any]:
    """The nearest model, and whatever differs from it."""

    def keys(of: Lidar) -> dict[str, Any]:
        return {
            "elevations": of.elevations_deg,
            "azimuths": of.azimuths_deg,
            "columns": of.columns,
            "range": of.range_m,
        }

    model = nearest_model(len(lidar.elevations_deg))
    usual = keys(model_lidar(lidar.name, lidar.mount, model))
    own = {key: value for key, value in keys(lidar).items() if value != usual[key]}
    return {"model": model, **({"elevations": lidar.elevations_deg} if "azimuths" in own else {}), **own}
