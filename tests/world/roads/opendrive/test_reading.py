import math

import numpy as np
import pytest
from scipy.special import fresnel

from pedspec.model.lanes import lane_graph
from pedspec.model.network import LEFT, RIGHT, Mark, Network, Side
from pedspec.spec.opendrive.reading import read_map
from pedspec.world.roads.opendrive.network import network_from
from pedspec.world.roads.prepare import prepared
from tests.world.roads.opendrive.maps import gaps_to_pyxodr_m, lane, link, network, road, section, write


@pytest.mark.parametrize("name", ["Town01", "fabriksgatan", "curves_elevation", "two_plus_one"])
def test_lane_centres_are_within_2_cm_of_another_readers(samples, name):
    pytest.importorskip("pyxodr_omega_prime")
    path = samples / "maps" / f"{name}.xodr"
    apart_m = gaps_to_pyxodr_m(path, prepared(network_from(read_map(path))))
    assert len(apart_m) > 500 and apart_m.max() < 0.02


def test_spiral_follows_the_fresnel_integrals(tmp_path):
    [bend] = network(tmp_path, road(shape='<spiral curvStart="0" curvEnd="0.05"/>')).roads
    scale_m = math.sqrt(math.pi * 100 / 0.05)
    y_m, x_m = scale_m * np.array(fresnel(100 / scale_m))
    assert bend.points_m[-1] == pytest.approx((x_m, y_m, 0), abs=1e-6)
    assert bend.headings_rad[-1] == pytest.approx(2.5)


ARC_M = 20 * math.sqrt(1.64) + 25 * math.asinh(0.8)  # the length of y = x² / 100, up to x = 40


@pytest.mark.parametrize(
    "shape",
    [
        '<poly3 a="0" b="0" c="0.01" d="0"/>',
        '<paramPoly3 aU="0" bU="40" cU="0" dU="0" aV="0" bV="0" cV="16" dV="0" pRange="normalized"/>',
        '<paramPoly3 aU="0" bU="40" cU="0" dU="0" aV="0" bV="0" cV="16" dV="0"/>',
        *(
            f'<paramPoly3 aU="0" bU="{40 / ARC_M}" cU="0" dU="0" aV="0" bV="0" cV="{16 / ARC_M**2}" dV="0" {key}/>'
            for key in ('pRange="arcLength"', "")
        ),
    ],
)
def test_every_kind_of_cubic_draws_one_parabola_and_climbs_by_its_length(tmp_path, shape):
    climb = '<elevationProfile><elevation s="0" a="1" b="0.1" c="0" d="0"/></elevationProfile>'
    [bend] = network(tmp_path, road(shape=shape, length=ARC_M, inside=climb)).roads
    x_m, y_m, z_m = bend.points_m.T
    assert y_m == pytest.approx(x_m**2 / 100, abs=1e-3) and x_m[-1] == pytest.approx(40, abs=1e-3)
    assert z_m == pytest.approx(1 + 0.1 * bend.stations_m, abs=1e-3)


def test_banked_road_keeps_its_width_along_the_surface_and_rises_to_the_left(tmp_path):
    bank = '<lateralProfile><superelevation s="0" a="0.3" b="0" c="0" d="0"/></lateralProfile>'
    [banked] = network(tmp_path, road(inside=bank)).roads
    assert banked.at(50, banked.kerbs_m(LEFT)[0]) == pytest.approx((50, 3.5 * math.cos(0.3), 3.5 * math.sin(0.3)))


def shape(s, t, a, b, c=0):
    return f'<shape s="{s}" t="{t}" a="{a}" b="{b}" c="{c}" d="0"/>'


@pytest.mark.parametrize(
    ("profile", "height_m"),
    [
        (shape(0, -3.5, 0, 0.02) + shape(0, 0, 0.07, -0.02), lambda s, t: 0.07 - 0.02 * abs(t)),
        (shape(0, -4, -0.08, 0.04, -0.005), lambda s, t: -0.005 * t**2),
        (shape(0, -4, 0, 0) + shape(100, -4, 0, 0.1), lambda s, t: s / 100 * 0.1 * (t + 4)),
        ('<crossfall side="left" s="0" a="0.03" b="0" c="0" d="0"/>', lambda s, t: -0.03 * max(t, 0)),
    ],
    ids=["roof", "parabola", "twist", "crossfall"],
)
def test_road_has_its_lateral_shape_to_a_centimetre_or_so(tmp_path, profile, height_m):
    [shaped] = network(tmp_path, road(inside=f"<lateralProfile>{profile}</lateralProfile>")).roads
    for s_m, t_m in ((10, -3.5), (30, -1.75), (50, 0), (70, 1.75), (90, 3.5)):
        assert shaped.at(s_m, t_m) == pytest.approx((s_m, t_m, height_m(s_m, t_m)), abs=0.012)


@pytest.mark.parametrize("sign", [1, -1])
def test_borders_give_the_same_lanes_as_widths(tmp_path, sign):
    def bordered(number, t_m):
        return lane(number, width=0, inside=f'<border sOffset="0" a="{t_m}" b="0" c="0" d="0"/>')

    [found] = network(
        tmp_path, road(lanes=section(bordered(-1, 3 * sign) + bordered(-2, 7 * sign), bordered(1, 3)))
    ).roads
    assert found.borders_m[0].tolist() == [-7, -3, 0, 3]


