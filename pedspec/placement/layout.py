"""A layout: the small description that is stored, and the triangles that it stands for."""

from dataclasses import dataclass, replace

import numpy as np

from pedspec.model.figure import Figure
from pedspec.model.geometry import yaw_rotation
from pedspec.model.layout import Placement
from pedspec.model.world import Pedestrian
from pedspec.people.posing import pose_figure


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
