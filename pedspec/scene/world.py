"""A scene as posed triangles, in the vehicle's frame: x forward, y left, z up, the origin on the road."""

from dataclasses import dataclass

from pedspec.arrays import Floats, Image
from pedspec.scene.mesh import Mesh
from pedspec.spec.model import Vec3


@dataclass(frozen=True, eq=False)
class Pedestrian:
    mesh: Mesh  # textured by `atlas`, not by its materials' textures
    atlas: Image
    atlas_key: str  # equal keys mean equal atlases, so a renderer may keep one from frame to frame
    reflectance: Floats  # (V,) 0 to 1, in a LiDAR's infrared
    keypoints: Floats  # (17, 3) in COCO's order
    position_m: Vec3  # on the ground, under the pelvis
    yaw_rad: float


@dataclass(frozen=True, eq=False)
class World:
    street: tuple[Mesh, ...]  # in compact pieces, so that a renderer can skip those out of view
    pedestrians: tuple[Pedestrian, ...]