def test_lanes_beyond_the_kerb_become_a_verge_and_a_pavement(tmp_path):
    right = (
        lane(-1) + lane(-2, "biking", 1.5) + lane(-3, "border", 1.2) + lane(-4, "sidewalk", 2, '<height outer="0.15"/>')
    )
    [found] = network(tmp_path, road(lanes=section(right, lane(1) + lane(2, "none", 6)))).roads
    assert [tuple(each) for each in found.lanes] == [("cycle", 1), ("driving", 1), ("driving", -1)]
    assert found.sides == (Side(2, 1.2, 0.15), Side())


def test_road_is_cut_where_its_paint_changes_and_nowhere_else(tmp_path):
    paint = '<roadMark sOffset="0" type="broken"/><roadMark sOffset="30" type="solid broken" color="yellow"/>'
    same = '<roadMark sOffset="0" type="solid broken" color="yellow"/>'
    first, second = network(tmp_path, road(lanes=section(centre=paint) + section(centre=same, s=60))).roads
    assert (first.length_m, second.length_m, second.start_m) == pytest.approx((30, 70, 30))
    assert first.marks == (Mark(), Mark(("dashed",)), Mark())
    assert second.marks[1] == Mark(("dashed", "solid"), yellow=True)


@pytest.mark.parametrize(
    ("rule", "region_keeps_left", "keeps"),
    [("", False, RIGHT), ("", True, LEFT), ('rule="LHT"', False, LEFT), ('rule="RHT"', True, RIGHT)],
)
def test_traffic_keeps_to_the_maps_side_or_else_the_regions(tmp_path, rule, region_keeps_left, keeps):
    found = network(tmp_path, road(keys=rule), keeps_left=region_keeps_left)
    [forwards] = [each for each in lane_graph(found) if each.way == 1]
    assert (found.keeps, forwards.points_m[0, 1]) == (keeps, keeps * 1.75)


def test_direct_junction_joins_lanes_without_a_surface(tmp_path):
    direct = '<junction id="9" type="direct"><connection incomingRoad="1" linkedRoad="2"/></junction>'
    first, second = (link(end, 9, "junction") for end in ("successor", "predecessor"))
    found = network(tmp_path, road(inside=first), road(2, start=(100, 0, 0), inside=second), direct)
    assert {each.ends for each in found.roads} == {(None, None)}
    assert [each.successors for each in lane_graph(found)] == [[2], [], [], [1]]


def test_signals_and_crossings_inside_a_junction_move_to_its_arms(tmp_path):
    """As RoadRunner writes them: the light hangs beyond the junction, and the roads through it refer to it."""
    light = '<signal id="7" s="2" t="-5" type="1000001" dynamic="yes"><validity fromLane="0" toLane="0"/></signal>'
    refer = '<signals><signalReference id="7" s="0" t="0" orientation="+"/></signals>'
    zebra = '<objects><object type="crosswalk" s="2" t="0" hdg="1.57" length="7" width="3"/></objects>'
    into, one_way = link("successor", 9, "junction"), {"lanes": section(left=""), "keys": 'junction="9"', "length": 20}
    found = network(
        tmp_path,
        road("west", inside=into),
        road("south", start=(110, -110, math.pi / 2), inside=into),
        road("east", start=(120, 0, 0), inside=link("predecessor", 9, "junction") + f"<signals>{light}</signals>"),
        road(4, start=(100, 0, 0), inside=link("predecessor", "west", contact="end") + refer + zebra, **one_way),
        road(5, start=(110, -10, math.pi / 2), inside=link("predecessor", "south", contact="end") + refer, **one_way),
        '<junction id="9"/>',
    )
    west, south, east, *through = found.roads
    [(start_m, end_m, _)], [first], [second] = west.crossings, west.stops, south.stops
    assert 90 < first.s_m < start_m - 1 and end_m <= 100 and first.way == second.way == 1
    assert first.phase != second.phase and not east.stops
    assert (west.ends, east.ends, {each.junction for each in through}) == ((None, "9"), ("9", None), {"9"})


def test_map_in_utm_coordinates_keeps_its_millimetres_when_stored(tmp_path):
    found = Network.unpacked(network(tmp_path, road(start=(691234.567, 5334567.891, 0))).packed())
    assert found.roads[0].points_m[0] + found.origin_m == pytest.approx((691234.567, 5334567.891, 0), abs=1e-3, rel=0)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-16"),
        lambda text: ("\n\n" + text).replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: (
            text.replace("?>", ' encoding="Shift_JIS"?>').replace("<header", '<header name="東京"').encode("sjis")
        ),
        lambda text: text.replace("<OpenDRIVE", '<OpenDRIVE xmlns="http://code.asam.net/opendrive"').encode(),
        lambda text: text.replace("\n<", "\n<od:").replace("<od:/", "</od:").encode(),
    ],
)
def test_map_saved_another_way_gives_the_same_network(tmp_path, resave):
    path = write(tmp_path, road(shape='<arc curvature="0.01"/>'))
    usual = network_from(read_map(path)).packed()
    path.write_bytes(resave(path.read_text()))
    assert network_from(read_map(path)).packed() == usual
