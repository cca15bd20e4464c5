"""Poses on uneven ground and along a path, whose planted feet stay where they were put."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.figure import Figure
from pedspec.model.pose import Foothold, Pose
from pedspec.people.gait import GRAVITY_M_S2, activity_at, cadence_hz
from pedspec.people.legs import Foot, contact_share, on_foot, place_legs, stepping_m_s
from pedspec.people.posture import with_posture

Heights = Callable[[Floats], Floats]  # of the ground, at (n, 2) points of the world

_WHEELBASE_M = (-0.25, 0.85)
_SOLE = (-0.042, 0.128)  # the ends of the longest shoe from its ankle, as shares of the person's height
_STEEPEST_RAD = 0.3  # anything steeper under a foot is a step, and the foot is on top of it
_MOST_LAG = 0.2  # of their height: a foot that a sudden change would leave further behind is dragged
_HURRYING_LAG = 0.1  # and one that is left this far behind is brought forward twice as soon
_SETTLING_S = 0.2  # about how long a body takes to lean
_LEAST_TURN_RAD_S = 0.1  # a slower turn on the spot takes no steps
_STEADY = (Foothold(), Foothold())
_COASTING_M_S2 = -0.3  # a rider who slows by more stops pedalling


@dataclass(frozen=True)
class _Frame:
    """The body's own frame in the world. Points of the plan are complex numbers."""

    origin: complex
    z_m: float
    yaw_rad: float
    height_m: Heights
    velocity: complex = 0j

    def to_world(self, point: complex) -> complex:
        return self.origin + point * cmath.rect(1, self.yaw_rad)

    def ground(self, at: complex, yaw_rad: float, ends_m: Sequence[float]) -> tuple[float, float]:
        """The height at a point of the world, and the slope, of something that rests on its two ends."""
        ends = [at + end_m * cmath.rect(1, yaw_rad) for end_m in ends_m]
        back_m, front_m = self.height_m(np.array(ends).view(float).reshape(2, 2)).tolist()
        slope = (front_m - back_m) / (ends_m[1] - ends_m[0])
        if abs(slope) > _STEEPEST_RAD:
            return max(back_m, front_m), 0.0
        return back_m - slope * ends_m[0], math.atan(slope)


@dataclass(frozen=True)
class _Print:
    """Where a foot is in the world, or the spot that it is passing over."""

    at: complex
    yaw_rad: float
    z_m: float
    slope_rad: float
    clear_m: float = 0.0


def on_ground(figure: Figure, pose: Pose, position_m: Sequence[float], yaw_rad: float, height_m: Heights) -> Pose:
    """The pose with its feet or its wheels on the ground, for someone who stands at `position_m` in the world."""
    return _grounded(figure, pose, _Frame(complex(*position_m[:2]), position_m[2], yaw_rad, height_m))[0]


class Stepper:
    """One person's poses along a path. `pose` gives their manner and first phase. A shallow copy is a snapshot."""

    def __init__(self, figure: Figure, pose: Pose, height_m: Heights) -> None:
        self._figure, self._first, self._pose, self._height_m = figure, pose, pose, height_m
        self._time_s: float | None = None
        self._feet: Sequence[tuple[Foot, _Print]] = ()

    def step(
        self,
        time_s: float,
        position_m: Sequence[float],
        yaw_rad: float,
        velocity_m_s: Sequence[float],
        acceleration_m_s2: float,
        turn_rad_s: float,
    ) -> Pose:
        """Times rise, by a tenth of a second at most. The position and the velocity are in the world's frame."""
        figure, last, velocity = self._figure, self._pose, complex(*velocity_m_s[:2])
        step_s, speed_m_s = 0.0 if self._time_s is None else time_s - self._time_s, abs(velocity)
        settled = 1.0 if self._time_s is None else 1 - math.exp(-step_s / _SETTLING_S)
        turn_rad_s = last.turn_rad_s + settled * (turn_rad_s - last.turn_rad_s)
        pose = last.replace(
            activity=activity_at(figure, self._first, speed_m_s),
            speed_m_s=_rounded(speed_m_s),
            acceleration_m_s2=_rounded(last.acceleration_m_s2 + settled * (acceleration_m_s2 - last.acceleration_m_s2)),
            turn_rad_s=_rounded(turn_rad_s) if speed_m_s or abs(turn_rad_s) > _LEAST_TURN_RAD_S else 0.0,
            rolled_m=last.rolled_m + speed_m_s * step_s,
        )
        cycles = step_s * cadence_hz(figure, pose, speed_m_s) * (stepping_m_s(figure, pose) > 0)
        lags_m = [-hold.offset_m[0] for hold, (foot, _) in zip(last.feet, self._feet, strict=False) if not foot.swing]
        cycles *= 1 + max([0, *lags_m]) / (_HURRYING_LAG * figure.height_m)
        if "ride" in figure.look:
            cycles *= pose.acceleration_m_s2 > _COASTING_M_S2
            pose = pose.replace(bank_rad=_rounded(math.atan(speed_m_s * pose.turn_rad_s / GRAVITY_M_S2)))
        frame = _Frame(complex(*position_m[:2]), position_m[2], yaw_rad, self._height_m, velocity)
        self._pose, self._feet = _grounded(figure, pose.replace(phase=(pose.phase + cycles) % 1), frame, self._feet)
        self._time_s = time_s
        return self._pose


