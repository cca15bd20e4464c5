import math
from dataclasses import replace

import numpy as np
import pytest

from pedspec.model.light import Weather
from pedspec.sensors.labels.actors import box_around, returns_from
from pedspec.sensors.lidar.scan import scan
from pedspec.sensors.occlusion import NOBODY
from pedspec.sensors.tracing import Tracer
from pedspec.streams import stream
from pedspec.world.weather.conditions import draw_weather
from tests.blocks import RAYS, block_person, cuboid
from tests.sensors.test_lidar import LIDAR

DRY = Weather()
HAZE = 1e-6
ROAD = cuboid((-300, -300, -1), (300, 300, 0), "asphalt")


def sweep(weather, people=(), lidar=LIDAR):
    return scan(Tracer(RAYS, (ROAD,)), people, lidar, stream("test"), weather=weather)


def on_ground(result):
    return np.abs(result.points[:, 2] + 1.7) < 1e-3


def test_fog_dims_an_echo_there_and_back():
    clear, foggy = (sweep(weather, [block_person(10, 0, reflectance=0.8)]) for weather in (DRY, Weather(0.03)))
    dimmed = foggy.points[foggy.owners == 0, 3].mean() / clear.points[clear.owners == 0, 3].mean()
    assert dimmed == pytest.approx(math.exp(-0.6), rel=0.05)
    assert np.abs(foggy.points[:, 0]).max() < 0.7 * np.abs(clear.points[:, 0]).max()


@pytest.mark.parametrize("name", ["rain", "fog", "snow"])
def test_false_echoes_are_near_faint_and_nobodys(name):
    person = block_person(4, 0)
    result = sweep(draw_weather("night", name, stream(1), 40), [person])
    in_air = result.points[~on_ground(result) & (result.owners == NOBODY)]
    assert 20 < len(in_air) < 0.05 * 16 * 1800
    assert np.median(np.linalg.norm(in_air[:, :3], axis=1)) < 6
    assert in_air[:, 3].max() <= 0.06
    assert box_around(person, returns_from([person], result, LIDAR)) == box_around(person, [])


def test_wet_ground_loses_returns_and_snow_brightens_them():
    dry, wet, white = map(sweep, (DRY, Weather(HAZE, wetness=1, puddles=0.2), Weather(HAZE, road_snow=1)))
    assert len(wet.points) < 0.7 * len(dry.points)
    assert wet.points[:, 3].mean() < 0.6 * dry.points[:, 3].mean() < 0.35 * white.points[:, 3].mean()


def test_sunlight_costs_a_few_far_returns_and_adds_a_few_stray_ones():
    night, day = (sweep(Weather(sunlight=level), lidar=replace(LIDAR, range_m=(0.5, 50))) for level in (0, 1))
    assert 0.9 < on_ground(day).sum() / on_ground(night).sum() < 1
    assert on_ground(night).all()
    assert 0 < (~on_ground(day)).sum() < 30


def test_no_weather_takes_all_of_a_persons_returns():
    far, dense = [block_person(35, 0)], replace(LIDAR, columns=7200)
    assert (sweep(DRY, far, dense).owners == 0).sum() > 10
    assert (sweep(Weather(0.1), far, dense).owners == 0).sum() == 5
