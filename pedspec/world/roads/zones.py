"""Where people may stand."""

import math
from itertools import pairwise

from pedspec.model.street import CORNER_M, Side, Span
from pedspec.world.roads.site import Site

ALONG = (0.0, math.pi)
ACROSS = (math.pi / 2, -math.pi / 2)
ROAD_HEADINGS = {"pedestrian": (*ALONG * 5, *ACROSS), "car_park": (*ALONG * 2, *ACROSS)}
EDGE_M = 0.2  # kept between a zone and a step in the ground
KERB_STRIP_M = 0.9  # room for one row of people who wait to cross
SIDE_STREET_M = 14.0  # how far the pavements of a side street count
STEP_OUT_M = 0.9  # how far past the parked vehicles someone is still emerging from them
WIDEST_GAP_M = 3.2  # a wider gap between parked vehicles is open road


def mark_road(site: Site) -> None:
    right, left = site.roads.sides
    ys_m = (-right.kerb_m + EDGE_M, left.kerb_m - EDGE_M)
    if site.roads.layout == "car_park":
        ys_m = (-site.roads.lane_m, site.roads.lane_m)
    for xs_m in site.roads.crossings_m:
        site.zone("crossing", xs_m, ys_m, 0.0, ACROSS)
    if site.roads.layout == "crossroads":
        start_m, end_m = site.roads.junction_m
        for side in site.roads.sides:
            site.zone("crossing", (start_m + EDGE_M, end_m - EDGE_M), side.side_crossing_m, 0.0, ALONG)
    site.zone("road", site.roads.ends_m, ys_m, 0.0, ROAD_HEADINGS.get(site.roads.layout, (*ACROSS, *ACROSS, *ALONG)))


def mark_side(site: Site, side: Side, parked_m: list[Span]) -> None:
    height_m, to_road = site.roads.kerb_height_m, -side.sign * math.pi / 2
    for start_m, end_m in side.blocks_m:
        xs_m = (start_m + CORNER_M, end_m - CORNER_M)
        site.zone("pavement", xs_m, side.across(side.verge_m + EDGE_M, side.pavement_m), height_m, ALONG)
        site.zone("kerb", xs_m, side.across(EDGE_M, EDGE_M + KERB_STRIP_M), height_m, (to_road,))
    for (_, start_m), (end_m, _) in pairwise(side.blocks_m):
        if (start_m, end_m) == side.beside_m:
            continue
        ys_m = side.across(max(side.pavement_m, CORNER_M), SIDE_STREET_M)
        site.zone("pavement", (start_m - side.pavement_m, start_m - EDGE_M), ys_m, height_m, ACROSS)
        site.zone("pavement", (end_m + EDGE_M, end_m + side.pavement_m), ys_m, height_m, ACROSS)
        site.zone("road", (start_m + EDGE_M, end_m - EDGE_M), side.across(0.5, side.pavement_m), 0.0, ALONG)

    ys_m = side.across(-side.parking_m - STEP_OUT_M, -EDGE_M)
    for (_, start_m), (end_m, _) in pairwise([(-math.inf, -math.inf), *parked_m, (math.inf, math.inf)]):
        # In a long gap, only the end that a vehicle screens from the rig is "between cars".
        if end_m - start_m > WIDEST_GAP_M:
            if start_m > 0:
                end_m = start_m + WIDEST_GAP_M / 2
            elif end_m < 0:
                start_m = end_m - WIDEST_GAP_M / 2
            else:
                continue
        site.zone("between_cars", (start_m, end_m), ys_m, 0.0, (to_road,))
