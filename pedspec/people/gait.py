"""Poses: a few numbers that say how someone walks, runs, stands or crouches, whatever their build."""

import math
import tomllib
from dataclasses import dataclass
from importlib.resources import files

import msgspec
from numpy.random import Generator

# The share of people who hold one forearm up, as if at a strap or a collar.
_RAISED_FOREARM_SHARE = 0.3
_RAISED_FOREARM_DEG = (50, 125)
# The share who lift the left arm forward from the shoulder, as if to point or to wave, and as many the right.
_LIFTED_ARM_SHARE = 0.06
_LIFTED_ARM_DEG = (20, 85)
_USUAL_SPREAD_DEG, _USUAL_SWAY_DEG = 5.0, 2.5


@dataclass(frozen=True)
class Reach:
    """Where one palm goes, as when two people hold hands.

    `target_m` is in the posed body's own frame: x ahead, y to the left, z up, from the ground under the pelvis.
    A palm reaches about 0.36 of the person's height from the shoulder, and the arm points at a target that is further.
    Whatever it held changes to the other hand.
    """

    side: str  # "l" or "r"
    target_m: tuple[float, float, float]


@dataclass(frozen=True)
class Pose:
    activity: str
    phase: float  # 0 to 1 through the cycle, from the left heel's strike
    stride: float  # 1 is an ordinary step
    weight_shift: float  # from -1, on the right leg, to 1, on the left
    arm_swing_rad: float
    left_elbow_rad: float
    right_elbow_rad: float
    lean_rad: float  # forward
    twist_rad: float  # of the shoulders, to the left
    head_turn_rad: float  # to the left
    head_nod_rad: float  # down
    stance_rad: float  # of each leg, outward
    toe_out_rad: float
    step_rad: float  # of the left leg ahead and the right leg behind, on top of the cycle
    knee_rad: float = 0.0  # of both knees, on top of the cycle
    lift_rad: float = 0.0  # forward, of the left arm, or where it is negative of the right
    spread_rad: float = 0.0  # of both arms, outward
    sway_rad: float = 0.0  # of the trunk, to one side
    habit: float = 0.0  # 0 to 1: chooses among the ways of waiting, crouching and using a phone
    reach: Reach | None = None
    recording: tuple[str, int] | None = None  # a motion asset and a take of it, which then set the bones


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
ACTIVITIES = tuple(GAITS)


def draw_pose(activity: str, rng: Generator) -> Pose:
    """A moment of one of `ACTIVITIES`."""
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
