"""Where the hands go when they have something to do, and the arms that take them there."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.figure import BONE, SIDES, Figure
from pedspec.model.geometry import unit
from pedspec.model.pose import Pose
from pedspec.model.spec import Vec3
from pedspec.people.by_figure import cached_by_figure
from pedspec.people.posture import phone_use

Vector = Sequence[float] | Floats

_PALM_M = 0.07  # from the wrist
_POCKET_SHARES, _POCKETS_FROM_YEARS = {"summer": 0.04, "mild": 0.2, "winter": 0.4}, 9


def free_side(pose: Pose, usual: str) -> str:
    """The hand that holds something: the usual one, unless that is reaching for someone else's."""
    return next(side for side in (usual, *SIDES) if not pose.reach or side != pose.reach.side)


def phone_side(figure: Figure, pose: Pose) -> str:
    return free_side(pose, "r" if figure.look["holding"] == "umbrella" else "l")


def carrier_side(figure: Figure, pose: Pose) -> str:
    return free_side(pose, "r" if phone_use(figure, pose) else "l")


def closed_hands(figure: Figure, pose: Pose, grips: dict[str, Floats]) -> list[str]:
    """The sides whose fingers are round a handle or another hand. A runner's are closed on nothing."""
    holding = {"umbrella": free_side(pose, "l"), "carrier": carrier_side(figure, pose)}.get(figure.look["holding"])
    holders = (*grips, holding, pose.reach and pose.reach.side)
    return [side for side in SIDES if side in holders or pose.activity == "running"]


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
        targets = {side: beside(f"calf_{side}", (0.115, 0.0, 0.1), f"thigh_{side}") for side in SIDES}
    if pose.activity == "waiting":
        targets = {side: beside(*place) for side, place in _resting(figure)[int(4 * pose.habit)].items()}
    elif _in_pockets(figure, pose):
        targets = {side: beside(*place) for side, place in _resting(figure)[1].items()}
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


def _in_pockets(figure: Figure, pose: Pose) -> bool:
    look = figure.look
    unencumbered = look["holding"] != "carrier" and look["aid"] == "none" and "ride" not in look
    likely = pose.pockets < _POCKET_SHARES.get(look["clothing"], 0) and figure.age_years > _POCKETS_FROM_YEARS
    return likely and unencumbered and pose.activity in ("walking", "standing")


@cached_by_figure
def _resting(figure: Figure) -> Sequence[Mapping[str, tuple[str, tuple[float, float, float]]]]:
    """Four ways of resting the hands. For each hand that rests, they have a bone and an offset from its joint."""
    level, joints = figure.levels[-1], figure.skeleton.joints
    trunk = level.positions[level.influence[[BONE["pelvis"], BONE["spine"]]].sum(axis=0) > 0.5]
    front_m, side_m = (trunk[trunk[:, 0] > 0, :2].max(axis=0) / figure.scale).tolist()
    chest_m = front_m - float(joints[BONE["chest"], 0]) / figure.scale
    clasped = {"l": ("pelvis", (front_m + 0.04, 0.04, 0.07)), "r": ("pelvis", (front_m + 0.06, -0.04, 0.07))}
    pocketed = {side: ("pelvis", (0.55 * front_m, sign * 0.62 * side_m, 0.08)) for side, sign in SIDES.items()}
    folded = {"l": ("chest", (chest_m + 0.06, -0.06, 0.02)), "r": ("chest", (chest_m + 0.04, 0.06, -0.04))}
    on_hip = {"l": ("pelvis", (0.05, side_m + 0.02, 0.12))}
    return clasped, pocketed, folded, on_hip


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
    bend_limb(figure, f"upper_arm_{side}", span.tolist(), (chest @ bend).tolist(), rotations)


def bend_limb(figure: Figure, root: str, span: Vector, bend: Vector, rotations: Floats) -> None:
    """Turn the limb that starts at the bone `root`, so that its palm or its ankle is `span` from there.

    The elbow or the knee points toward `bend`. A limb that is too short points the right way.
    """
    upper, is_arm = BONE[root], root.startswith("upper_arm")
    start, middle, end = figure.skeleton.joints[upper : upper + 3].tolist()
    upper_m, lower_m = math.dist(start, middle), math.dist(middle, end) + _PALM_M * figure.scale * is_arm
    span_m = min(max(math.hypot(*span), abs(upper_m - lower_m) + 1e-3), upper_m + lower_m - 1e-4)
    along_m = (span_m**2 + upper_m**2 - lower_m**2) / (2 * span_m)
    aside_m = math.sqrt(max(0.0, upper_m**2 - along_m**2))
    ax, ay, az = ahead = _unit(span)
    hinge = _unit(_cross(ahead, bend))
    (bx, by, bz), rest_m = _cross(hinge, ahead), span_m - along_m
    across = (0.0, 1.0 if is_arm else -1.0, 0.0)  # a knee bends the other way
    frames = (
        *_axes((along_m * ax + aside_m * bx, along_m * ay + aside_m * by, along_m * az + aside_m * bz), hinge),
        *_axes((rest_m * ax - aside_m * bx, rest_m * ay - aside_m * by, rest_m * az - aside_m * bz), hinge),
        *_axes((middle[0] - start[0], middle[1] - start[1], middle[2] - start[2]), across),
        *_axes((end[0] - middle[0], end[1] - middle[1], end[2] - middle[2]), across),
    )
    both = np.array(frames).reshape(4, 3, 3)
    turned = both[:2].transpose(0, 2, 1) @ both[2:]
    rotations[upper], rotations[upper + 1 : upper + 2 + is_arm] = turned[0], turned[1]


def palm(figure: Figure, side: str, rotations: Floats, joints: Floats) -> Floats:
    fore, hand = BONE[f"forearm_{side}"], BONE[f"hand_{side}"]
    rest = figure.skeleton.joints
    return joints[hand] + rotations[hand] @ unit(rest[hand] - rest[fore]) * _PALM_M * figure.scale


def axes(up: Floats, left: Floats) -> Floats:
    """(3, 3): the turn that takes z to `up`, and y as near to `left` as it can."""
    return np.array(_axes(up, left)).reshape(3, 3).T


# On plain numbers these are many times quicker than numpy's.


def _axes(up: Vector, left: Vector) -> tuple[float, ...]:
    """The x, y and z axes, one after another."""
    zx, zy, zz = z = _unit(up)
    xx, xy, xz = _unit(_cross(left, z))
    return xx, xy, xz, zy * xz - zz * xy, zz * xx - zx * xz, zx * xy - zy * xx, zx, zy, zz


def _unit(vector: Vector) -> Vec3:
    x, y, z = vector
    length = math.hypot(x, y, z) or 1.0
    return x / length, y / length, z / length


def _cross(a: Vector, b: Vector) -> Vec3:
    (ax, ay, az), (bx, by, bz) = a, b
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
