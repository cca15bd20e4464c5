"""Where a pose puts the feet and the hips of someone who is not on a seat."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.model.figure import BONE, SIDES, Figure
from pedspec.model.pose import Foothold, Pose
from pedspec.model.spec import Vec3
from pedspec.people.by_figure import cached_by_figure
from pedspec.people.gait import OFF_FEET, on_curve, speed_of, steps_at, stride_m
from pedspec.people.gear_shapes import DECK_M, FOOTREST_M

HIP_DROP_RAD = 0.07  # with all the weight on one leg
_CLEARANCE = 0.014  # of a swinging foot, as a share of the hip's height; so are the next two
_KICK, _SCOOTING_HIPS = 0.7, 0.93
_TOES = 0.55  # their length, as a share of the way from the ankle to the ball of the foot
_TOE_BEND_RAD = 0.9  # as far as a shoe bends
_PIVOT_M = 0.15  # turning on the spot takes the steps of a walk round a circle this small
_CROUCHED_RAD, _SEATED_RAD = (1.54, 2.37, -0.42), (1.5, 1.32, 0.0)  # the thigh's swing, the knee's bend, the sole


@dataclass(frozen=True, eq=False)
class Foot:
    """In the body's own frame, from the ground under the pelvis."""

    print_m: Vec3  # the ground under the ankle, were the foot flat
    ankle_m: Vec3
    yaw_rad: float
    sole_rad: float  # toes up
    toes_rad: float
    clear_m: float  # it is this far above `ankle_m`, which the hips do not follow
    swing: float | None = None  # how far through its swing it is; None while it is planted


def rides(figure: Figure, pose: Pose) -> bool:
    """Whether the left foot is on a wheelchair's footrest or a scooter's deck."""
    aid = figure.look["aid"]
    return (aid == "wheelchair" and pose.activity != "lying") or (aid == "scooter" and pose.activity not in OFF_FEET)


def on_foot(figure: Figure, pose: Pose) -> bool:
    """These stay upright on a slope. The others tilt with it."""
    return not ("ride" in figure.look or rides(figure, pose) or pose.activity in ("sitting", "lying"))


def stepping_m_s(figure: Figure, pose: Pose) -> float:
    """The speed of the walk whose steps they take."""
    return math.hypot(speed_of(figure, pose), _PIVOT_M * pose.turn_rad_s)


def contact_share(figure: Figure, pose: Pose) -> float:
    """The share of a cycle for which a foot is on the ground."""
    contact = steps_at(figure, stepping_m_s(figure, pose)).contact
    if figure.look["aid"] != "scooter":
        return contact
    kick_m = _KICK * float(figure.skeleton.joints[BONE["pelvis"], 2])
    return kick_m / max(stride_m(figure, pose, speed_of(figure, pose)), kick_m / contact)


@cached_by_figure  # layout sizes someone up, and then asks again at each spot that it tries
def place_legs(figure: Figure, pose: Pose) -> tuple[Sequence[Foot], float]:
    """The left foot and the right, and the height that the hips would take if both legs reached."""
    hip_m, knee_m, ankle_m = figure.skeleton.joints[[BONE["thigh_l"], BONE["calf_l"], BONE["foot_l"]], 2].tolist()
    seated = figure.look["aid"] == "wheelchair"
    if seated or pose.activity == "crouching":
        thigh_rad, knee_rad, sole_rad = _SEATED_RAD if seated else (pose.stride * each for each in _CROUCHED_RAD)
        limb = (hip_m - knee_m) * np.exp(1j * thigh_rad) + (knee_m - ankle_m) * np.exp(1j * (thigh_rad - knee_rad))
        rolled_m, up_m = _rocked_m(figure, sole_rad)
        holds = [Foothold((0, 0, FOOTREST_M * figure.scale))] * 2 if seated else pose.feet
        if seated:  # the footrest holds both feet side by side, and the hips are level with the thighs' joints
            pose = pose.replace(step_rad=0, weight_shift=0)
            limb += float(figure.skeleton.joints[BONE["pelvis"], 2]) - hip_m
        feet = [
            _foot(figure, pose, side, hold, limb.imag - rolled_m, (rolled_m, up_m), sole_rad)
            for side, hold in zip(SIDES, holds, strict=True)
        ]
        return feet, limb.real + (feet[0].ankle_m[2] + feet[1].ankle_m[2]) / 2
    feet = [_stepping(figure, pose, side, hold) for side, hold in zip(SIDES, pose.feet, strict=True)]
    speed_m_s = stepping_m_s(figure, pose)
    if rides(figure, pose):
        deck = Foothold((0, 0, DECK_M * figure.scale))
        feet[0] = _foot(figure, pose, "l", deck, 0.04 * hip_m, _rocked_m(figure, 0), 0)
        return feet, hip_m * (1 - (1 - _SCOOTING_HIPS) * min(speed_m_s, 1))
    bob = steps_at(figure, speed_m_s).bob * math.cos(math.tau * (2 * pose.phase - contact_share(figure, pose)))
    sag_m = (hip_m - ankle_m) * (1 - math.cos(pose.knee_rad / 2))
    lower_m, higher_m = sorted(foot.print_m[2] for foot in feet)
    ground_m = lower_m + 0.15 * (higher_m - lower_m)  # it is the upper leg that bends
    return feet, ground_m + hip_m * (steps_at(figure, speed_m_s).hips + bob) - sag_m


