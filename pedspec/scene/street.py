"""A street as a small description, in the vehicle's frame: x forward, y left, z up, the origin on the road."""

from dataclasses import dataclass

Vec2 = tuple[float, float]

ZONES = ("pavement", "kerb", "crossing", "road", "between_cars")
HEADROOM_M = 2.2  # anything solid that is lower than this above the ground has a footprint


@dataclass(frozen=True)
class Footprint:
    """An oriented rectangle on the ground."""

    center_m: Vec2
    size_m: Vec2  # length along the yaw, and width across it
    yaw_rad: float


@dataclass(frozen=True)
class Zone:
    """Flat ground where people may stand, wherever no obstacle does."""

    name: str  # one of `ZONES`; zones of different names may overlap
    area: Footprint
    ground_m: float
    headings_rad: tuple[float, ...]  # the ways that people here usually face


@dataclass(frozen=True)
class Street:
    zones: tuple[Zone, ...]
    obstacles: tuple[Footprint, ...]
