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
from pedspec.people.rides import RIDES, ride_of
from pedspec.people.stance import rides
from pedspec.placement.sweeps import Points

_PHASES = np.arange(16) / 16  # of a cycle, at which the ground that they cover is measured
_FAR_M = 100.0  # for the coarsest level of detail
MARGIN_M = 0.03  # for limbs between those phases, and at finer detail
SWERVE_M_S2, GRAVITY_M_S2 = 1.5, 9.81  # a rider's greatest acceleration to the side sets how far they lean
_LEFT_ANKLE = 15  # among COCO's keypoints
_FLAT_FOOT = (0.17, 0.69)  # the part of a foot's contact in which neither end of it has risen
_CYCLES_A_SECOND = {"walking": 1.0, "running": 1.45}  # at the reference height; a shorter leg swings faster
_REFERENCE_HEIGHT_M = 1.72  # a mean adult's
_WHEELS_M_S = {"wheelchair": 1.0, "scooter": 2.2}  # in one cycle a second


@dataclass(frozen=True, eq=False)
class Pace:
    cycle_m: float  # the ground that two steps cover, or a turn of the pedals
    speed_m_s: float
    lows: Points  # (phases,) the back right corner of the ground that they cover, in their own frame
    highs: Points

    @classmethod
    def of(cls, figure: Figure, pose: Pose) -> Self:
        def ankle_m(phase: float) -> float:
            return float(pose_figure(figure, replace(pose, phase=phase), _FAR_M).keypoints[_LEFT_ANKLE, 0])

        if "ride" in figure.look:
            ride = ride_of(figure) or RIDES["city"]  # a passenger's own speed is never used
            cycle_m, cadence = ride.cycle * ride.size_for(figure), float(np.interp(pose.habit, (0, 1), ride.cadence))
        elif rides(figure, pose):
            cycle_m, cadence = _WHEELS_M_S[figure.look["aid"]], _CYCLES_A_SECOND[pose.activity]
        else:
            early, late = (share * GAITS[pose.activity].contact for share in _FLAT_FOOT)
            cycle_m = (ankle_m(early) - ankle_m(late)) / (late - early)
            cadence = _CYCLES_A_SECOND[pose.activity] * math.sqrt(_REFERENCE_HEIGHT_M / figure.height_m)
        # They may stop in any phase, so each holds the pose at rest too; and a rider may lean either way.
        always = [slowed(pose, 0, 0)]
        if "ride" in figure.look:
            always += [replace(pose, bank_rad=sign * math.atan(SWERVE_M_S2 / GRAVITY_M_S2)) for sign in (1, -1)]
        poses = [*always, *(replace(pose, phase=phase) for phase in _PHASES.tolist())]
        plans = [pose_figure(figure, each, _FAR_M).mesh.positions[:, :2] for each in poses]
        lows, highs = np.array([plan.min(axis=0) for plan in plans]), np.array([plan.max(axis=0) for plan in plans])
        lows = np.minimum(lows[len(always) :], lows[: len(always)].min(axis=0)) - MARGIN_M
        highs = np.maximum(highs[len(always) :], highs[: len(always)].max(axis=0)) + MARGIN_M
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
