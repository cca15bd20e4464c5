"""Paint and ironwork on the road, in the street's frame."""

import math
from itertools import pairwise

import numpy as np

from pedspec.model.street import BAY_M, BAY_ROWS_M, BLOCK_DEPTH_M, CORNER_M, Roads, Side, Span
from pedspec.world.sampler import Sampler
from pedspec.world.sketch import Finish, Sketch
from pedspec.world.textures.cells import cell, disc

PAINT_M = 0.004  # above the road
LINE_M = 0.12  # the width of a lane line
YELLOW = Finish("marking", 0xC4A23C)


def mark_roads(sketch: Sketch, roads: Roads, sampler: Sampler) -> None:
    white = Finish("marking", sampler.pick((0xDCDCD8, 0xCFCEC8, 0xBDBCB6)))
    stretches_m = [roads.ends_m]
    _manholes(sketch, roads, sampler)
    if roads.zebra or roads.layout == "crossroads":
        stretches_m = roads.between_crossings_m(2)
    if roads.zebra:
        _zebra(sketch, roads, white, sampler)
    if roads.layout == "car_park":
        _bays(sketch, roads, white)
    elif roads.layout != "pedestrian":
        _lanes(sketch, roads, stretches_m, white, sampler)


def _lanes(sketch: Sketch, roads: Roads, stretches_m: list[Span], white: Finish, sampler: Sampler) -> None:
    centre = sampler.weighted({"dashed": 5, "solid": 1, "double": 1.5, "none": 2 if roads.lanes == 1 else 0})
    dash_m, double = sampler.pick(((3, 6), (2, 4), (4, 2), (1.5, 3))), sampler.pick((white, YELLOW))
    for xs_m in stretches_m:
        if centre == "double":
            _line(sketch, xs_m, -LINE_M, double)
            _line(sketch, xs_m, LINE_M, double)
        elif centre != "none":
            _line(sketch, xs_m, 0, white, dash_m if centre == "dashed" else None)
        for lane in range(1, roads.lanes):
            _line(sketch, xs_m, lane * roads.lane_m, white, dash_m)
            _line(sketch, xs_m, -lane * roads.lane_m, white, dash_m)
    edge = sampler.weighted({None: 4, white: 4, YELLOW: 1})
    for side in roads.sides:
        _kerbside(sketch, roads, side, stretches_m, white if edge and side.parking_m else edge, sampler)
        for (_, from_m), (to_m, _) in pairwise(side.blocks_m):
            if roads.layout == "crossroads" and (from_m, to_m) == roads.junction_m:
                _arm(sketch, roads, side, white, sampler)
            else:
                _line(sketch, (from_m - 1, to_m + 1), side.sign * (side.kerb_m + 0.3), white, (0.6, 0.4), 0.25)


def _arm(sketch: Sketch, roads: Roads, side: Side, white: Finish, sampler: Sampler) -> None:
    """The crossing and the centre line of one arm of a crossroads."""
    (start_m, end_m), middle_m = roads.junction_m, sum(roads.junction_m) / 2
    for xs_m in _stripes((start_m, end_m), sampler) if roads.zebra else ():
        sketch.floor(xs_m, side.side_crossing_m, PAINT_M, white)
    ys_m = side.across(CORNER_M + 4.5, BLOCK_DEPTH_M - side.kerb_m - CORNER_M)
    sketch.floor((middle_m - LINE_M / 2, middle_m + LINE_M / 2), ys_m, PAINT_M, white)


def _bays(sketch: Sketch, roads: Roads, white: Finish) -> None:
    """The lines between a car park's bays, and an arrow in each lane of its aisle."""
    width_m, depth_m = BAY_M
    for side in roads.sides:
        edge_m = roads.lane_m - side.kerb_m
        gaps_m = [*(roads.crossings_m if roads.zebra else ()), *filter(None, [side.beside_m])]
        for bay in range(roads.bays.start, roads.bays.stop + 1):
            x_m = bay * width_m
            if any(start_m < x_m < end_m for start_m, end_m in gaps_m):
                continue
            for near_m in BAY_ROWS_M:
                ys_m = side.across(edge_m + near_m, edge_m + near_m + depth_m)
                sketch.floor((x_m - LINE_M / 2, x_m + LINE_M / 2), ys_m, PAINT_M, white)
        y_m, way = side.sign * roads.lane_m / 2, -side.sign
        for x_m in (roads.crossing_m[1] + step_m for step_m in (-10, 6, 22)):
            _line(sketch, (min(x_m, x_m - 1.8 * way), max(x_m, x_m - 1.8 * way)), y_m, white, width_m=0.2)
            tip = (x_m + 1.3 * way, y_m, PAINT_M)
            sketch.quad((x_m, y_m + 0.4 * way, PAINT_M), (x_m, y_m - 0.4 * way, PAINT_M), tip, tip, white)


