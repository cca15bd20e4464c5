"""Poses, which say how someone moves or rests whatever their build, and the speeds and strides that follow."""

import math
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from pedspec.model.figure import BONE, Figure
from pedspec.model.pose import Pose
from pedspec.people.by_figure import cached_by_figure
from pedspec.people.rides import RIDES, ride_of

# The share of people who hold one forearm up, as if at a strap or a collar.
_RAISED_FOREARM_SHARE = 0.3
_RAISED_FOREARM_DEG = (50, 125)
# The share who lift the left arm forward from the shoulder, as if to point or to wave, and as many the right.
_LIFTED_ARM_SHARE = 0.04
_LIFTED_ARM_DEG = (20, 85)
_USUAL_SPREAD_DEG, _USUAL_SWAY_DEG = 5.0, 2.5
GRAVITY_M_S2 = 9.81
STILL_M_S = 0.1  # anyone slower is standing
_RUNS_AT = 0.7  # as a share of `_pendulum_m_s`: a Froude number of 0.5
_RUN_BLEND = 0.08  # within this share of that speed, the gait is part walk and part run
_AID_SPEED = {"cane": 0.75, "pushchair": 0.92, "bicycle": 0.9, "wheelchair": 0.75, "scooter": 1.6}
_PUSH_M = {"wheelchair": 1.0, "scooter": 2.2}  # the ground that one push covers at a walk
_PASSENGERS_RIDE = "child_seat"


@dataclass(frozen=True)
class Gait:
    """One activity of `gait.toml`."""

    moving: bool
    ranges: dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Limits:
    """The most that someone does without being in danger."""

    acceleration_m_s2: float
    braking_m_s2: float
    sideways_m_s2: float
    turn_rad_s: float


class Steps(NamedTuple):
    """The rows of `steps.toml` at one speed."""

    running: float  # from 0 at a walk to 1 at a run
    cadence: float
    contact: float
    under_hip: float
    hips: float
    bob: float
    vigour: float


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))


_AGEING, _STEPS = _table("ageing.toml"), _table("steps.toml")
_LIMITS = {"walking": (1.3, 1.6, 1.5, 2.0), "running": (2.5, 3.0, 3.0, 2.0), "riding": (1.2, 3.5, 1.5, 1.0)}
GAITS = {name: Gait(name in _LIMITS, ranges) for name, ranges in _table("gait.toml").items()}
ACTIVITIES = tuple(name for name in GAITS if name != "riding")  # of pedestrians
OFF_FEET = ("crouching", "sitting", "lying")  # these let go of what they push


def draw_pose(activity: str, rng: Generator) -> Pose:
    """A moment of one of `ACTIVITIES`, or of riding."""
    ranges = GAITS[activity].ranges

    def draw(field: str) -> float:
        # Middling values are the commonest, as they are in a street.
        low, high = ranges.get(field, (1, 1))
        return low + (high - low) * float(rng.beta(1.6, 1.6))

    elbow_deg = draw("elbow")
    elbows_deg = [max(0.0, elbow_deg + float(offset)) for offset in rng.uniform(-5, 5, 2)]
    if rng.random() < _RAISED_FOREARM_SHARE:
        elbows_deg[rng.integers(2)] = float(rng.uniform(*_RAISED_FOREARM_DEG))
    lift_deg = rng.uniform(*_LIFTED_ARM_DEG) * (2 * int(rng.integers(2)) - 1) * (rng.random() < 2 * _LIFTED_ARM_SHARE)
    angles = ("arm_swing", "lean", "twist", "head_turn", "head_nod", "stance", "toe_out", "step")
    angles_rad: dict[str, Any] = {f"{field}_rad": math.radians(draw(field)) for field in angles}
    return Pose(
        activity=activity,
        phase=float(rng.random()),
        stride=draw("stride"),
        weight_shift=draw("weight_shift"),
        left_elbow_rad=math.radians(elbows_deg[0]),
        right_elbow_rad=math.radians(elbows_deg[1]),
        **angles_rad,
        lift_rad=math.radians(lift_deg),
        spread_rad=math.radians(abs(rng.normal(0, _USUAL_SPREAD_DEG))),
        sway_rad=math.radians(rng.normal(0, _USUAL_SWAY_DEG)),
        habit=float(rng.random()),
        pace=draw("pace"),
        pockets=float(rng.random()) + (activity == "running"),
    )


@lru_cache(maxsize=256)
def at_age(row: str, age_years: float) -> float:
    """A row of `ageing.toml`."""
    return float(np.interp(age_years, _AGEING["years"], _AGEING[row]))


def median_speed_m_s(activity: str, age_years: float) -> float:
    """Of those who walk or run without an aid. Every other activity has 0."""
    return at_age(f"{activity}_m_s", age_years) if f"{activity}_m_s" in _AGEING else 0.0


