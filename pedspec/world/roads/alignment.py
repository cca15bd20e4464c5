"""Where the roads run."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise

from pedspec.model.street import BAY_M, BAY_ROWS_M, CORNER_M, Roads, Side, Span
from pedspec.world.props.sizes import PLOT_DEPTH_M
from pedspec.world.roads.site import Rules
from pedspec.world.sampler import Sampler

PARKING_M = 2.25  # the width of a parking lane
SIDE_STREET_M = 6.5  # its width
CAR_PARK_PAVEMENT_M = 5.5  # any wider, and the plots behind it would not fit their block
SHOULDER_M = 0.35  # between the outer lane and the kerb, where nobody parks
SCHOOL_REACH_M = 34.0  # how far past the crossing a school's block must run
BESIDE_END_M = (1.5, 7.0)  # where a side street that is level with the rig ends, so that side cameras look down it
SHORTEST_PLOT_M = 3.0  # between the pavements of two side streets


@dataclass(frozen=True)
class Outlook:
    """Where the rig looks. A street is only built in full where it can be seen."""

    all_round: bool = False
    open_sides: Collection[int] = ()  # the signs of those that must have a side street level with the rig


AHEAD = Outlook()


def lay_roads(rules: Rules, sampler: Sampler, school_sign: int, outlook: Outlook) -> Roads:
    """`school_sign` is that of the side that must have room for a school, or 0."""
    layout = rules["layout"]
    lanes, lane_m = 1 if layout == "car_park" else sampler.whole(*rules["lanes"]), sampler.between(*rules["lane_width"])
    middle_m, half_m = sampler.between(*rules["crossing_distance"]), sampler.between(1.6, 2.3)
    crossing_m = (middle_m - half_m, middle_m + half_m)

    first_m = crossing_m[1] + CORNER_M + 0.5
    crossroads_m = first_m + (0 if sampler.chance(0.45) else sampler.between(3, 30))
    back_m, front_m = -sampler.between(48, 70), first_m + sampler.between(70, 115)
    if layout == "car_park":
        front_m = max(first_m + 10, sampler.between(60, 68))
    cross_road_m = (first_m, first_m + 2 * sampler.whole(1, min(lanes, 2)) * lane_m + 2 * SHOULDER_M)
    sides = []
    for sign in (-1, 1):
        junctions_m = []
        if sampler.chance(rules["side_street"] / 3):
            junctions_m.append(sampler.between(back_m + 22, -22))
        if sampler.chance(rules["side_street"]):
            start_m = crossroads_m if sampler.chance(0.75) else first_m + sampler.between(0, 30)
            junctions_m.append(max(start_m, first_m + SCHOOL_REACH_M) if sign == school_sign else start_m)
        parking_m = PARKING_M if sampler.chance(rules["parking"]) else 0.0
        streets_m = [(start_m, start_m + SIDE_STREET_M) for start_m in junctions_m]
        if layout == "crossroads":
            streets_m = [*(span_m for span_m in streets_m if span_m[0] < 0), cross_road_m]
        elif layout == "car_park":
            streets_m, parking_m = [], BAY_ROWS_M[-1] + BAY_M[1] + SHOULDER_M
        elif layout == "pedestrian":
            streets_m, parking_m = [], 0.0
        verge_m = sampler.between(1.2, 1.8) if sampler.chance(rules["verge"]) else 0.0
        pavement_m = verge_m + sampler.between(*rules["pavement_width"])
        sides.append(
            Side(
                sign=sign,
                kerb_m=lanes * lane_m + (parking_m or SHOULDER_M),
                parking_m=parking_m,
                verge_m=verge_m,
                pavement_m=min(pavement_m, CAR_PARK_PAVEMENT_M) if layout == "car_park" else pavement_m,
                blocks_m=_blocks((back_m, front_m), streets_m),
            )
        )
    zebra = sampler.chance(rules["crossing"]) and layout != "pedestrian"
    roads = Roads(
        seed=sampler.whole(0, 2**31),
        lanes=lanes,
        lane_m=lane_m,
        kerb_height_m=0.03 if layout == "pedestrian" else sampler.pick((0.1, 0.12, 0.14)),
        sides=(sides[0], sides[1]),
        crossing_m=crossing_m,
        zebra=zebra,
        signals=zebra and sampler.chance(rules["traffic_lights"]),
        layout=layout,
        wear=sampler.between(*rules["wear"]),
    )
    return _all_round(roads, rules, sampler, outlook.open_sides) if outlook.all_round else roads


def _all_round(roads: Roads, rules: Rules, sampler: Sampler, open_sides: Collection[int]) -> Roads:
    """With as much road behind the rig as ahead: a crossing, side streets beyond it, and perhaps one beside the rig."""
    chance = rules["side_street"] if roads.layout in ("street", "crossroads") else 0
    block_m = 2 * max(side.pavement_m for side in roads.sides) + SHORTEST_PLOT_M
    ahead_m = [[(a[1], b[0]) for a, b in pairwise(side.blocks_m) if a[1] > 0] for side in roads.sides]
    end_m = min(
        sampler.between(*BESIDE_END_M),
        roads.crossing_m[0] - CORNER_M - 0.5,
        *(start_m - block_m for streets_m in ahead_m for start_m, _ in streets_m),
    )
    beside_m = (end_m - SIDE_STREET_M, end_m)
    opened = [side.sign in open_sides or sampler.chance(chance / 2) for side in roads.sides]

    width_m = roads.crossing_m[1] - roads.crossing_m[0]
    near_m = width_m / 2 - sampler.between(*rules["crossing_distance"])
    near_m = min(near_m, beside_m[0] - CORNER_M - 0.5 if any(opened) else roads.crossing_m[0] - width_m)
    first_m = min(near_m - width_m - CORNER_M - 0.5, beside_m[0] - block_m)
    back_m = first_m - (roads.ends_m[1] - roads.crossing_m[1])
    sides = []
    for side, streets_m, is_open in zip(roads.sides, ahead_m, opened, strict=True):
        streets_m = [beside_m, *streets_m] if is_open else streets_m
        if sampler.chance(chance):
            x_m = first_m - (0 if sampler.chance(0.45) else sampler.between(3, 30))
            x_m = min(x_m, beside_m[0] - block_m - PLOT_DEPTH_M) if is_open else x_m  # room for a row of buildings
            streets_m = [(x_m - SIDE_STREET_M, x_m), *streets_m]
        blocks_m = _blocks((back_m, roads.ends_m[1]), streets_m)
        sides.append(replace(side, blocks_m=blocks_m, beside_m=beside_m if is_open else None))
    return replace(roads, sides=(sides[0], sides[1]), all_round=True, rear_crossing_m=(near_m - width_m, near_m))


def _blocks(ends_m: Span, streets_m: list[Span]) -> tuple[Span, ...]:
    edges_m = [ends_m[0], *(x_m for span_m in streets_m for x_m in span_m), ends_m[1]]
    return tuple(zip(edges_m[::2], edges_m[1::2], strict=True))
