"""A body's skeleton, keypoints and face landmarks, at life size."""

import numpy as np

from pedspec.model.arrays import Floats, Ints
from pedspec.model.figure import BONE, BONE_PARENTS, Skeleton
from pedspec_anny.cut.part import MIRROR
from pedspec_anny.physique import Physique

_MIDLINE = ("crown", "nose_bridge", "nose_tip", "nose_base", "mouth", "chin", "chin_bottom")
_PAIRED = ("eye_outer", "eye_inner", "mouth_corner", "ear_canal")
_LIMB_KEYPOINTS = ("upper_arm", "forearm", "hand", "thigh", "calf", "foot")


def skeleton(body: Physique) -> Skeleton:
    def joint(bone: str) -> Floats:
        if bone in ("pelvis", "hem_front", "hem_back"):
            return body.at("thigh") * (0, 0, 1)
        if bone[-2:] in ("_l", "_r"):
            return body.at(bone[:-2]) * (MIRROR if bone.endswith("r") else 1)
        return body.at(bone)

    parents = tuple(BONE[parent] if parent else -1 for parent in BONE_PARENTS.values())
    return Skeleton(tuple(BONE), parents, (np.array([joint(bone) for bone in BONE]) * body.scale).astype(np.float32))


def landmarks(body: Physique) -> dict[str, tuple[float, float, float]]:
    """Points of the head, under the names that `face_layout.LANDMARKS` gives them in a texture."""
    left = {name: body.at(name) for name in _PAIRED}
    left["eye"] = (left["eye_outer"] + left["eye_inner"]) / 2
    points = {name: body.at(name) for name in _MIDLINE}
    points |= {f"left_{name}": point for name, point in left.items()}
    points |= {f"right_{name}": point * MIRROR for name, point in left.items()}
    return {name: tuple((point * body.scale).tolist()) for name, point in points.items()}


def keypoints(skeleton: Skeleton, landmarks: dict[str, tuple[float, float, float]]) -> tuple[Floats, Ints]:
    """COCO's 17 keypoints, and the bone that carries each."""
    face = [landmarks[name] for name in ("nose_tip", "left_eye", "right_eye", "left_ear_canal", "right_ear_canal")]
    limbs = [BONE[f"{bone}_{side}"] for bone in _LIMB_KEYPOINTS for side in "lr"]
    bones = np.array([BONE["head"]] * len(face) + limbs, np.uint8)
    return np.vstack([face, skeleton.joints[limbs]]).astype(np.float32), bones
