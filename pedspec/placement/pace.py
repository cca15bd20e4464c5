"""How fast a pose carries a figure, measured on its own posed legs so that a planted foot stays where it is."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.figure import Figure
from pedspec.model.pose import Pose
from pedspec.people.gait import GAITS
from pedspec.people.posing import pose_figure
from pedspec.people.stance import rides
from pedspec.placement.sweeps import Points

_PHASES = np.arange(16) / 16  # of a cycle, at which the ground that they cover is measured
_FAR_M = 100.0  # for the coarsest level of detail
MARGIN_M = 0.03  # for limbs between those phases, and at finer detail
_LEFT_ANKLE = 15  # among COCO's keypoints
_FLAT_FOOT = (0.17, 0.69)  # the part of a foot's contact in which neither end of it has risen
_CYCLES_A_SECOND = {"walking": 1.0, "running": 1.45}  # at the reference height; a shorter leg swings faster
_REFERENCE_HEIGHT_M = 1.72  # a mean adult's
_WHEELS_M_S = {"wheelchair": 1.0, "scooter": 2.2}  # in one cycle a second


@dataclass(frozen=True, eq=False)
class Pace:
    cycle_m: float  # the ground that two steps cover
    speed_m_s: float
    lows: Points  # (phases,) the back right corner of the ground that they cover, in their own frame
    highs: Points

    @classmethod
    def of(cls, figure: Figure, pose: Pose) -> Self:
        def ankle_m(phase: float) -> float:
            return float(pose_figure(figure, replace(pose, phase=phase), _FAR_M).keypoints[_LEFT_ANKLE, 0])

        cadence = _CYCLES_A_SECOND[pose.activity]
        if rides(figure, pose):
            cycle_m = _WHEELS_M_S[figure.look["aid"]]
        else:
            early, late = (share * GAITS[pose.activity].contact for share in _FLAT_FOOT)
            cycle_m = (ankle_m(early) - ankle_m(late)) / (late - early)
            cadence *= math.sqrt(_REFERENCE_HEIGHT_M / figure.height_m)
        poses = [slowed(pose, 0, 0), *(replace(pose, phase=phase) for phase in _PHASES.tolist())]
        plans = [pose_figure(figure, each, _FAR_M).mesh.positions[:, :2] for each in poses]
        lows, highs = np.array([plan.min(axis=0) for plan in plans]), np.array([plan.max(axis=0) for plan in plans])
        # They may stop in any phase, so each holds the pose at rest too.
        lows, highs = np.minimum(lows[1:], lows[0]) - MARGIN_M, np.maximum(highs[1:], highs[0]) + MARGIN_M
        return cls(cycle_m, cycle_m * cadence, lows @ (1, 1j), highs @ (1, 1j))

    def extent(self, phases: Floats) -> tuple[Points, Points]:
        """The centres and the half sizes of the ground that they cover."""
        low, high = (np.interp(phases, _PHASES, corners, period=1) for corners in (self.lows, self.highs))
        return (low + high) / 2, (high - low) / 2


def slowed(pose: Pose, phase: float, effort: float) -> Pose:
    """A moving pose with its steps shortened: `effort` is 1 at full speed, and 0 at rest."""
    return replace(
        pose,
        activity=pose.activity if effort else "standing",
        phase=phase % 1,
        stride=pose.stride * effort,
        arm_swing_rad=pose.arm_swing_rad * effort,
        lean_rad=pose.lean_rad * effort,
    )
