"""How one person carries a pose: age, speed, a wheelchair or a phone each change it."""

import math

from pedspec.model.figure import Figure
from pedspec.model.pose import Pose
from pedspec.people.by_figure import cached_by_figure
from pedspec.people.gait import GRAVITY_M_S2, OFF_FEET, at_age, speed_of, steps_at

_AID_LEAN_RAD = {"cane": 0.05, "pushchair": 0.08, "scooter": 0.16, "bicycle": 0.1}
_CALL_SHARE = 0.4  # of those who hold a phone; the others read it
_READING_NOD_RAD = 0.42
_RUNNING_ELBOW_RAD, _RUNNING_SWING_RAD, _RUNNING_LEAN_RAD = 1.3, 0.28, 0.12  # on top of a walker's, at a jog
_LOOKING_AHEAD_S = 0.25  # the head leads a turn by this long


def phone_use(figure: Figure, pose: Pose) -> str | None:
    """Whether a phone is being "read", "heard" or just "carried"; None if there is none in the hand."""
    if pose.activity == "looking_at_phone":
        return "read"
    if figure.look["holding"] != "phone":
        return None
    return "carried" if pose.activity == "running" else "heard" if pose.habit < _CALL_SHARE else "read"


@cached_by_figure
def with_posture(figure: Figure, pose: Pose) -> Pose:
    """The pose that this figure takes when it is asked for `pose`."""

    def aged(row: str) -> float:
        return at_age(row, figure.age_years)

    aid, pose = figure.look["aid"], _with_speed(figure, pose)
    elbow_rad = math.radians(aged("elbow_deg"))
    pose = pose.replace(
        arm_swing_rad=pose.arm_swing_rad * aged("arm_swing"),
        left_elbow_rad=pose.left_elbow_rad + elbow_rad,
        right_elbow_rad=pose.right_elbow_rad + elbow_rad,
        stance_rad=pose.stance_rad + math.radians(aged("stance_deg")),
        knee_rad=pose.knee_rad + math.radians(aged("knee_deg")) * (pose.activity != "crouching"),
        lean_rad=pose.lean_rad + _AID_LEAN_RAD.get(aid, 0) * (pose.activity not in OFF_FEET),
    )
    if aid in ("wheelchair", "scooter", "pushchair", "bicycle"):
        pose = pose.replace(weight_shift=0.0, twist_rad=0.3 * pose.twist_rad)
    if "ride" in figure.look or pose.activity == "sitting":
        pose = pose.replace(weight_shift=0.0, twist_rad=0.3 * pose.twist_rad, sway_rad=0.3 * pose.sway_rad)
    if aid == "wheelchair":
        pose = pose.replace(lean_rad=pose.lean_rad - 0.06, stance_rad=0.0, toe_out_rad=0.3 * pose.toe_out_rad)
    if phone_use(figure, pose) == "read":
        pose = pose.replace(head_turn_rad=0.15 * pose.head_turn_rad)
        pose = pose.replace(head_nod_rad=max(pose.head_nod_rad, _READING_NOD_RAD))
    return pose


def _with_speed(figure: Figure, pose: Pose) -> Pose:
    """Arms swing with the speed and bend at a run. The trunk leans toward where they are accelerating."""
    speed_m_s = speed_of(figure, pose)
    pose = pose.replace(speed_m_s=speed_m_s, head_turn_rad=pose.head_turn_rad + _LOOKING_AHEAD_S * pose.turn_rad_s)
    if "ride" in figure.look or not speed_m_s:
        return pose.replace(arm_swing_rad=0.0)
    running, *_, vigour = steps_at(figure, speed_m_s)
    left_rad, right_rad = (
        elbow_rad + running * (_RUNNING_ELBOW_RAD - 0.6 * elbow_rad)
        for elbow_rad in (pose.left_elbow_rad, pose.right_elbow_rad)
    )
    thrust_rad = 0.7 * math.atan(pose.acceleration_m_s2 / GRAVITY_M_S2) * min(vigour, 1)
    return pose.replace(
        arm_swing_rad=vigour * (pose.arm_swing_rad + running * _RUNNING_SWING_RAD),
        left_elbow_rad=left_rad,
        right_elbow_rad=right_rad,
        lean_rad=pose.lean_rad + running * vigour * _RUNNING_LEAN_RAD + thrust_rad,
        sway_rad=pose.sway_rad - 0.5 * math.atan(speed_m_s * pose.turn_rad_s / GRAVITY_M_S2),
        weight_shift=pose.weight_shift * max(0.0, 1 - vigour),
    )
