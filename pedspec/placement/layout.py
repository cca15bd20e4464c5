"""A layout: the small description that is stored, and the triangles that it stands for."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pedspec.model.figure import Figure
from pedspec.model.geometry import yaw_rotation
from pedspec.model.labels import Ego
from pedspec.model.spec import Vec3
from pedspec.model.street import Street, Vec2
from pedspec.model.world import Pedestrian
from pedspec.people.gait import Pose
from pedspec.people.posing import pose_figure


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
    placements: tuple[Placement, ...]  # of the frame's people, in the plan's order
    motion: Motion | None = None


@dataclass(frozen=True, eq=False)
class Actor:
    """A figure, and the key under which a renderer may keep its atlas."""

    figure: Figure
    key: str


def stand(actor: Actor, placement: Placement) -> Pedestrian:
    body = pose_figure(actor.figure, placement.pose, placement.distance_m)
    turn = yaw_rotation(placement.yaw_rad).T.astype(np.float32)
    position = np.array(placement.position_m, np.float32)
    return Pedestrian(
        mesh=replace(body.mesh, positions=body.mesh.positions @ turn + position, normals=body.mesh.normals @ turn),
        atlas=actor.figure.atlas,
        atlas_key=actor.key,
        reflectance=body.reflectance,
        keypoints=body.keypoints @ turn + position,
        position_m=placement.position_m,
        yaw_rad=placement.yaw_rad,
        wheeled_triangles=body.wheeled_triangles,
        gear_triangles=body.gear_triangles,
        height_m=actor.figure.height_m,
    )
