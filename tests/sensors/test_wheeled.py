"""A pushchair or a scooter is seen by sensors and hides people, but is in nobody's label."""

from dataclasses import replace

import numpy as np
import pytest

from pedspec.model.labels import SEMANTIC_CLASSES
from pedspec.model.spec import LabelRules, Rig
from pedspec.sensors.dense.images import dense_images
from pedspec.sensors.labels.actors import box_around, label_actors, sightings
from pedspec.sensors.lidar.scan import scan
from pedspec.sensors.occlusion import NOBODY
from pedspec.streams import stream
from tests.blocks import block_person, cuboid, tracer
from tests.sensors.test_labelling import CAMERA
from tests.sensors.test_lidar import LIDAR


@pytest.fixture
def pusher():
    """Someone at 10 m, behind a wide block at 9 m that is as high as the camera."""
    person, block = block_person(10, 0), cuboid((9, -2, 0), (9.1, 2, 1))
    block = replace(block, triangles=block.triangles + 24)
    arrays = ("positions", "normals", "uvs", "colors", "materials", "triangles")
    mesh = replace(block, **{name: np.concatenate([getattr(m, name) for m in (person.mesh, block)]) for name in arrays})
    return replace(person, mesh=mesh, reflectance=np.full(48, 0.4, np.float32), wheeled_triangles=12)


def test_it_hides_its_owner_and_others_and_is_in_no_box(pusher):
    for people in ([pusher, block_person(10, 1)], [block_person(10, 1), pusher]):
        seen = sightings(tracer(), people, CAMERA, LabelRules())
        assert [one.visibility for one in seen] == pytest.approx([40 / 90] * 2, abs=0.01)
        own = seen[people.index(pusher)]
        assert (own.box, own.amodal_box) == ((185, 60, 215, 100), (185, 60, 215, 150))
    assert box_around(pusher, []) == box_around(block_person(10, 0), [])


def test_its_points_and_pixels_are_there_but_are_not_a_pedestrians(pusher):
    found = scan(tracer(), [pusher], LIDAR, stream(0))
    x, y, z = found.points[:, :3].T + np.array(LIDAR.mount.position_m)[:, None]
    on_block = (np.abs(x - 9) < 0.15) & (np.abs(y) < 2) & (z > 0.2)
    assert on_block.sum() > 20 and (found.owners[on_block] == NOBODY).all() and (found.owners == 0).any()
    images = dense_images(tracer(), [pusher], CAMERA)
    assert images["depth"][120, 200] == 9 * 256
    assert [SEMANTIC_CLASSES[images["semantic"][row, 200]] for row in (80, 120)] == ["pedestrian", "furniture"]


def test_gear_that_belongs_is_in_the_box_but_is_no_label_when_it_shows_alone(pusher):
    seated = replace(pusher, wheeled_triangles=0, gear_triangles=12)
    [seen] = sightings(tracer(), [seated], CAMERA, LabelRules())
    assert seen.box[2] - seen.box[0] > 200 and not seen.ignore
    [seen] = sightings(tracer(cuboid((5, -0.2, 0), (5.1, 0.2, 3))), [seated], CAMERA, LabelRules())
    assert seen.visibility > 0.5 and seen.ignore


def test_a_rider_is_boxed_with_the_bike_and_each_of_the_two_by_itself(pusher):
    rider = replace(pusher, wheeled_triangles=0, gear_triangles=12, ride_triangles=12, category="cyclist")
    [label] = label_actors(tracer(), [rider], Rig((CAMERA,), ()), {}, LabelRules())
    whole, body, bike = (each.sightings[CAMERA.name] for each in (label, label.body, label.ride))
    assert label.category == "cyclist"
    assert (body.box, body.amodal_box) == ((185, 60, 215, 100), (185, 60, 215, 150))
    assert whole.box == (bike.box[0], 60, *bike.box[2:]) and bike.box[1] == 100
    assert whole.area_px == body.area_px + bike.area_px
    assert label.body.box3d == box_around(block_person(10, 0), [])
    assert sorted(label.ride.box3d.size_m) == pytest.approx([0.1, 1, 4], abs=0.01)
    semantic = dense_images(tracer(), [rider], CAMERA)["semantic"]
    assert [SEMANTIC_CLASSES[semantic[row, 200]] for row in (80, 120)] == ["rider", "cycle"]
