"""A layout: the small description that is stored, and the triangles that it stands for."""

from dataclasses import dataclass, replace

import numpy as np

from pedspec.model.classes import PEDESTRIAN, RIDES
from pedspec.model.figure import Figure
from pedspec.model.geometry import yaw_rotation
from pedspec.model.layout import Placement
from pedspec.model.world import Pedestrian
from pedspec.people.posing import pose_figure

_CATEGORIES: dict[str | None, str] = {None: PEDESTRIAN, **{ride: rider for rider, ride in RIDES.items()}}


@dataclass(frozen=True, eq=False)
class Actor:
    """A figure, and the key under which a renderer may keep its atlas."""

    figure: Figure
    key: str


def stand(actor: Actor, placement: Placement) -> Pedestrian:
    body = pose_figure(actor.figure, placement.pose, placement.distance_m)
    turn = yaw_rotation(placement.yaw_rad).T.astype(np.float32)
    ride = actor.figure.look.get("ride")
    position = np.array(placement.position_m, np.float32)
    return Pedestrian(
        mesh=replace(body.mesh, positions=body.mesh.positions @ turn + position, normals=body.mesh.normals @ turn),
        atlas=actor.figure.atlas,
        atlas_key=actor.key,
        reflectance=body.reflectance,
        keypoints=body.keypoints @ turn + position,
        position_m=placement.position_m,
        yaw_rad=placement.yaw_rad,
        wheeled_triangles=0 if ride else body.wheeled_triangles,
        ride_triangles=body.wheeled_triangles if ride else 0,
        category=_CATEGORIES[ride],
        gear_triangles=body.gear_triangles,
        height_m=actor.figure.height_m,
    )
