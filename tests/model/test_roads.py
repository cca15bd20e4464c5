import gc
import weakref

import pedspec
from pedspec.model.roads import Roads
from pedspec.streams import stream
from pedspec.world.roads.street_rules import lay_street


def test_roads_are_freed_as_soon_as_nothing_uses_them(tmp_path):
    (tmp_path / "spec.yaml").write_text("pedspec: 1\nsplits: {train: {frames: 1}}\n")
    street = lay_street(pedspec.load_spec(tmp_path / "spec.yaml").splits[0].scenarios[0].street, stream(1))
    roads = Roads(street.roads_in_view.network)
    assert len(roads.land[1]) and len(roads.lanes)
    watched = [weakref.ref(each) for each in (roads, roads.ground, roads.ground.beyond)]
    gc.disable()
    try:
        del roads
        assert [each() for each in watched] == [None] * 3
    finally:
        gc.enable()
