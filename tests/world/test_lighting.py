import msgspec
import numpy as np
import pytest

from pedspec.model.light import Lighting
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting


def draws(time, weather):
    return [draw_lighting(time, weather, stream(seed)) for seed in range(40)]


@pytest.mark.parametrize("weather", ["clear", "overcast"])
def test_dusk_is_darker_than_day_with_a_lower_sun_and_the_lights_on(weather):
    day, dusk = draws("day", weather), draws("dusk", weather)
    assert 2 * max(sum(light.ambient) for light in dusk) < min(sum(light.ambient) for light in day)
    assert 0 < max(light.sun_direction[2] for light in dusk) < min(light.sun_direction[2] for light in day)
    assert all(light.lamp_level > 0 for light in dusk)
    assert all(light.lamp_level == 0 for light in day)


def test_the_sun_outshines_the_sky_only_in_clear_weather():
    assert all(sum(light.sun) > 2 * sum(light.ambient) for light in draws("day", "clear"))
    assert all(sum(light.sun) < 0.2 * sum(light.ambient) for light in draws("day", "overcast"))


def test_the_sun_comes_from_every_side():
    directions = np.array([light.sun_direction for light in draws("day", "clear")])
    assert np.linalg.norm(directions, axis=1) == pytest.approx(1)
    assert len(np.unique(np.sign(directions[:, :2]), axis=0)) == 4


def test_lighting_is_plain_data():
    light = draw_lighting("dusk", "clear", stream(1))
    assert msgspec.json.decode(msgspec.json.encode(light), type=Lighting) == light
