"""A standing pose from which a recording's turns are measured.

Most rigs stand when all their angles are zero. Others then have every bone along one axis, so their standing pose is
found in the recording.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pedspec.model.arrays import Floats, Ints
from pedspec.model.geometry import unit
from pedspec.world.assets.bones import LIMBS, swing, upright

_UP = np.array([0, 0, 1.0])
_TRUNK = ("pelvis", "spine", "chest", "neck", "head")
_MOST_LEAN_RAD, _MOST_SPLAY_RAD, _MOST_FOOT_TILT_RAD = np.radians([15, 35, 60])


@dataclass(frozen=True, eq=False)
class RestPose:
    """In a figure's axes, by bone."""

    joints: dict[str, Floats]  # (3,)
    turns: dict[str, Floats]  # (3, 3) from the bone's own axes


def zero_pose(joints: Mapping[str, Floats]) -> RestPose | None:
    """That of a rig whose angles are all zero, which puts its joints here. None unless it stands."""
    try:
        axes = upright(joints)
    except ValueError:
        return None
    at: dict[str, Floats] = {bone: axes @ joint for bone, joint in joints.items()}
    legs = (unit(at[f"thigh_{side}"] - at[f"foot_{side}"])[2] for side in "lr")
    stands = unit(at["head"] - _hips(at))[2] > np.cos(_MOST_LEAN_RAD) and min(legs) > np.cos(_MOST_SPLAY_RAD)
    return RestPose(at, dict.fromkeys(joints, axes)) if stands else None


def rest_pose(zero: RestPose | None, places: Mapping[str, Floats], turns: Mapping[str, Floats]) -> RestPose:
    """`places`, (frames, 3), and `turns`, (frames, 3, 3), are the recording's, with z up."""
    mean = _mean_pose(places, turns)
    # A rig may also stand on the tips of its toes, with its feet in line with its legs.
    soles = [mean.turns[foot][2] @ zero.turns[foot][2] for foot in ("foot_l", "foot_r")] if zero else []
    return zero if zero and max(soles) > np.cos(_MOST_FOOT_TILT_RAD) else mean


def _mean_pose(places: Mapping[str, Floats], turns: Mapping[str, Floats]) -> RestPose:
    """The performer's mean pose as they face ahead, with the trunk made upright and each foot as it is planted."""
    ahead = np.cross(places["thigh_l"] - places["thigh_r"], _UP)
    if not ahead.any():
        raise ValueError("its thighs start at one point")
    ahead = unit(ahead)
    facing = np.stack([ahead, np.cross(_UP, ahead), np.broadcast_to(_UP, ahead.shape)], axis=1)

    def mean_turn(bone: str) -> Floats:
        frames = _planted(places, bone) if bone.startswith("foot") else slice(None)
        left, _, right = np.linalg.svd((facing @ turns[bone])[frames].mean(axis=0))
        return left * (1, 1, np.linalg.det(left @ right)) @ right

    means = {bone: mean_turn(bone) for bone in turns}
    joints = {bone: _turned(facing, place - _hips(places)).mean(axis=0) for bone, place in places.items()}
    lift = swing(joints.get("neck", joints["head"]), _UP)
    means |= {bone: lift @ means[bone] for bone in _TRUNK if bone in means}
    for bone, end in LIMBS.items():
        own = _turned(turns[bone].swapaxes(1, 2), places[end] - places[bone]).mean(axis=0)
        joints[end] = joints[bone] + means[bone] @ own
    return RestPose(joints, means)


def _planted(places: Mapping[str, Floats], foot: str) -> Ints:
    """Of the frames in which this foot is the lower, those in which it is most nearly under the hips."""
    lifted = places[foot][:, 2] > np.minimum(places["foot_l"], places["foot_r"])[:, 2]
    aside = np.linalg.norm((places[foot] - _hips(places))[:, :2], axis=1)
    return np.lexsort([aside, lifted])[: 1 + len(aside) // 10]


def _hips(joints: Mapping[str, Floats]) -> Floats:
    return (joints["thigh_l"] + joints["thigh_r"]) / 2


def _turned(turns: Floats, vectors: Floats) -> Floats:
    return np.einsum("fij,fj->fi", turns, vectors)
