"""From a pose to the rotation of every bone of one figure."""

import math
from dataclasses import dataclass

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.figure import BONE, SIDES, Figure
from pedspec.model.pose import Pose
from pedspec.people.gait import GAITS, OFF_FEET
from pedspec.people.gear_shapes import DECK_M

_SWING_CLEARANCE = 0.012  # of the leg's length
_PELVIS_TURN = 0.08  # radians at an ordinary stride
_HIP_DROP = 0.07  # radians with all the weight on one leg
_SEATED_RAD = (1.5, 1.32, 0.0)  # the thigh's swing, the knee's bend and the sole's slope
_HANGING_HEM_RAD = 1.05
_ON_DECK_RAD = (0.1, 0.1, 0.0)
_SCOOTING_DROP = 0.95  # the share of the leg's length that the hips are above the ground


@dataclass
class _Leg:
    """A leg in its own plane. Angles are from the vertical, forward; the sole's is from the level, toes up."""

    thigh_m: float
    calf_m: float
    thigh_rad: float
    calf_rad: float
    sole_rad: float
    roll_rad: float
    slack_m: float  # the height of the hip above the pelvis, less the drop from the ankle to the sole's lowest point
    planted: bool

    @property
    def drop_m(self) -> float:
        return self.thigh_m * math.cos(self.thigh_rad) + self.calf_m * math.cos(self.calf_rad)

    @property
    def sole_z_m(self) -> float:
        return self.slack_m - self.drop_m * math.cos(self.roll_rad)

    def lift_to(self, z_m: float) -> None:
        """Bend the knee until the sole is no lower than `z_m`, keeping the ankle as far ahead as it was."""
        if self.sole_z_m >= z_m:
            return
        ahead = self.thigh_m * math.sin(self.thigh_rad) + self.calf_m * math.sin(self.calf_rad)
        drop = (self.slack_m - z_m) / math.cos(self.roll_rad)
        reach, direction = math.hypot(ahead, drop), math.atan2(ahead, drop)
        along = (reach**2 + self.thigh_m**2 - self.calf_m**2) / (2 * reach)
        self.thigh_rad = direction + math.acos(min(1, along / self.thigh_m))
        self.calf_rad = direction - math.acos(min(1, (reach - along) / self.calf_m))


def rides(figure: Figure, pose: Pose) -> bool:
    """Whether the left foot is on a wheelchair's footrest or a scooter's deck."""
    aid = figure.look["aid"]
    return (aid == "wheelchair" and pose.activity != "lying") or (aid == "scooter" and pose.activity not in OFF_FEET)


def bone_rotations(figure: Figure, pose: Pose) -> Floats:
    """(B, 3, 3): each bone's turn from rest, in the figure's frame rather than its parent's."""
    gait = GAITS[pose.activity]
    # 1 when the left leg leads and -1 when the right does.
    lead = math.cos(2 * math.pi * (pose.phase + 0.04))
    turn = _PELVIS_TURN * pose.stride * lead if gait.moving and not rides(figure, pose) else 0.0
    hip_roll = _HIP_DROP * pose.weight_shift
    lean, stoop = pose.lean_rad, figure.stoop_rad
    chest_yaw = pose.twist_rad + turn
    angles = {
        "pelvis": (-turn, 0.4 * lean, hip_roll),
        "spine": (0.5 * pose.twist_rad, 0.8 * lean + 0.35 * stoop, pose.sway_rad),
        "chest": (chest_yaw, lean + stoop, pose.sway_rad - 0.5 * hip_roll),
        "neck": (chest_yaw + 0.35 * pose.head_turn_rad, 0.7 * lean + 0.9 * stoop + 0.4 * pose.head_nod_rad, 0.0),
        "head": (chest_yaw + pose.head_turn_rad, 0.3 * (lean + stoop) + pose.head_nod_rad, 0.3 * hip_roll),
    }
    legs = _legs(figure, pose, hip_roll)
    angles["hem_front"] = (-turn, -max(leg.thigh_rad for leg in legs), legs[0].roll_rad - pose.stance_rad)
    # Under thighs that are both raised the hem hangs, or the seat of the clothes would be drawn flat.
    trailing_rad = min(*(leg.thigh_rad for leg in legs), _HANGING_HEM_RAD)
    angles["hem_back"] = (-turn, -trailing_rad, legs[0].roll_rad - pose.stance_rad)
    for (side, sign), leg, elbow in zip(SIDES.items(), legs, (pose.left_elbow_rad, pose.right_elbow_rad), strict=True):
        toe_out = sign * pose.toe_out_rad
        angles[f"thigh_{side}"] = (0.0, -leg.thigh_rad, leg.roll_rad)
        angles[f"calf_{side}"] = (0.0, -leg.calf_rad, leg.roll_rad)
        angles[f"foot_{side}"] = (toe_out, -leg.sole_rad, 0.0)
        angles[f"toes_{side}"] = (toe_out, -_toes_rad(leg.sole_rad), 0.0)

        # An arm swings against its own leg, further back than forward, and bends more as it comes forward.
        forward = -sign * lead * pose.arm_swing_rad
        shoulder = forward - 0.2 * pose.arm_swing_rad - 0.1 * elbow + max(0.0, sign * pose.lift_rad)
        forearm = shoulder + elbow + 0.3 * (forward + pose.arm_swing_rad)
        spread = sign * (figure.arm_spread_rad + pose.spread_rad + max(0.0, pose.stance_rad) + abs(pose.sway_rad))
        spread += 0.5 * hip_roll * (sign * hip_roll > 0)
        inward = chest_yaw - sign * 0.35 * max(0.0, math.sin(forearm)) ** 2
        angles[f"upper_arm_{side}"] = (chest_yaw, -shoulder, spread)
        angles[f"forearm_{side}"] = angles[f"hand_{side}"] = (inward, -forearm, spread)
    return turns(np.array([angles[name] for name in figure.skeleton.names]))


