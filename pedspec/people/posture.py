"""How one person carries a pose: age, a wheelchair or a phone each change it."""

import math
import tomllib
from dataclasses import replace
from importlib.resources import files

import numpy as np

from pedspec.model.figure import Figure
from pedspec.model.pose import Pose
from pedspec.people.gait import GAITS, OFF_FEET

_AGEING = tomllib.loads(files(__package__).joinpath("ageing.toml").read_text("utf-8"))
_AID_STRIDE = {"cane": 0.85, "pushchair": 0.9, "bicycle": 0.9}
_AID_LEAN_RAD = {"cane": 0.05, "pushchair": 0.08, "scooter": 0.16, "bicycle": 0.1}
_CALL_SHARE = 0.4  # of those who hold a phone; the others read it
_READING_NOD_RAD = 0.42


def phone_use(figure: Figure, pose: Pose) -> str | None:
    """Whether a phone is being "read", "heard" or just "carried"; None if there is none in the hand."""
    if pose.activity == "looking_at_phone":
        return "read"
    if figure.look["holding"] != "phone":
        return None
    return "carried" if pose.activity == "running" else "heard" if pose.habit < _CALL_SHARE else "read"


def with_posture(figure: Figure, pose: Pose) -> Pose:
    """The pose that this figure takes when it is asked for `pose`."""

    def aged(row: str) -> float:
        return float(np.interp(figure.age_years, _AGEING["years"], _AGEING[row]))

    aid, moving = figure.look["aid"], GAITS[pose.activity].moving
    elbow_rad = math.radians(aged("elbow_deg"))
    pose = replace(
        pose,
        stride=pose.stride * (aged("stride") * _AID_STRIDE.get(aid, 1) if moving else 1),
        arm_swing_rad=pose.arm_swing_rad * aged("arm_swing"),
        left_elbow_rad=pose.left_elbow_rad + elbow_rad,
        right_elbow_rad=pose.right_elbow_rad + elbow_rad,
        stance_rad=pose.stance_rad + math.radians(aged("stance_deg")),
        knee_rad=pose.knee_rad + math.radians(aged("knee_deg")) * (pose.activity != "crouching"),
        lean_rad=pose.lean_rad + _AID_LEAN_RAD.get(aid, 0) * (pose.activity not in OFF_FEET),
    )
    if aid in ("wheelchair", "scooter", "pushchair", "bicycle"):
        pose = replace(pose, weight_shift=0.0, twist_rad=0.3 * pose.twist_rad)
    if "ride" in figure.look or pose.activity == "sitting":
        pose = replace(pose, weight_shift=0.0, twist_rad=0.3 * pose.twist_rad, sway_rad=0.3 * pose.sway_rad)
    if aid == "wheelchair":
        pose = replace(pose, lean_rad=pose.lean_rad - 0.06, stance_rad=0.0, toe_out_rad=0.3 * pose.toe_out_rad)
    if phone_use(figure, pose) == "read":
        pose = replace(pose, head_turn_rad=0.15 * pose.head_turn_rad)
        pose = replace(pose, head_nod_rad=max(pose.head_nod_rad, _READING_NOD_RAD))
    return pose
