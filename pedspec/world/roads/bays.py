"""A car park's rows of bays."""

import math

from pedspec.model.street import BAY_M, BAY_ROWS_M, Side
from pedspec.world.roads.site import Site
from pedspec.world.roads.traffic import extent_m, model, stand
from pedspec.world.roads.zones import STEP_OUT_M
from pedspec.world.tables import table

BAYS_A_LAMP = 8  # a lamp about every 20 m


def fill_bays(site: Site, side: Side) -> None:
    roads, sampler, (width_m, depth_m) = site.roads, site.sampler, BAY_M
    for xs_m in roads.crossings_m if roads.zebra else ():
        site.reserve(xs_m, side.across(-side.parking_m, 0))
    for bay in roads.bays[3::BAYS_A_LAMP]:
        center_m = (bay * width_m, side.sign * (roads.lane_m + depth_m))
        if site.claim(center_m, table("props")["furniture"]["lamp"]["size"]):
            site.put("lamp", 2, (*center_m, 0), 0 if side.sign < 0 else math.pi, color=0x7C8286)
    for near_m in BAY_ROWS_M:
        for bay in roads.bays:
            kind, scale = model(site, "parked")
            slack_m = (depth_m - extent_m(kind, scale)[0]) / 2
            if slack_m > 0 and sampler.chance(site.rules["parked"]):
                y_m = side.sign * (roads.lane_m + near_m + depth_m / 2 + sampler.between(-slack_m, slack_m))
                center_m = ((bay + 0.5) * width_m + sampler.between(-0.1, 0.1), y_m)
                stand(site, kind, scale, center_m, sampler.pick((side.sign, side.sign, -side.sign)), False)
    xs_m = (roads.bays.start * width_m, roads.bays.stop * width_m)
    ys_m = side.across(roads.lane_m - side.kerb_m - STEP_OUT_M, roads.lane_m - side.kerb_m + depth_m / 2)
    site.zone("between_cars", xs_m, ys_m, 0.0, (-side.sign * math.pi / 2,))
