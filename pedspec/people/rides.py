"""The kinds of bicycle and motorcycle. A rider's look has `ride`, `ride_kind` and `helmet` beside a pedestrian's."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

import msgspec

from pedspec.model.figure import BONE, Figure
from pedspec.model.spec import Vec3
from pedspec.model.street import Span, Vec2

PASSENGER = "passenger"  # the `ride_kind` of a child in the seat of someone else's bicycle
_REFERENCE_HIP_M = 0.9


@dataclass(frozen=True)
class Ride:
    """One kind of `rides.toml`, which explains the fields."""

    ride: str
    ridden: tuple[float, float, float, float]
    helmets: float
    seat: float
    grip: Vec3
    foot: Vec3
    wheels: tuple[Vec2, Vec2]
    tyre: float  # half its width
    head: Vec2
    cycle: float
    cadence: Span = (0.85, 1.25)
    crank: float = 0.165
    helmet: str = "cycling"
    sizes: Span = (0.0, 2.0)
    passenger: Vec2 | None = None

    def size_for(self, figure: Figure) -> float:
        size = float(figure.skeleton.joints[BONE["pelvis"], 2]) / _REFERENCE_HIP_M
        return min(max(size, self.sizes[0]), self.sizes[1])


RIDES = msgspec.convert(tomllib.loads(files(__package__).joinpath("rides.toml").read_text("utf-8")), dict[str, Ride])


def ride_of(figure: Figure) -> Ride | None:
    """None for a pedestrian, and for a passenger."""
    return RIDES.get(figure.look.get("ride_kind", ""))
