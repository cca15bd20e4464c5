"""The built-in LiDAR models, and a LiDAR with other beams."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import yaml

from pedspec.spec.layers import PRESETS
from pedspec.spec.model import Lidar, Mount
from pedspec.spec.tree import LOADER


@cache
def models() -> dict[str, Any]:
    return yaml.load((PRESETS / "lidars.yaml").read_bytes(), LOADER)


def nearest_model(beams: int) -> str:
    return min(models(), key=lambda name: abs(len(models()[name]["elevations"]) - beams))


def model_lidar(name: str, mount: Mount, model: str) -> Lidar:
    """Without noise, of which a calibration says nothing."""
    table = models()[model]
    near_m, far_m = map(float, table["range"])
    return Lidar(name, mount, tuple(map(float, table["elevations"])), table["columns"], (near_m, far_m), 0.0, 0.0)


def with_beams(lidar: Lidar, beams_deg: Iterable[tuple[float, float]]) -> Lidar:
    """Each beam is an elevation and an azimuth. They come in any order, and rings rise."""
    elevations, azimuths = zip(*sorted(beams_deg), strict=True)
    return replace(lidar, elevations_deg=elevations, azimuths_deg=azimuths if any(azimuths) else ())