def _toes_rad(sole_rad: float) -> float:
    """Toes stay flat on the ground as the heel rises, as far as a shoe bends."""
    return sole_rad if sole_rad > 0 else min(0.0, sole_rad + 0.9)


def _legs(figure: Figure, pose: Pose, hip_roll_rad: float) -> list[_Leg]:
    """Both legs as the cycle has them, then bent so that every planted foot is on the same ground."""
    gait = GAITS[pose.activity]
    joints = figure.skeleton.joints.tolist()
    seated, legs = figure.look["aid"] == "wheelchair", []
    for side, sign in SIDES.items():
        hip, knee, ankle, ball = (joints[BONE[f"{bone}_{side}"]] for bone in ("thigh", "calf", "foot", "toes"))
        phase = (pose.phase + (1 - sign) / 4) % 1
        thigh = pose.stride * gait.angle_rad("thigh", phase) + sign * pose.step_rad + pose.knee_rad / 2
        bend = math.sqrt(pose.stride) * gait.angle_rad("knee", phase) + pose.knee_rad
        sole = pose.stride * gait.angle_rad("sole", phase)
        if seated:
            thigh, bend, sole = _SEATED_RAD
        elif side == "l" and rides(figure, pose):
            thigh, bend, sole = _ON_DECK_RAD
        if sole > 0:
            sole_drop = ankle[2] * math.cos(sole) + figure.heel_m * math.sin(sole)
        else:
            sole_drop = (ankle[2] - ball[2]) * math.cos(sole) - (ball[0] - ankle[0]) * math.sin(sole) + ball[2]
        legs.append(
            _Leg(
                thigh_m=hip[2] - knee[2],
                calf_m=knee[2] - ankle[2],
                thigh_rad=thigh,
                calf_rad=thigh - bend,
                sole_rad=sole,
                # The hips move over the leg that bears the weight.
                roll_rad=sign * pose.stance_rad - 0.6 * hip_roll_rad,
                slack_m=hip[1] * math.sin(hip_roll_rad) - sole_drop,
                planted=phase <= gait.contact,
            )
        )
    planted_z_m = [leg.sole_z_m for leg in legs if leg.planted]
    if rides(figure, pose) and not seated:
        standing, kicking = legs
        gliding_z_m = standing.slack_m - _SCOOTING_DROP * (standing.thigh_m + standing.calf_m)
        ground_z_m = gliding_z_m if gait.moving else kicking.sole_z_m
        standing.lift_to(ground_z_m + DECK_M * figure.scale)
        kicking.lift_to(ground_z_m)
    elif planted_z_m and not seated:
        for leg in legs:
            leg.lift_to(max(planted_z_m) + (0 if leg.planted else _SWING_CLEARANCE * (leg.thigh_m + leg.calf_m)))
    return legs


def turns(angles: Floats) -> Floats:
    """(B, 3) yaw, pitch and roll to (B, 3, 3). Pitch acts first, so that a limb swings in its own tilted plane."""
    (cy, cp, cr), (sy, sp, sr) = np.cos(angles.T), np.sin(angles.T)
    rows = [
        [cy * cp - sy * sr * sp, -sy * cr, cy * sp + sy * sr * cp],
        [sy * cp + cy * sr * sp, cy * cr, sy * sp - cy * sr * cp],
        [-cr * sp, sr, cr * cp],
    ]
    return np.array(rows, np.float32).transpose(2, 0, 1)
