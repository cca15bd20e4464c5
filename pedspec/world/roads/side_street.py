"""The side street that is level with the rig. Side cameras look down its whole length."""

import math

from pedspec.model.street import BLOCK_DEPTH_M, CORNER_M, Side, Span
from pedspec.world.roads.furniture import behind_kerb_m, clutter
from pedspec.world.roads.site import Site
from pedspec.world.roads.traffic import extent_m, model, stand
from pedspec.world.roads.zones import ACROSS, ALONG, EDGE_M, KERB_STRIP_M, STEP_OUT_M
from pedspec.world.tables import table

_LAMPS_APART_M = 25


def fill_side_street(site: Site, side: Side) -> None:
    """Its furniture, parked vehicles and zones. Spans are distances from the main road's centre line."""
    if not side.beside_m:
        return
    roads, (start_m, end_m) = site.roads, side.beside_m
    span_m = (side.kerb_m + max(side.pavement_m, CORNER_M) + 1, BLOCK_DEPTH_M - max(side.pavement_m, CORNER_M) - 1)
    lanes_m = roads.lanes * roads.lane_m
    site.reserve(side.beside_m, _ys_m(side, (lanes_m, side.kerb_m)))  # in a car park, an aisle through the bays
    site.zone("road", (start_m + EDGE_M, end_m - EDGE_M), _ys_m(side, (lanes_m, span_m[1])), 0.0, (*ALONG, *ACROSS))
    # `way` points from each kerb to the plots behind it.
    kerbs = ((start_m, -1), (end_m, 1))
    for kerb_m, way in kerbs:
        _furnish(site, side, span_m, kerb_m, way)
        for name, width_m, headings in (
            ("pavement", side.pavement_m - EDGE_M, ACROSS),
            ("kerb", KERB_STRIP_M, (math.pi * (way > 0),)),
        ):
            xs_m = _sorted(kerb_m + way * EDGE_M, kerb_m + way * (EDGE_M + width_m))
            site.zone(name, xs_m, _ys_m(side, span_m), roads.kerb_height_m, headings)
    if roads.layout != "pedestrian" and site.sampler.chance(site.rules["parking"]):
        _park(site, side, span_m, *site.sampler.pick(kerbs))


def _furnish(site: Site, side: Side, span_m: Span, kerb_m: float, way: int) -> None:
    furniture, iron = table("props")["furniture"], site.sampler.color("ironwork")
    lamp, first_m = site.roads.seed % furniture["lamp"]["variants"], round(span_m[0]) + (way > 0) * _LAMPS_APART_M // 2
    lamps = [("lamp", lamp, along_m, iron) for along_m in range(first_m, round(span_m[1]), _LAMPS_APART_M)]
    for kind, variant, along_m, color in (*lamps, *clutter(site, span_m)):
        center_m = (kerb_m + way * behind_kerb_m(side, kind, variant), side.sign * along_m)
        length_m, width_m = furniture[kind]["size"]
        if along_m + length_m / 2 < span_m[1] and site.claim(center_m, (width_m, length_m)):
            site.put(kind, variant, (*center_m, site.roads.kerb_height_m), way * math.pi / 2, color=color)


def _park(site: Site, side: Side, span_m: Span, kerb_m: float, way: int) -> None:
    """Along one kerb, as the street is too narrow for more."""
    along_m = span_m[0]
    while True:
        kind, scale = model(site, "parked")
        (length_m, width_m), gap_m = extent_m(kind, scale), site.sampler.between(*site.rules["parking_gap"])
        if along_m + length_m + gap_m > span_m[1]:
            return
        center_m = (kerb_m - way * width_m / 2, side.sign * (along_m + length_m / 2))
        along_m += length_m + gap_m
        if site.sampler.chance(site.rules["parked"]) and stand(site, kind, scale, center_m, way, False):
            xs_m = _sorted(kerb_m - way * EDGE_M, kerb_m - way * (width_m + STEP_OUT_M))
            site.zone("between_cars", xs_m, _ys_m(side, (along_m - gap_m, along_m)), 0.0, (math.pi * (way > 0),))


def _ys_m(side: Side, span_m: Span) -> Span:
    return _sorted(side.sign * span_m[0], side.sign * span_m[1])


def _sorted(first: float, second: float) -> Span:
    return min(first, second), max(first, second)
