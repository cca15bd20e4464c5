from dataclasses import replace

import pytest

from pedspec.formats.yolo.ignored import shows_unboxed_people, without_ignored
from pedspec.model.labels import IgnoreRegion
from pedspec.model.mesh import LIKENESSES
from tests import known_frames as known


@pytest.mark.parametrize("kind", [*LIKENESSES, "crowd"])
def test_yolo_paints_out_a_crowd_and_leaves_likenesses_as_background(kind):
    frame = known.frame(0, ages=[])
    camera = frame.rig.cameras[0].name
    frame = replace(frame, labels=replace(frame.labels, ignored=(IgnoreRegion(kind, camera, (2, 2, 9, 9), kind=kind),)))
    assert (without_ignored(frame, camera) is not frame.images[camera]) == (kind == "crowd")
    assert shows_unboxed_people(frame, camera) == (kind == "crowd")
