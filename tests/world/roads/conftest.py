import pytest

from pedspec.streams import stream
from pedspec.world.roads.street_mesh import street_meshes
from pedspec.world.roads.street_rules import lay_street
from tests.world.roads.survey import PRESETS, Survey, preset_rules


@pytest.fixture(scope="session", params=PRESETS)
def survey(request):
    street = lay_street(preset_rules(request.param), stream("survey", request.param))
    return Survey(street, street_meshes(street))
