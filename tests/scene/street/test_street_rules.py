import json
import math
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pedspec.scene.street_mesh import street_meshes
from pedspec.scene.street_rules import lay_street
from pedspec.scene.tables import table
from pedspec.spec.model import ZONES
from pedspec.streams import stream
from tests.scene.street.survey import LYING_M, PRESETS, Survey, covers, preset_rules, spots

SCHEMA = json.loads(files("pedspec.spec").joinpath("schemas", "street.json").read_text())


def lay(frames=30, preset="crosswalk", **changes):
    return [lay_street({**preset_rules(preset), **changes}, stream("rules", frame)) for frame in range(frames)]


def kinds(street):
    return {prop.kind for prop in street.props}


def allowed(schema):
    """Every value that the schema lets through, and often its very limits."""
    if "properties" in schema:
        return st.fixed_dictionaries({name: allowed(each) for name, each in schema["properties"].items()})
    kind, low, high = schema.get("$ref", ""), schema.get("minimum", 0), schema.get("maximum", 1)
    number = st.sampled_from([low, high]) | (st.integers if kind.endswith("count_range") else st.floats)(low, high)
    return st.tuples(number, number).map(lambda pair: tuple(sorted(pair))) if kind.endswith("range") else number


@settings(max_examples=20, phases=[Phase.generate], derandomize=True, deadline=None)
@given(allowed(SCHEMA), st.integers(0, 999))
def test_any_rules_that_pass_the_schema_give_a_sound_street(rules, seed):
    street = lay_street(rules, stream(seed))
    survey = Survey(street, street_meshes(street))
    assert {zone.name for zone in street.zones} >= set(ZONES) - {"between_cars"}
    assert all(min(area.size_m) > 0 for area in (*street.obstacles, *(zone.area for zone in street.zones)))
    assert survey.uncovered().tolist() == []
    assert survey.worst_ground_error_m() < LYING_M
    assert np.isfinite(survey.look_around((0, 0, 1.65), [0, -2], 1)).all()


def test_same_stream_gives_the_same_street_and_others_differ():
    assert lay() == lay()
    assert len({street.props for street in lay()}) == 30


@pytest.mark.parametrize("preset", PRESETS)
def test_no_two_obstacles_overlap(preset):
    for street in lay(6, preset):
        for obstacle in street.obstacles:
            assert covers(street.obstacles, spots(obstacle, 20), -0.002).sum(axis=1).max() <= 1


@pytest.mark.parametrize("preset", PRESETS)
def test_props_stand_on_the_road_or_on_the_level_of_the_pavement(preset):
    for street in lay(10, preset):
        right, left = street.roads.sides
        for prop in street.props:
            x_m, y_m, z_m = prop.position_m
            on_road = -right.kerb_m < y_m < left.kerb_m and street.roads.ends_m[0] < x_m < street.roads.ends_m[1]
            assert z_m == (0 if on_road or prop.driving else street.roads.kerb_height_m)


def test_every_school_zone_has_its_school_ahead():
    for street in lay(100, "school_zone"):
        (school,) = (prop for prop in street.props if prop.kind == "school")
        assert 5 < school.position_m[0] < 55
        assert 0.85 < school.scale[0] < 1.15


def test_crossing_is_at_the_distance_asked_for_and_free_of_vehicles():
    for street in lay(crossing_distance=(17, 17), heading=(0, 0), parking=1, parked=1, traffic=(12, 12)):
        (crossing,) = (zone for zone in street.zones if zone.name == "crossing")
        assert crossing.area.center_m[0] == pytest.approx(17)
        assert not covers(street.obstacles, spots(crossing.area, 200)).any()


def test_heading_turns_the_street_to_the_left():
    for street in lay(3, heading=(10, 10)):
        pavement = next(zone for zone in street.zones if zone.name == "pavement")
        assert pavement.area.yaw_rad == pytest.approx(math.radians(10))
        assert pavement.headings_rad == pytest.approx((math.radians(10), math.radians(-170)), abs=1e-3)


def test_people_at_the_kerb_and_between_cars_face_the_road():
    for street in lay(10, "parked_cars", heading=(0, 0)):
        zones = [zone for zone in street.zones if zone.name in ("kerb", "between_cars")]
        assert {zone.name for zone in zones} == {"kerb", "between_cars"}
        assert all(math.sin(zone.headings_rad[0]) * zone.area.center_m[1] < 0 for zone in zones)


def test_rules_at_zero_leave_their_things_out():
    shops = {"houses": 0, "apartments": 0, "shops": 1, "park": 0}
    for street in lay(crossing=0, side_street=0, parking=0, traffic=(0, 0), trees=0, clutter=(0, 0), buildings=shops):
        assert kinds(street) == {"shops", "lamp", "treeline"}


def test_traffic_keeps_right_and_leaves_the_lane_ahead_clear():
    for street in lay(side_street=0, traffic=(6, 6)):
        moving = [prop for prop in street.props if prop.driving]
        assert 3 <= len(moving) <= 6
        for prop in moving:
            x_m, y_m, _ = prop.position_m
            assert prop.kind in table("vehicles")
            assert math.cos(prop.yaw_rad) * y_m < 0
            assert abs(y_m - street.vehicle_y_m) > 1.5 or not -7 < x_m < 30