def usual_speed_m_s(figure: Figure, pose: Pose) -> float:
    """This person's own speed at the pose's activity. `activity_at` gives that activity back for it."""
    if pose.activity == "riding":
        cadences_hz = (ride_of(figure) or RIDES[_PASSENGERS_RIDE]).cadence
        return stride_m(figure, pose, 1.0) * float(np.interp(pose.habit, (0, 1), cadences_hz))
    speed_m_s = pose.pace * median_speed_m_s(pose.activity, figure.age_years) * _AID_SPEED.get(figure.look["aid"], 1)
    if pose.activity == "running":
        return max(speed_m_s, (1 + _RUN_BLEND) * _runs_at_m_s(figure))
    return min(speed_m_s, (1 - _RUN_BLEND) * _runs_at_m_s(figure))


def speed_of(figure: Figure, pose: Pose) -> float:
    return usual_speed_m_s(figure, pose) if pose.speed_m_s is None else pose.speed_m_s


def activity_at(figure: Figure, pose: Pose, speed_m_s: float) -> str:
    """What someone is doing at this speed. At rest they keep an activity that is done at rest."""
    if speed_m_s < STILL_M_S:
        return "standing" if GAITS[pose.activity].moving else pose.activity
    if "ride" in figure.look:
        return "riding"
    return "running" if speed_m_s > _runs_at_m_s(figure) else "walking"


def stride_m(figure: Figure, pose: Pose, speed_m_s: float) -> float:
    """The ground that one cycle covers: two steps, a push, or a turn of the pedals."""
    if "ride" in figure.look:
        ride = ride_of(figure) or RIDES[_PASSENGERS_RIDE]
        return ride.cycle * ride.size_for(figure)
    return speed_m_s / cadence_hz(figure, pose, speed_m_s)


def cadence_hz(figure: Figure, pose: Pose, speed_m_s: float) -> float:
    """Cycles in a second. A walker's steps shrink to nothing as they stop, so their cadence stays above 0."""
    if "ride" in figure.look:
        return speed_m_s / stride_m(figure, pose, speed_m_s)
    if push_m := _PUSH_M.get(figure.look["aid"]):
        return math.sqrt(max(speed_m_s / push_m, 0.4))
    cadence = steps_at(figure, speed_m_s).cadence * GRAVITY_M_S2 / _pendulum_m_s(figure)
    return cadence / (pose.stride * at_age("stride", figure.age_years))


def limits_of(figure: Figure, pose: Pose) -> Limits:
    row = _LIMITS["riding"] if "ride" in figure.look else _LIMITS.get(pose.activity, _LIMITS["walking"])
    return Limits(*(limit * at_age("vigour", figure.age_years) for limit in row))


def _pendulum_m_s(figure: Figure) -> float:
    """People of all sizes move alike at the same share of this speed."""
    return math.sqrt(GRAVITY_M_S2 * figure.skeleton.joints.item(BONE["pelvis"], 2))


@cached_by_figure
def steps_at(figure: Figure, speed_m_s: float) -> Steps:
    running = min(max((speed_m_s / _runs_at_m_s(figure) - 1) / (2 * _RUN_BLEND) + 0.5, 0.0), 1.0)
    if figure.look["aid"] in _PUSH_M or "ride" in figure.look:  # nobody runs on wheels
        running = 0.0
    rows = [0.0] * (len(Steps._fields) - 1)
    for steps, share in _gait_shares(running):
        place = float(np.interp(speed_m_s / _pendulum_m_s(figure), steps["speed"], range(len(steps["speed"]))))
        below, above, t = math.floor(place), math.ceil(place), place % 1
        for index, name in enumerate(Steps._fields[1:]):
            rows[index] += share * ((1 - t) * steps[name][below] + t * steps[name][above])
    return Steps(running, *rows)


def on_curve(curve: str, running: float, at: float) -> float:
    """A curve of `steps.toml`, `at` 0 to 1 along it, on a Catmull-Rom spline."""
    value = 0.0
    for steps, share in _gait_shares(running):
        knots = steps[curve]
        index, t = divmod(at * (len(knots) - 1), 1)
        a, b, c, d = (knots[0], *knots, knots[-1], knots[-1])[int(index) : int(index) + 4]
        value += share * (b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))))
    return value


@lru_cache(maxsize=8)
def _gait_shares(running: float) -> list[tuple[dict[str, list[float]], float]]:
    return [(_STEPS[name], share) for name, share in (("walking", 1 - running), ("running", running)) if share]


def _runs_at_m_s(figure: Figure) -> float:
    wheels = _AID_SPEED[figure.look["aid"]] if figure.look["aid"] in _PUSH_M else 1
    return _RUNS_AT * _pendulum_m_s(figure) * at_age("vigour", figure.age_years) * wheels
