"""A street as a small description.

Zones and obstacles are in the vehicle's frame: x forward, y left, z up, the origin on the road. Roads and props are in
the street's frame, whose x axis is the centre line of the main road, with x = 0 level with the vehicle.
"""

from dataclasses import dataclass
from typing import NamedTuple

from pedspec.model.assets import OpenAsset
from pedspec.model.spec import Vec3

Vec2 = tuple[float, float]
Span = tuple[float, float]  # from and to, along one axis

HEADROOM_M = 2.2  # anything solid that is lower than this above the ground has a footprint

BLOCK_DEPTH_M = 62.0  # from the centre line to the back of the blocks on either side
RING_ROAD_M = 7.0  # the width of the road that runs around the blocks
OUTER_PAVEMENT_M = 2.5  # beyond the ring road
CORNER_M = 3.0  # the radius of the kerb at a junction
STREET_END_M = 8.0  # where vehicles stop, short of the T-junction

# A car park has on each side of its aisle two rows of bays, nose to nose, then another aisle and a third row.
BAY_M = (2.6, 5.4)  # along the street, and across it
BAY_ROWS_M = (0.0, 5.4, 17.0)  # from the aisle's edge to the near end of each row
BAYS_ALONG = (-5, 19)  # in bays from the rig


@dataclass(frozen=True)
class Footprint:
    """An oriented rectangle on the ground."""

    center_m: Vec2
    size_m: Vec2  # length along the yaw, and width across it
    yaw_rad: float


@dataclass(frozen=True)
class Zone:
    """Flat ground where people may stand, wherever no obstacle does."""

    name: str  # one of `spec.model.ZONES`, or of the rules' own; zones of different names may overlap
    area: Footprint
    ground_m: float
    headings_rad: tuple[float, ...]  # the ways that people here usually face


@dataclass(frozen=True)
class Side:
    """One side of the main road."""

    sign: int  # of its y: 1 on the left, -1 on the right
    kerb_m: float  # from the centre line
    parking_m: float  # width of the parking lane; 0 without one
    verge_m: float  # width of the grass along the kerb; 0 without any
    pavement_m: float  # from the kerb to the plots, with the verge
    blocks_m: tuple[Span, ...]  # along x; side streets run between them
    beside_m: Span | None = None  # along x, the side street that is level with the rig

    def across(self, near_m: float, far_m: float) -> Span:
        """The y of a strip, given by its distances behind the kerb."""
        first, second = self.sign * (self.kerb_m + near_m), self.sign * (self.kerb_m + far_m)
        return min(first, second), max(first, second)

    @property
    def side_crossing_m(self) -> Span:
        """The y of the crossing over this side's arm of a crossroads."""
        return self.across(CORNER_M, CORNER_M + 3.2)


@dataclass(frozen=True)
class Roads:
    """A main road between two T-junctions, the blocks on either side, and a ring road around them."""

    seed: int  # of surfaces, wear and markings
    lanes: int  # in each direction; traffic keeps right
    lane_m: float
    kerb_height_m: float
    sides: tuple[Side, Side]  # right, left
    crossing_m: Span  # along x
    zebra: bool
    signals: bool
    layout: str = "street"  # or "crossroads", "car_park", "pedestrian"
    wear: float = 0.5  # of the surface, 0 to 1
    all_round: bool = False  # whether the rig looks beside or behind itself, so that the street is as full there
    rear_crossing_m: Span | None = None

    def reach(self, span: Span) -> Span:
        """The stretch along x that has some detail, from the one that serves a rig which only looks ahead."""
        return (-span[1], span[1]) if self.all_round else span

    @property
    def bays(self) -> range:
        return range(*map(int, self.reach(BAYS_ALONG)))

    @property
    def junction_m(self) -> Span:
        """Along x, the road that crosses this one at a crossroads."""
        before_m, after_m = self.sides[0].blocks_m[-2:]
        return before_m[1], after_m[0]

    @property
    def crossings_m(self) -> tuple[Span, ...]:
        """Along x, each crossing of the main road. A crossroads has a second on its far side."""
        near_m = (self.rear_crossing_m, self.crossing_m) if self.rear_crossing_m else (self.crossing_m,)
        if self.layout != "crossroads":
            return near_m
        twice_m = sum(self.junction_m)
        return *near_m, (twice_m - self.crossing_m[1], twice_m - self.crossing_m[0])

    def between_crossings_m(self, gap_m: float) -> list[Span]:
        """The stretches of the main road that keep this far from its crossings, and from a crossroads."""
        edges_m = (*(self.rear_crossing_m or ()), self.crossing_m[0], self.crossings_m[-1][1])
        starts_m = (self.ends_m[0], *(x_m + gap_m for x_m in edges_m[1::2]))
        return list(zip(starts_m, (*(x_m - gap_m for x_m in edges_m[::2]), self.ends_m[1]), strict=True))

    @property
    def ends_m(self) -> Span:
        blocks = self.sides[0].blocks_m
        return blocks[0][0], blocks[-1][1]


class Prop(NamedTuple):
    """One placed copy of a shape from `props.catalogue`. A tuple, so that it is stored without its field names."""

    kind: str
    variant: int
    position_m: Vec3
    yaw_rad: float
    scale: Vec3 = (1, 1, 1)
    color: int = 0xFFFFFF  # sRGB, of its paintwork, walls or leaves
    driving: bool = False  # a vehicle with its lights on
    asset: OpenAsset | None = None  # the user's model that is drawn in place of the kind's own shape
    likenesses: tuple[tuple[int, int], ...] = ()  # of people in it or on it: the seat or spot of each, and who it is

    def moved(self, x_m: float, y_m: float) -> "Prop":
        x, y, z = self.position_m
        return self._replace(position_m=(x + x_m, y + y_m, z))


@dataclass(frozen=True)
class Street:
    zones: tuple[Zone, ...]
    obstacles: tuple[Footprint, ...]
    roads: Roads
    props: tuple[Prop, ...]
    vehicle_y_m: float  # where the vehicle's origin is in the street's frame
    heading_rad: float  # of the street's x axis, in the vehicle's frame
    travelled_m: float = 0.0  # in a clip: how far `roads` have fallen behind. All else is already moved
    rig_footprints: int = 1  # how many of the first obstacles are the rig's own
