"""BVH motion, as turns of bones that do not depend on the file's axes, units or frame rate."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pedspec.backend.assets import fault
from pedspec.model.arrays import Floats
from pedspec.model.spec import Asset
from pedspec.model.surface import turn_about
from pedspec.world.assets.bones import map_bones
from pedspec.world.assets.files import main_file, read_words
from pedspec.world.assets.rest_pose import rest_pose, zero_pose

_MOST_TILT_RAD = np.radians(70)
_MOST_FLOOR_GAP = 0.2  # of the performer's height


@dataclass(frozen=True, eq=False)
class Motion:
    """In a figure's axes and by its bones' names. The performer faces +x in every take."""

    joints: dict[str, Floats]  # (3,) in a standing pose of the rig
    turns: dict[str, Floats]  # (frames, 3, 3) from that pose
    takes: tuple[range, ...]  # the frames of each stride, from the left heel's strike; or single frames


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Floats
    channels: dict[str, int]  # to columns, in the order in which they apply


def read_motion(asset: Asset) -> Motion:
    joints, values = _parse(asset)
    bones = map_bones(asset, [joint.name for joint in joints])
    values = _wanted_frames(asset, values)
    zero = zero_pose(_of_bones(bones, _posed(joints, np.zeros_like(values[:1]))[0][:, 0]))
    places, turns = (_of_bones(bones, each) for each in _posed(joints[: max(bones.values()) + 1], values))
    # The file's up is the axis that is nearest the performer's.
    rise = np.median(places["head"] - (places["foot_l"] + places["foot_r"]) / 2, axis=0)
    axis = np.abs(rise).argmax()
    up, ahead = np.eye(3)[axis] * np.sign(rise[axis]), np.eye(3)[axis - 1]
    axes = np.array([ahead, np.cross(up, ahead), up])
    places = {bone: place @ axes.T for bone, place in places.items()}
    turns = {bone: axes @ turn for bone, turn in turns.items()}
    rest = rest_pose(zero, places, turns)
    turned: dict[str, Floats] = {bone: turn @ rest.turns[bone].T for bone, turn in turns.items()}

    takes = _strides(rest.joints, turned) if asset.activity in ("walking", "running") else []
    # Someone who lies along another axis than the rig's own up, or BVH's y, takes no strides and has no floor there.
    floor = np.median(np.minimum(places["foot_l"], places["foot_r"])[:, 2]) / np.linalg.norm(rise)
    stands = up @ (zero.turns["pelvis"][2] if zero else (0, 1, 0)) > 0.5 or takes or abs(floor) < _MOST_FLOOR_GAP
    if not stands or np.median(turned["pelvis"][:, 2, 2]) < np.cos(_MOST_TILT_RAD):
        raise fault(asset, "the performer lies down for most of it", "Choose upright `frames: [first, last]`.")
    takes = takes or [range(frame, frame + 1) for frame in range(len(values))]
    for take in takes:
        x, y, _ = turned["pelvis"][take, :, 0].mean(axis=0)
        back = turn_about(2, -np.arctan2(y, x))
        for frames in turned.values():
            frames[take] = back @ frames[take]
        # A head's markers are seldom calibrated level, and over a stride people look where they are going.
        for bone in ("neck", "head") if len(take) > 1 else ():
            if bone in turned:
                turned[bone][take] = turned[bone][take] @ turn_about(1, np.arcsin(turned[bone][take, 2, 0].mean()))
    return Motion(rest.joints, turned, tuple(takes))


def _posed(joints: list[_Joint], values: Floats) -> tuple[Floats, Floats]:
    """Each joint's place, (joints, frames, 3), and turn, (joints, frames, 3, 3), in the file's axes.

    Only the first joint that has positions moves by them. Tools disagree on whether another's replace its offset.
    """
    places, turns = np.zeros((len(joints) + 1, len(values), 3)), np.zeros((len(joints) + 1, len(values), 3, 3))
    turns[-1] = np.eye(3)  # the root's parent
    moved = False
    for index, joint in enumerate(joints):
        offset, turns[index] = np.tile(joint.offset, (len(values), 1)), turns[joint.parent]
        for name, column in joint.channels.items():
            if name.endswith("rotation"):
                turns[index] = turns[index] @ turn_about("xyz".index(name[0]), np.radians(values[:, column]))
            elif name.endswith("position") and not moved:
                offset[:, "xyz".index(name[0])] = values[:, column]
        moved = moved or any(name.endswith("position") for name in joint.channels)
        places[index] = places[joint.parent] + np.einsum("fij,fj->fi", turns[joint.parent], offset)
    return places[:-1], turns[:-1]


def _of_bones(bones: dict[str, int], by_joint: Floats) -> dict[str, Floats]:
    return {bone: by_joint[index] for bone, index in bones.items()}


def _parse(asset: Asset) -> tuple[list[_Joint], Floats]:
    lines = read_words(asset, main_file(asset))
    joints: list[_Joint] = []
    nesting, opening, columns = [-1], -1, 0
    for number, (word, *rest) in enumerate(lines):
        match word.upper():
            case "ROOT" | "JOINT" | "END":
                name = " ".join(part for part in rest if part != "{") if word.upper() != "END" else ""
                joints.append(_Joint(name, nesting[-1], np.zeros(3), {}))
                opening = len(joints) - 1
            case "}":
                nesting.pop()
            case "OFFSET":
                joints[nesting[-1]].offset = np.array(rest, float)
            case "CHANNELS":
                joints[nesting[-1]].channels = {name.lower(): columns + at for at, name in enumerate(rest[1:])}
                columns += len(rest) - 1
            case "MOTION":
                rows = lines[number + 3 :]
                if not rows:
                    break
                if short := [frame for frame, row in enumerate(rows, 1) if len(row) != columns]:
                    raise ValueError(f"frame {short[0]} does not have {columns} numbers")
                return joints, np.asarray_chkfinite(rows, float)
        if "{" in (word, *rest):
            nesting.append(opening)
    raise ValueError("it has no frames")


def _wanted_frames(asset: Asset, values: Floats) -> Floats:
    if asset.frames:
        if asset.frames[1] > len(values):
            raise fault(asset, f"it has {len(values)} frames", "Lower `frames`.")
        return values[asset.frames[0] - 1 : asset.frames[1]]
    # Many clips open with the rig's rest pose, from which they jump.
    steps = np.abs(np.diff(values[:4], axis=0)).sum(axis=1)
    return values[1:] if len(steps) == 3 and steps[0] > 5 * steps[1:].max() else values


def _strides(joints: dict[str, Floats], turns: dict[str, Floats]) -> list[range]:
    """A stride starts when the left foot is furthest ahead of the hips."""
    leg = sum(turns[bone] @ (joints[end] - joints[bone]) for bone, end in pairwise(("thigh_l", "calf_l", "foot_l")))
    ahead = np.einsum("fi,fi->f", leg, turns["pelvis"][:, :, 0]) / np.linalg.norm(joints["foot_l"] - joints["thigh_l"])
    if np.ptp(ahead) < 0.3:
        return []
    crossings = np.flatnonzero(np.diff(ahead > ahead.mean())) + 1
    spans = pairwise([0, *crossings.tolist(), len(ahead)])
    peaks = [start + int(ahead[start:end].argmax()) for start, end in spans]
    strikes = [peak for peak in peaks if 0 < peak < len(ahead) - 1 and ahead[peak] > ahead.mean() + 0.2 * np.ptp(ahead)]
    return [range(start, end) for start, end in pairwise(strikes)]
