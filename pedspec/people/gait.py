"""Poses: a few numbers that say how someone moves or rests, whatever their build."""

import math
import tomllib
from dataclasses import dataclass
from importlib.resources import files

import msgspec
from numpy.random import Generator

from pedspec.model.pose import Pose

# The share of people who hold one forearm up, as if at a strap or a collar.
_RAISED_FOREARM_SHARE = 0.3
_RAISED_FOREARM_DEG = (50, 125)
# The share who lift the left arm forward from the shoulder, as if to point or to wave, and as many the right.
_LIFTED_ARM_SHARE = 0.06
_LIFTED_ARM_DEG = (20, 85)
_USUAL_SPREAD_DEG, _USUAL_SWAY_DEG = 5.0, 2.5


@dataclass(frozen=True)
class Gait:
    """One activity of `gait.toml`."""

    contact: float
    cycle: dict[str, tuple[float, ...]]
    ranges: dict[str, tuple[float, float]]

    @property
    def moving(self) -> bool:
        return self.contact < 1

    def angle_rad(self, curve: str, phase: float) -> float:
        """A curve of the cycle at any phase, on a Catmull-Rom spline."""
        table = self.cycle[curve]
        index, t = divmod(phase * len(table), 1)
        a, b, c, d = (table[(int(index) + step) % len(table)] for step in (-1, 0, 1, 2))
        return math.radians(b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))))


GAITS = msgspec.convert(tomllib.loads(files(__package__).joinpath("gait.toml").read_text("utf-8")), dict[str, Gait])
ACTIVITIES = tuple(name for name in GAITS if name != "riding")  # of pedestrians
OFF_FEET = ("crouching", "sitting", "lying")  # these let go of what they push


def draw_pose(activity: str, rng: Generator) -> Pose:
    """A moment of one of `ACTIVITIES`, or of riding."""
    ranges = GAITS[activity].ranges

    def draw(field: str) -> float:
        # Middling values are the commonest, as they are in a street.
        low, high = ranges[field]
        return low + (high - low) * float(rng.beta(1.6, 1.6))

    elbow_deg = draw("elbow")
    elbows_deg = [max(0.0, elbow_deg + float(offset)) for offset in rng.uniform(-5, 5, 2)]
    if rng.random() < _RAISED_FOREARM_SHARE:
        elbows_deg[rng.integers(2)] = float(rng.uniform(*_RAISED_FOREARM_DEG))
    lift_deg = rng.uniform(*_LIFTED_ARM_DEG) * rng.choice((-1, 1)) * (rng.random() < 2 * _LIFTED_ARM_SHARE)
    angles = ("arm_swing", "lean", "twist", "head_turn", "head_nod", "stance", "toe_out", "step")
    return Pose(
        activity=activity,
        phase=float(rng.random()),
        stride=draw("stride"),
        weight_shift=draw("weight_shift"),
        left_elbow_rad=math.radians(elbows_deg[0]),
        right_elbow_rad=math.radians(elbows_deg[1]),
        **{f"{field}_rad": math.radians(draw(field)) for field in angles},
        knee_rad=0.0,
        lift_rad=math.radians(lift_deg),
        spread_rad=math.radians(abs(rng.normal(0, _USUAL_SPREAD_DEG))),
        sway_rad=math.radians(rng.normal(0, _USUAL_SWAY_DEG)),
        habit=float(rng.random()),
        reach=None,
        recording=None,
    )
