"""Where the hands go when they have something to do, and the arms that take them there."""

import math

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.figure import BONE, SIDES, Figure
from pedspec.model.geometry import unit
from pedspec.model.pose import Pose
from pedspec.people.posture import phone_use

_PALM_M = 0.07  # from the wrist


def free_side(pose: Pose, usual: str) -> str:
    """The hand that holds something: the usual one, unless that is reaching for someone else's."""
    return next(side for side in (usual, *SIDES) if not pose.reach or side != pose.reach.side)


def phone_side(figure: Figure, pose: Pose) -> str:
    return free_side(pose, "r" if figure.look["holding"] == "umbrella" else "l")


def hand_targets(
    figure: Figure, pose: Pose, rotations: Floats, joints: Floats, grips: dict[str, Floats]
) -> dict[str, Floats]:
    """By side, where a palm must be. Later duties win: resting, an aid's `grips`, something held, then `pose.reach`."""

    def beside(bone: str, offset_m: tuple[float, float, float], turned_as: str | None = None) -> Floats:
        return joints[BONE[bone]] + rotations[BONE[turned_as or bone]] @ offset_m * figure.scale

    if pose.activity == "lying":
        return {}
    targets = {}
    if pose.activity == "sitting" or "ride" in figure.look:  # on the lap
        targets = {side: beside(f"calf_{side}", (0.1, 0.0, 0.1), f"thigh_{side}") for side in SIDES}
    if pose.activity == "waiting":
        targets = {side: beside(*place) for side, place in _waiting(figure, pose.habit).items()}
    if pose.activity == "crouching":
        targets = {side: beside(f"calf_{side}", (0.07, 0.0, 0.07), "pelvis") for side in SIDES}
        if pose.habit < 0.5:
            targets["r"] = joints[BONE["calf_r"]] * (1, 0, 0) + np.array([0.12, -0.03, 0.15]) * figure.scale
    targets |= grips
    if figure.look["holding"] == "umbrella":
        side = free_side(pose, "l")
        targets[side] = beside(f"upper_arm_{side}", (0.26, -0.03 * SIDES[side], -0.11), "chest")
    side, use = phone_side(figure, pose), phone_use(figure, pose)
    if use == "read":
        targets[side] = beside(f"upper_arm_{side}", (0.31, -0.11 * SIDES[side], -0.17), "chest")
    elif use == "heard":
        ear_m = np.array(figure.landmarks["left_ear_canal"]) - figure.skeleton.joints[BONE["head"]]
        targets[side] = beside("head", tuple((ear_m / figure.scale + (0.045, 0.035, -0.04)) * (1, SIDES[side], 1)))
    if pose.reach:
        targets[pose.reach.side] = np.array(pose.reach.target_m)
    return targets


def _waiting(figure: Figure, habit: float) -> dict[str, tuple[str, tuple[float, float, float]]]:
    """For each hand that rests somewhere, a bone and an offset from its joint."""
    level, joints = figure.levels[-1], figure.skeleton.joints
    trunk = level.positions[level.influence[[BONE["pelvis"], BONE["spine"]]].sum(axis=0) > 0.5]
    front_m, side_m = (trunk[trunk[:, 0] > 0, :2].max(axis=0) / figure.scale).tolist()
    chest_m = front_m - float(joints[BONE["chest"], 0]) / figure.scale
    clasped = {"l": ("pelvis", (front_m + 0.04, 0.04, 0.07)), "r": ("pelvis", (front_m + 0.06, -0.04, 0.07))}
    pocketed = {side: ("pelvis", (0.55 * front_m, sign * 0.85 * side_m, 0.06)) for side, sign in SIDES.items()}
    folded = {"l": ("chest", (chest_m + 0.06, -0.06, 0.02)), "r": ("chest", (chest_m + 0.04, 0.06, -0.04))}
    on_hip = {"l": ("pelvis", (0.05, side_m + 0.02, 0.12))}
    return (clasped, pocketed, folded, on_hip)[int(4 * habit)]


def arm_m(figure: Figure) -> float:
    """From the shoulder to the palm."""
    shoulder, elbow, wrist = (figure.skeleton.joints[BONE[f"{bone}_l"]] for bone in ("upper_arm", "forearm", "hand"))
    return math.dist(shoulder, elbow) + math.dist(elbow, wrist) + _PALM_M * figure.scale


def reach_for(figure: Figure, side: str, target: Floats, rotations: Floats, joints: Floats) -> None:
    """Turn one arm's `rotations` so that its palm is on the target, or as near as the arm is long."""
    span = target - joints[BONE[f"upper_arm_{side}"]]
    # An elbow points back when the hand is low, and forward when it is high or crosses the body.
    ahead, chest = unit(span), rotations[BONE["chest"]]
    raised, lowered = max(0.0, ahead[2]), max(0.0, -ahead[2])
    crossing = max(0.0, -SIDES[side] * float(ahead @ chest[:, 1]) - raised)
    bend = (1.5 * raised + crossing - 0.5 * lowered - 0.1, SIDES[side] * (0.45 + 0.35 * crossing), -0.5)
    bend_limb(figure, f"upper_arm_{side}", span, chest @ bend, rotations)


def bend_limb(figure: Figure, root: str, span: Floats, bend: Floats, rotations: Floats) -> None:
    """Turn the limb that starts at the bone `root`, so that its palm or its ankle is `span` from there.

    The elbow or the knee points toward `bend`. A limb that is too short points the right way.
    """
    upper, is_arm = BONE[root], root.startswith("upper_arm")
    upper_rest, lower_rest = np.diff(figure.skeleton.joints[upper : upper + 3], axis=0)
    upper_m, lower_m = math.hypot(*upper_rest), math.hypot(*lower_rest) + _PALM_M * figure.scale * is_arm
    ahead = unit(span)
    span_m = min(max(math.hypot(*span), abs(upper_m - lower_m) + 1e-3), upper_m + lower_m - 1e-4)
    hinge = unit(_cross(ahead, bend))
    along_m = (span_m**2 + upper_m**2 - lower_m**2) / (2 * span_m)
    middle = along_m * ahead + math.sqrt(max(0.0, upper_m**2 - along_m**2)) * _cross(hinge, ahead)
    across = np.array([0.0, 1.0 if is_arm else -1.0, 0.0])  # a knee bends the other way
    rotations[upper] = axes(middle, hinge) @ axes(upper_rest, across).T
    rotations[upper + 1 : upper + 2 + is_arm] = axes(span_m * ahead - middle, hinge) @ axes(lower_rest, across).T


def palm(figure: Figure, side: str, rotations: Floats, joints: Floats) -> Floats:
    fore, hand = BONE[f"forearm_{side}"], BONE[f"hand_{side}"]
    rest = figure.skeleton.joints
    return joints[hand] + rotations[hand] @ unit(rest[hand] - rest[fore]) * _PALM_M * figure.scale


def axes(up: Floats, left: Floats) -> Floats:
    """(3, 3): the turn that takes z to `up`, and y as near to `left` as it can."""
    z = unit(up)
    x = unit(_cross(left, z))
    return np.array([x, _cross(z, x), z]).T


def _cross(a: Floats, b: Floats) -> Floats:
    """Much quicker than numpy's, for one pair."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
