"""A figure and a pose to triangles, by linear blend skinning."""

from dataclasses import dataclass, replace

import numpy as np

from pedspec.arrays import Floats
from pedspec.people.figure import Figure
from pedspec.people.gait import Pose
from pedspec.people.stance import bone_rotations
from pedspec.scene.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Body:
    """A posed figure that faces +x, with its pelvis over the origin and its lowest sole at z = 0."""

    mesh: Mesh  # textured by the figure's atlas
    reflectance: Floats  # (V,) 0 to 1
    keypoints: Floats  # (17, 3) in COCO's order
    wheeled_triangles: int = 0  # as in `Pedestrian`


def pose_figure(figure: Figure, pose: Pose, distance_m: float) -> Body:
    """The figure in this pose, at the level of detail for someone `distance_m` away."""
    level = figure.level_at(distance_m)
    transforms = _bone_transforms(figure, pose)
    # Coordinates run along the first axis here, because numpy is several times quicker on long rows.
    blended = (transforms.reshape(-1, 12).T @ level.influence).reshape(3, 4, -1)
    positions = _turn(blended, level.positions) + blended[:, 3]
    normals = _turn(blended, level.mesh.normals)
    normals /= np.sqrt((normals * normals).sum(axis=0))

    carriers = transforms[figure.keypoint_bones]
    keypoints = np.einsum("kij,kj->ki", carriers[..., :3], figure.keypoints) + carriers[..., 3]
    ground_m = positions[2].min()
    positions[2] -= ground_m
    keypoints[:, 2] -= ground_m
    mesh = replace(level.mesh, positions=np.stack(list(positions), axis=1), normals=np.stack(list(normals), axis=1))
    return Body(mesh, level.reflectance / np.float32(255), keypoints)


def _turn(matrices: Floats, vectors: Floats) -> Floats:
    """(3, 4, V) matrices and (V, 3) vectors to (3, V), without the translation."""
    return np.einsum("ijv,jv->iv", matrices[:, :3], np.ascontiguousarray(vectors.T))


def _bone_transforms(figure: Figure, pose: Pose) -> Floats:
    """(B, 3, 4): posed from rest, for each bone."""
    rotations = bone_rotations(figure, pose)
    rest, parents = figure.skeleton.joints, figure.skeleton.parents
    offsets = np.einsum("bij,bj->bi", rotations[list(parents)], rest - rest[list(parents)])
    joints = rest.copy()
    for bone, parent in enumerate(parents[1:], 1):
        joints[bone] = joints[parent] + offsets[bone]
    return np.dstack([rotations, joints - np.einsum("bij,bj->bi", rotations, rest)])
