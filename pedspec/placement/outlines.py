"""The ground that someone covers in a clip, whatever the phase of their gait."""

import cmath
import math
from dataclasses import replace

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.figure import Figure
from pedspec.model.layout import Placement
from pedspec.model.pose import Foothold, Pose
from pedspec.model.street import Footprint
from pedspec.people.by_figure import cached_by_figure
from pedspec.people.gait import GAITS, GRAVITY_M_S2, limits_of, speed_of
from pedspec.people.posing import pose_figure

SLOWEST_RIDE_M_S = 1.5  # at which a rider starts, if the way ahead is not free
_PHASES = (np.arange(8) / 8).tolist()
_MARGIN_M = 0.06  # for limbs between those phases, and at finer detail


def outline(figure: Figure, pose: Pose) -> Floats:
    """(2, 2) the back right and the front left corner, in their own frame."""
    return _outline(figure, pose.replace(slope_rad=0.0, feet=(Foothold(), Foothold())))


@cached_by_figure
def _outline(figure: Figure, pose: Pose) -> Floats:
    poses = [pose]
    if GAITS[pose.activity].moving:
        poses = [pose.replace(activity="standing", speed_m_s=0.0), *(pose.replace(phase=each) for each in _PHASES)]
    if pose.activity == "riding":
        bank_rad = math.atan(limits_of(figure, pose).sideways_m_s2 / GRAVITY_M_S2)
        poses[2::2] = [replace(each, bank_rad=bank_rad * (-1) ** nth) for nth, each in enumerate(poses[2::2])]
    plan = np.hstack([pose_figure(figure, each, math.inf).mesh.positions[:, :2].T for each in poses])
    return np.array([plan.min(axis=1) - _MARGIN_M, plan.max(axis=1) + _MARGIN_M], float)


def room_to_stop(figure: Figure, placement: Placement) -> Footprint:
    """What they need at the start of a clip: their outline, and their braking distance ahead of it."""
    pose, (low, high) = placement.pose, outline(figure, placement.pose) @ (1, 1j)
    speed_m_s = SLOWEST_RIDE_M_S if pose.activity == "riding" else speed_of(figure, pose)
    high += speed_m_s**2 / (2 * limits_of(figure, pose).braking_m_s2)
    center = complex(*placement.position_m[:2]) + (low + high) / 2 * cmath.rect(1, placement.yaw_rad)
    return Footprint((center.real, center.imag), ((high - low).real, (high - low).imag), placement.yaw_rad)
