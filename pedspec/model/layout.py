"""A layout: where everything in a frame is, as the small description that the cache keeps."""

import math
from dataclasses import dataclass

from pedspec.model.labels import Ego
from pedspec.model.pose import Pose
from pedspec.model.spec import Vec3
from pedspec.model.street import Street, Vec2


@dataclass(frozen=True)
class Placement:
    pose: Pose
    position_m: Vec3
    yaw_rad: float
    group: str = "alone"
    group_number: int = 0  # people with the same number, from 1, are one group
    zone: str | None = None

    @property
    def distance_m(self) -> float:
        return math.hypot(*self.position_m[:2])


@dataclass(frozen=True)
class Motion:
    """Velocities in a frame of a clip: over the ground, along the vehicle's axes."""

    ego: Ego
    people_m_s: tuple[Vec3, ...]
    traffic_m_s: dict[int, Vec2]  # by prop; the others stand


@dataclass(frozen=True)
class Layout:
    street: Street
    placements: tuple[Placement, ...]  # of the plan's `everyone`, less any riders who were left out
    motion: Motion | None = None
