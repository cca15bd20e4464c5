"""Gear in its place round a posed body, and where the hands take hold of it."""

import math
from dataclasses import dataclass

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.figure import BONE, SIDES, Figure
from pedspec.model.pose import Pose
from pedspec.people import gear_shapes as shapes
from pedspec.people.arms import axes, free_side, palm, phone_side
from pedspec.people.bearing import phone_use
from pedspec.people.gait import GAITS
from pedspec.world.sketch import Shape

TUBE_SIDES = (6, 4, 3)  # at each level of detail
_UNTURNED, _LEFT = np.eye(3), np.array([0.0, 1.0, 0.0])
_CARRIERS = (0xE0E0DC, 0xE0E0DC, 0x1C1C1E, 0x1C1C1E, 0x9C7C50, 0x3C2C20, 0x28508C, 0xA82828)
_BUTTOCK_M = 0.085  # from the hip joint down to a seat


@dataclass(frozen=True, eq=False)
class Aid:
    shape: Shape
    wheeled: bool  # it is no part of the person's label
    grips: dict[str, Floats]


def place_aid(figure: Figure, pose: Pose, joints: Floats, sides: int) -> Aid | None:
    """`joints` are the posed body's, standing on z = 0."""
    aid, size, crouching = figure.look["aid"], figure.scale, pose.activity == "crouching"
    if aid == "wheelchair":
        return _wheelchair(figure, pose, joints, sides)
    if aid == "cane":
        return _cane(figure, pose, joints, sides)
    if aid == "pushchair":
        shape, grip, at = shapes.pushchair(figure.gear_color, sides), shapes.PUSHCHAIR_GRIP_M, (0.25 * crouching, 0.0)
    elif aid == "scooter":
        shape, grip = shapes.scooter(figure.gear_color, sides), shapes.SCOOTER_GRIP_M
        at = (0.0, -0.55 if crouching else joints[BONE["foot_l"], 1] / size)
    else:
        return None
    origin = np.array([*at, 0]) * size
    grips = {side: origin + np.multiply(grip, (size, sign * size, size)) for side, sign in SIDES.items()}
    return Aid(shapes.moved(shape, _UNTURNED, origin, size), True, {} if crouching else grips)


def _wheelchair(figure: Figure, pose: Pose, joints: Floats, sides: int) -> Aid:
    size = figure.scale
    seat_m, knee_m = joints[BONE["pelvis"], 2] / size - _BUTTOCK_M, joints[BONE["calf_l"], 0] / size
    shape = shapes.wheelchair(figure.gear_color, sides, round(float(seat_m), 2), round(float(knee_m), 2))
    if GAITS[pose.activity].moving:
        push_rad = 0.25 + 0.45 * math.sin(math.tau * pose.phase)
        grip = np.add(shapes.HUB_M, (shapes.RIM_M * math.sin(push_rad), 0.04, shapes.RIM_M * math.cos(push_rad) + 0.02))
    else:
        grip = np.array([0.62 * knee_m, 0.11, seat_m + _BUTTOCK_M + 0.12])  # the lap
    grips = {side: grip * (size, sign * size, size) for side, sign in SIDES.items()}
    return Aid(shapes.moved(shape, _UNTURNED, (0, 0, 0), size), False, grips)


def _cane(figure: Figure, pose: Pose, joints: Floats, sides: int) -> Aid:
    """It goes forward with the opposite foot."""
    size, length_m = figure.scale, float(figure.skeleton.joints[BONE["hand_r"], 2])
    side = free_side(pose, "r")
    shoulder, foot = joints[BONE[f"upper_arm_{side}"]], joints[BONE["foot_l" if side == "r" else "foot_r"]]
    swing_m = 0.6 * foot[0] * GAITS[pose.activity].moving
    tip = np.array([shoulder[0] + 0.2 * size + swing_m, shoulder[1] + SIDES[side] * 0.13 * size, 0.004])
    turn = axes(np.array([-0.04 * size - 0.7 * swing_m, -SIDES[side] * 0.05 * size, length_m]), _LEFT)
    grip = tip + turn[:, 2] * length_m * (0.7 if pose.activity == "crouching" else 1.02)
    return Aid(shapes.moved(shapes.cane(sides), turn, tip, length_m), False, {side: grip})


def place_held(figure: Figure, pose: Pose, rotations: Floats, joints: Floats, sides: int) -> list[Shape]:
    held = []
    if figure.look["holding"] == "umbrella":
        hand = palm(figure, free_side(pose, "l"), rotations, joints)
        # It leans halfway to the head. A child's is large for the child, as is the child's head.
        size = 0.75 * figure.scale + 0.25
        turn = axes((joints[BONE["head"]] - hand) * (0.7, 0.7, 0) + (0, 0, 0.7 * size), _LEFT)
        held.append(shapes.moved(shapes.umbrella(figure.gear_color, sides), turn, hand, size))
    if figure.look["holding"] == "carrier":
        side = free_side(pose, "r" if phone_use(figure, pose) else "l")
        hand = palm(figure, side, rotations, joints) + np.array([0, 0.045 * SIDES[side], 0])
        color, drop_m = _CARRIERS[int(len(_CARRIERS) * (7 * pose.habit % 1))], 0.32 + 0.24 * pose.habit
        held.append(
            shapes.moved(shapes.carrier(color, sides), _UNTURNED, hand, min(drop_m * figure.scale, 0.95 * hand[2]))
        )
    if phone_use(figure, pose):
        side = phone_side(figure, pose)
        turn = rotations[BONE[f"hand_{side}"]]
        at = palm(figure, side, rotations, joints) - 0.025 * figure.scale * SIDES[side] * turn[:, 1]
        held.append(shapes.moved(shapes.phone(), turn, at))
    return held