def _stepping(figure: Figure, pose: Pose, side: str, hold: Foothold) -> Foot:
    """A planted foot goes back by exactly the ground that they cover, and rocks from its heel to its ball."""
    speed_m_s, hip_m = stepping_m_s(figure, pose), float(figure.skeleton.joints[BONE["pelvis"], 2])
    steps, phase = steps_at(figure, speed_m_s), (pose.phase + (1 - SIDES[side]) / 4) % 1
    running, vigour, under_hip, contact = steps.running, steps.vigour, steps.under_hip, contact_share(figure, pose)
    stance_m = contact * stride_m(figure, pose, speed_of(figure, pose))

    def slope_rad(curve: str, at: float) -> float:
        return min(vigour, 1.1) * math.radians(on_curve(curve, running, at))

    if phase <= contact or not speed_m_s:
        # The heel of a foot that is left behind, or lower down, rises sooner.
        strain = max(0.0, -hold.offset_m[0]) + 2 * max(0.0, -hold.offset_m[2])
        sole_rad = slope_rad("stance_sole", min(phase / contact * (1 + strain / hip_m), 1))
        ahead_m = stance_m * (under_hip - phase / contact)
        return _foot(figure, pose, side, hold, ahead_m, _rocked_m(figure, sole_rad), sole_rad)
    swing = (phase - contact) / (1 - contact)
    come, sole_rad = on_curve("swing_ahead", running, swing), slope_rad("swing_sole", swing)
    (left_x, left_z), (landed_x, landed_z) = (_rocked_m(figure, slope_rad("swing_sole", end)) for end in (0, 1))
    up_m = left_z + swing * (landed_z - left_z) + vigour * hip_m * on_curve("swing_lift", running, swing)
    clearance_m = _CLEARANCE * hip_m * min(3 * vigour, 1) * min(5 * swing, 5 * (1 - swing), 1)
    rocked_m = (left_x + come * (landed_x - left_x), max(up_m, _rocked_m(figure, sole_rad)[1] + clearance_m))
    return _foot(figure, pose, side, hold, stance_m * (under_hip - 1 + come), rocked_m, sole_rad, swing)


def _rocked_m(figure: Figure, sole_rad: float) -> tuple[float, float]:
    """How far ahead of its print the ankle is, and how high, when a foot on the ground has this slope."""
    (ankle_x, _, ankle_z), (ball_x, _, ball_z) = figure.skeleton.joints[BONE["foot_l"] : BONE["toes_l"] + 1].tolist()
    pivot = complex(-figure.heel_m, 0) if sole_rad > 0 else complex(ball_x - ankle_x, ball_z)
    ankle = pivot + (complex(0, ankle_z) - pivot) * complex(math.cos(sole_rad), math.sin(sole_rad))
    return ankle.real, ankle.imag - _TOES * (ball_x - ankle_x) * math.sin(min(0.0, sole_rad + _TOE_BEND_RAD))


def _foot(
    figure: Figure,
    pose: Pose,
    side: str,
    hold: Foothold,
    ahead_m: float,
    rocked_m: tuple[float, float],
    sole_rad: float,
    swing: float | None = None,
) -> Foot:
    sign, (rest_x, rest_y, _) = SIDES[side], figure.skeleton.joints[BONE[f"foot_{side}"]].tolist()
    hip_m = float(figure.skeleton.joints[BONE["pelvis"], 2])
    # The hips move over the leg that bears the weight.
    aside_m = 0.9 * hip_m * (sign * pose.stance_rad - 0.6 * HIP_DROP_RAD * pose.weight_shift)
    x, y, z = hold.offset_m
    x, y = x + rest_x + ahead_m + 0.9 * hip_m * sign * pose.step_rad, y + rest_y + aside_m
    yaw_rad = sign * pose.toe_out_rad + hold.yaw_rad
    rocked = complex(*rocked_m) * complex(math.cos(hold.slope_rad), math.sin(hold.slope_rad))
    ankle_m = (x + rocked.real * math.cos(yaw_rad), y + rocked.real * math.sin(yaw_rad), z + rocked.imag)
    # Toes stay flat on the ground as the heel rises.
    toes_rad = sole_rad if sole_rad > 0 else min(0.0, sole_rad + _TOE_BEND_RAD)
    return Foot((x, y, z), ankle_m, yaw_rad, sole_rad + hold.slope_rad, toes_rad + hold.slope_rad, hold.clear_m, swing)