def _grounded(
    figure: Figure, pose: Pose, frame: _Frame, before: Sequence[tuple[Foot, _Print]] = ()
) -> tuple[Pose, Sequence[tuple[Foot, _Print]]]:
    """`before` has the feet of a moment ago, and `pose` still has their footholds."""
    pose = pose.replace(slope_rad=_rounded(frame.ground(frame.origin, frame.yaw_rad, _WHEELBASE_M)[1]))
    if not on_foot(figure, pose):
        return pose, ()
    feet = _steady_feet(figure, pose)
    if before:
        prints = [_carried(figure, pose, frame, feet[side], *before[side], pose.feet[side]) for side in (0, 1)]
    else:
        prints = [_print_under(figure, frame, foot) for foot in feet]
    placed = tuple(zip(feet, prints, strict=True))
    return pose.replace(feet=(_hold(frame, *placed[0]), _hold(frame, *placed[1]))), placed


def _carried(figure: Figure, pose: Pose, frame: _Frame, foot: Foot, was: Foot, last: _Print, hold: Foothold) -> _Print:
    """A planted foot stays. One that swings makes up what it lags, and goes to the height at which it will land."""
    steady, sole_m = _print_under(figure, frame, foot), _sole_m(figure)
    if foot.swing is None:
        if was.swing is not None and pose.speed_m_s:
            return steady
        lag, most_m = last.at - steady.at, _MOST_LAG * figure.height_m
        at = steady.at + lag * most_m / max(abs(lag), most_m)
        return _Print(at, last.yaw_rad, *frame.ground(at, last.yaw_rad, sole_m))
    swung = was.swing if was.swing is not None and was.swing <= foot.swing else 0.0
    left = (1 - foot.swing) / (1 - swung)  # the share of the remaining swing that still remains
    at = steady.at + left * complex(*hold.offset_m[:2]) * cmath.rect(1, frame.yaw_rad)
    contact = contact_share(figure, pose)
    landing_s = (1 - foot.swing) * (1 - contact) / cadence_hz(figure, pose, abs(frame.velocity))
    struck = _steady_feet(figure, pose.replace(phase=0.0))[0].print_m[0]
    landing = frame.to_world(complex(struck, foot.print_m[1])) + frame.velocity * landing_s
    z_m, slope_rad = frame.ground(landing, frame.yaw_rad, sole_m)
    # It rises early, and comes down only when it is past the edge.
    z_m += (last.z_m - z_m) * (left**2 if z_m > last.z_m else left)
    slope_rad += left * (last.slope_rad - slope_rad)
    return _Print(at, steady.yaw_rad + left * hold.yaw_rad, z_m, slope_rad, max(steady.z_m - z_m, 0.0))


def _steady_feet(figure: Figure, pose: Pose) -> Sequence[Foot]:
    return place_legs(figure, with_posture(figure, pose.replace(feet=_STEADY, slope_rad=0.0)))[0]


def _sole_m(figure: Figure) -> list[float]:
    return [share * figure.height_m for share in _SOLE]


def _print_under(figure: Figure, frame: _Frame, foot: Foot) -> _Print:
    at, yaw_rad = frame.to_world(complex(*foot.print_m[:2])), frame.yaw_rad + foot.yaw_rad
    return _Print(at, yaw_rad, *frame.ground(at, yaw_rad, _sole_m(figure)))


def _hold(frame: _Frame, foot: Foot, where: _Print) -> Foothold:
    offset = (where.at - frame.origin) * cmath.rect(1, -frame.yaw_rad) - complex(*foot.print_m[:2])
    turned_rad = math.remainder(where.yaw_rad - frame.yaw_rad - foot.yaw_rad, math.tau)
    offset_m = (_rounded(offset.real), _rounded(offset.imag), _rounded(where.z_m - frame.z_m))
    return Foothold(offset_m, _rounded(turned_rad), _rounded(where.slope_rad), _rounded(where.clear_m))


def _rounded(value: float) -> float:
    """So that a layout is the same on every processor."""
    return round(float(value), 4) + 0
