"""The `rig` key, as sensors."""

import math
from functools import cache
from typing import Any

import yaml

from pedspec.spec.conform import AlreadyReported, Settings
from pedspec.spec.diagnostics import Problems
from pedspec.spec.layers import PRESETS
from pedspec.spec.model import Camera, Lidar, Mount, Rig
from pedspec.spec.tree import LOADER, fold


@cache
def _lidar_models() -> dict[str, Any]:
    return yaml.load((PRESETS / "lidars.yaml").read_bytes(), LOADER)


def build_rig(settings: Settings, problems: Problems) -> Rig:
    """Also writes into `settings` what each LiDAR takes from its model."""
    cameras, lidars = settings["cameras"], settings["lidars"]
    if cameras.wrong or lidars.wrong:
        raise AlreadyReported
    if not cameras and not lidars:
        problems.add(
            settings.node.where, "the rig has no sensor", "Give it `cameras` or `lidars`, or use `rig: kitti`."
        )
        raise AlreadyReported
    for name in lidars:
        if fold(name) in map(fold, cameras):
            problems.add(lidars.where(name), f"a camera and a LiDAR are both called {name}", "Rename one.")
    return Rig(
        tuple(_camera(name, camera) for name, camera in cameras.items()),
        tuple(_lidar(name, lidar, problems) for name, lidar in lidars.items()),
    )


def _mount(sensor: Settings) -> Mount:
    rotation = sensor["rotation"]
    return Mount(tuple(sensor["position"]), rotation["yaw"], rotation["pitch"], rotation["roll"])


def _camera(name: str, camera: Settings) -> Camera:
    width, height = camera["size"]
    focal_px = width / 2 / math.tan(math.radians(camera["fov"]) / 2)
    center_px = ((width - 1) / 2, (height - 1) / 2)
    return Camera(name, _mount(camera), (width, height), (focal_px, focal_px), center_px, camera["noise"])


def _lidar(name: str, lidar: Settings, problems: Problems) -> Lidar:
    model = _lidar_models()[lidar["model"]]
    near_m, far_m = map(float, lidar.get("range", model["range"]))
    if near_m == far_m:
        near_m = float(model["range"][0])
    if near_m >= far_m:
        problems.add(lidar.where("range"), f"range ends before the LiDAR's nearest return, at {near_m:g} m")
        raise AlreadyReported
    lidar["range"] = [near_m, far_m]
    lidar.setdefault("columns", model["columns"])
    elevations_deg = tuple(sorted(map(float, lidar.get("elevations", model["elevations"]))))
    return Lidar(
        name, _mount(lidar), elevations_deg, lidar["columns"], (near_m, far_m), lidar["noise"], float(lidar["dropout"])
    )
