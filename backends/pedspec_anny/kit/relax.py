"""From MakeHuman's A-pose to a figure's rest pose: legs straight, arms at the sides, fingers loosely curled.

Clothes are cut in this pose, which is near every pose that they are seen in, so skinning distorts them little.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from pedspec.model.arrays import Floats
from pedspec_anny.kit.source import BaseMesh

# Where the left limbs point.
_AIMS = {
    "upperarm": (0.0, 0.13, -1.0),
    "lowerarm": (0.03, 0.08, -1.0),
    "hand": (0.03, 0.0, -1.0),
    "thigh": (0.0, -0.012, -1.0),
    "calf": (0.0, -0.012, -1.0),
}
_KNUCKLE_LINE = (1.0, -0.3, 0.0)  # from the little finger to the index: the palm faces the thigh
_SHOULDER_DROP_RAD = 0.1
_FINGER_AIMS = {"01": (0.0, -0.35, -1.0), "02": (0.0, -1.0, -0.7), "03": (0.0, -1.0, -0.2)}
_THUMB_AIMS = {"01": (0.62, -0.5, -1.0), "02": (0.2, -0.35, -1.0), "03": (0.0, -0.3, -1.0)}


def relax(mesh: BaseMesh, positions: Floats) -> Floats:
    """A shape of `mesh` with its left half in the rest pose. The right limbs are never used, so they stay."""
    marker = {name: positions[rows].mean(axis=0) for name, rows in mesh.markers.items()}
    transforms = {"Root": np.eye(3, 4)}

    def transform(bone: str) -> Floats:
        if bone not in transforms:
            parent, head, _ = mesh.bones[bone]
            above = transform(parent)
            turn = _rotation(mesh, bone, above[:, :3], marker)
            transforms[bone] = np.column_stack([turn, above @ np.append(marker[head], 1) - turn @ marker[head]])
        return transforms[bone]

    blended = (mesh.weights @ np.array([transform(bone).ravel() for bone in mesh.bones])).reshape(-1, 3, 4)
    relaxed = np.einsum("vij,vj->vi", blended[..., :3], positions) + blended[..., 3]
    for bone, (_, head, _) in mesh.bones.items():
        relaxed[mesh.markers[head]] = transform(bone) @ np.append(marker[head], 1)
    relaxed[mesh.markers["joint-l-eye"]] = marker["joint-l-eye"]
    return relaxed


def _rotation(mesh: BaseMesh, bone: str, inherited: Floats, marker: dict[str, Floats]) -> Floats:
    _, head, tail = mesh.bones[bone]
    kind, *segment, side = bone.split("_") if "_" in bone else (bone, "")
    if kind == "clavicle":
        return Rotation.from_euler("x", _SHOULDER_DROP_RAD * (-1 if side == "l" else 1)).as_matrix()
    if side != "l" or kind in ("foot", "ball"):
        return np.eye(3)
    along = marker[tail] - marker[head]
    if kind in ("lowerarm", "hand"):
        knuckles = marker["joint-l-finger-2-1"] - marker["joint-l-finger-5-1"]
        along = marker["joint-l-finger-3-1"] - marker[head] if kind == "hand" else along
        return Rotation.align_vectors([_AIMS[kind], _KNUCKLE_LINE], [along, knuckles], [np.inf, 1])[0].as_matrix()
    aim = (_THUMB_AIMS if kind == "thumb" else _FINGER_AIMS)[segment[0]] if segment else _AIMS[kind]
    return Rotation.align_vectors([aim], [inherited @ along])[0].as_matrix() @ inherited