def _stripes(kerbs_m: Span, sampler: Sampler) -> list[Span]:
    low_m, high_m = kerbs_m[0] + 0.45, kerbs_m[1] - 0.45
    count = round((high_m - low_m) / sampler.between(0.9, 1.15))
    width_m = (high_m - low_m) / (2 * count - 1)
    return [(low_m + 2 * stripe * width_m, low_m + (2 * stripe + 1) * width_m) for stripe in range(count)]


def _line(
    sketch: Sketch, xs_m: Span, y_m: float, paint: Finish, dash_m: Span | None = None, width_m: float = LINE_M
) -> None:
    """`dash_m` is the length of a dash and of a gap."""
    on_m, off_m = dash_m or (math.inf, 0)
    x_m = xs_m[0]
    while x_m < xs_m[1]:
        sketch.floor((x_m, min(x_m + on_m, xs_m[1])), (y_m - width_m / 2, y_m + width_m / 2), PAINT_M, paint)
        x_m += on_m + off_m


def _zebra(sketch: Sketch, roads: Roads, white: Finish, sampler: Sampler) -> None:
    right, left = roads.sides
    for ys_m in _stripes((-right.kerb_m, left.kerb_m), sampler):
        for xs_m in roads.crossings_m:
            near, far = sampler.between(0.72, 1), sampler.between(0.72, 1)
            sketch.floor(xs_m, ys_m, PAINT_M, white, (near, far, far, near))
    start_m, end_m = roads.crossing_m[0], roads.crossings_m[-1][1]
    if roads.signals or sampler.chance(0.4):
        half_m = roads.lanes * roads.lane_m - 0.2
        sketch.floor((start_m - 2, start_m - 1.6), (-half_m, 0), PAINT_M, white)
        sketch.floor((end_m + 1.6, end_m + 2), (0, half_m), PAINT_M, white)
    tactile = Finish("pavers", sampler.pick((0xB89C5C, 0xA06C5C, 0xBCB8B0)))
    for side in roads.sides:
        for xs_m in roads.crossings_m:
            sketch.floor(xs_m, side.across(0.16, 0.96), roads.kerb_height_m + PAINT_M, tactile)


def _kerbside(
    sketch: Sketch, roads: Roads, side: Side, stretches_m: list[Span], paint: Finish | None, sampler: Sampler
) -> None:
    """The line along the outer lane, and drains in the gutter."""
    y_m = side.sign * (roads.lanes * roads.lane_m - 0.08)
    drains_m = roads.reach((-20, 50))
    for block_m in side.blocks_m:
        for stretch_m in stretches_m:
            start_m, end_m = max(block_m[0] + CORNER_M, stretch_m[0]), min(block_m[1] - CORNER_M, stretch_m[1])
            if paint:
                _line(sketch, (start_m, min(end_m, 70)), y_m, paint, (2, 2) if side.parking_m else None, 0.1)
            x_m = max(start_m, drains_m[0]) + sampler.between(0, 15)
            while x_m < min(end_m, drains_m[1]):
                grate = cell("fittings", "drain")
                sketch.floor((x_m, x_m + 0.5), side.across(-0.34, -0.02), PAINT_M, Finish("fitting"), cell=grate)
                x_m += 22


def _manholes(sketch: Sketch, roads: Roads, sampler: Sampler) -> None:
    outline, uvs, triangles = disc(cell("fittings", "manhole"), 12)
    normals = np.tile([0.0, 0.0, 1.0], (len(outline), 1))
    for x_m in [sampler.between(*span_m) for span_m in ((-15, 12), (13, 40), (-40, -16))[: 2 + roads.all_round]]:
        if any(start_m <= x_m <= end_m for start_m, end_m in roads.between_crossings_m(2.5)):
            y_m = (sampler.whole(-roads.lanes, roads.lanes - 1) + sampler.between(0.3, 0.7)) * roads.lane_m
            points = np.column_stack([0.38 * outline + (x_m, y_m), np.full(len(outline), PAINT_M)])
            sketch.faces(points, normals, uvs, triangles, Finish("fitting"))
