import tempfile
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

import pedspec
from pedspec.errors import InputError
from pedspec.model.labels import Box3D, FrameLabels, IgnoreRegion
from pedspec.model.overlap import bev_iou_matrix
from pedspec.model.spec import Rig
from pedspec_second.augment import GroundTruthDatabase, transformed
from pedspec_second.clouds import Cloud, inside, read_cloud, read_points
from pedspec_second.options import Options
from pedspec_second.terrain import flattened
from pedspec_second.voxels import Grid
from tests import known_frames as known

PERSON = np.array([[10.0, 2, 0.9, 0.8, 0.5, 1.8, 0.4]])
NOWHERE = np.empty((0, 3))


def points_at(places):
    return np.pad(places, ((0, 0), (0, 1))).astype(np.float32)


def street(height_m=0.0):
    x, y = np.mgrid[5:15:0.2, -4:4:0.2].reshape(2, -1)
    return points_at(np.column_stack([x, y, np.full(len(x), height_m)]))


@pytest.fixture
def database():
    body = points_at(np.linspace((10, 2, 0.1), (10, 2, 1.7), 20))
    sliver = PERSON + np.array([0, -4, 0, 0, 0, 0, 0])
    clouds = [Cloud(body, PERSON, NOWHERE), Cloud(points_at([[10, -2, 1]] * 4), sliver, NOWHERE)]
    with tempfile.TemporaryFile() as file:
        yield GroundTruthDatabase(clouds, file)


def test_every_lidar_reaches_the_vehicles_frame_by_its_own_mount():
    lidars = (known.lidar("left", yaw_deg=70, pitch_deg=8), known.lidar("right", yaw_deg=-120, roll_deg=5))
    cloud = read_cloud(known.frame(0, rig=Rig((known.camera(),), lidars)))
    assert inside(cloud.boxes, cloud.points).sum(axis=1).tolist() == [2 * known.POINTS] * 2


def test_only_what_the_first_camera_sees_is_kept():
    frame = known.frame(0)
    looking_back = Rig((known.camera(yaw_deg=180), known.camera("second")), frame.rig.lidars)
    assert len(read_cloud(replace(frame, rig=looking_back)).points) == 0
    assert len(read_cloud(replace(frame, rig=Rig((), frame.rig.lidars))).points) == 2 * known.POINTS + 1


def test_points_that_are_not_finite_are_dropped():
    frame = known.frame(0)
    scan = known.blob(frame.scans["top"].read() + np.array([9, 0, 0, np.nan], "<f4").tobytes(), ".bin")
    assert np.array_equal(read_cloud(replace(frame, scans={"top": scan})).points, read_cloud(frame).points)


@pytest.mark.parametrize("form", ["person without a 3D box", "region in the image", "region in space"])
def test_the_points_of_whatever_is_ignored_are_unsure(form):
    frame = known.frame(0)
    other, person = frame.labels.people
    left, top, right, bottom = other.sightings["front"].box
    patch = (left - 1, top - 1, right + 1, bottom + 1)
    flat = replace(other, box3d=None, sightings={"front": replace(other.sightings["front"], box=patch)})
    labels = {
        "person without a 3D box": FrameLabels((flat, person)),
        "region in the image": FrameLabels((person,), (IgnoreRegion("DontCare", "front", patch),)),
        "region in space": FrameLabels((person,), (IgnoreRegion("Cyclist", "front", (0, 0, 320, 160), other.box3d),)),
    }[form]
    cloud = read_cloud(replace(frame, labels=labels))
    on_other, on_person = inside(read_cloud(frame).boxes, cloud.unsure).sum(axis=1)
    assert len(cloud.boxes) == 1
    assert on_other >= known.POINTS
    assert on_person == 0


def test_a_person_without_points_is_unsure():
    frame = known.frame(0)
    unmet = replace(frame.labels.people[0], box3d=Box3D((30, 0, 1), (1, 1, 2), 0))
    cloud = read_cloud(replace(frame, labels=FrameLabels((unmet,))))
    assert (len(cloud.boxes), cloud.unsure.tolist()) == (0, [[30, 0, 1]])


@pytest.mark.parametrize("seed", range(6))
def test_jostling_keeps_each_point_in_its_box_and_each_face_forward(seed):
    cloud = read_cloud(known.frame(seed))
    noses = cloud.boxes[:, :3] + np.column_stack([np.cos(cloud.boxes[:, 6]), np.sin(cloud.boxes[:, 6]), [0, 0]])
    moved = transformed(replace(cloud, unsure=noses), np.random.default_rng(seed))
    assert not np.allclose(moved.boxes, cloud.boxes)
    assert np.array_equal(inside(moved.boxes, moved.points), inside(cloud.boxes, cloud.points))
    east, north, _ = (moved.unsure - moved.boxes[:, :3]).T
    assert np.cos(np.arctan2(north, east) - moved.boxes[:, 6]) == pytest.approx(1)


def test_a_pasted_person_stands_on_the_ground_in_place_of_its_points(database):
    cloud = database.top_up(Cloud(street(0.25), np.empty((0, 7)), NOWHERE), 15, np.random.default_rng(0))
    assert cloud.boxes[:, 2] == pytest.approx([1.15])  # and no one with under five points
    assert cloud.points[inside(cloud.boxes, cloud.points)[0], 2] == pytest.approx(np.linspace(0.35, 1.95, 20))


@pytest.mark.parametrize(
    "cloud",
    [
        Cloud(street(), PERSON + 0.1, NOWHERE),
        Cloud(np.concatenate([street(), points_at([[10, 2, 1]])]), np.empty((0, 7)), NOWHERE),
        Cloud(street(), np.empty((0, 7)), np.array([[10, 2, 1.0]])),
        Cloud(street(), np.tile(PERSON + 3, (15, 1)), NOWHERE),
    ],
    ids=["person", "obstacle", "unsure", "full"],
)
def test_no_one_is_pasted_where_there_is_no_room(database, cloud):
    assert np.array_equal(database.top_up(cloud, 15, np.random.default_rng(0)).boxes, cloud.boxes)


def test_pasted_people_never_overlap():
    with tempfile.TemporaryFile() as file:
        database = GroundTruthDatabase((read_cloud(known.frame(number)) for number in range(8)), file)
        boxes = database.top_up(Cloud(street(), np.empty((0, 7)), NOWHERE), 6, np.random.default_rng(1)).boxes
    assert 0 < len(boxes) == (bev_iou_matrix(boxes, boxes) > 0).sum() < 6


@pytest.mark.parametrize("limit", [1000, 7])
def test_voxels_are_the_means_of_their_first_five_points(limit):
    points = np.random.default_rng(0).uniform(-1, 4, (600, 4)).astype(np.float32)
    members = defaultdict(list)
    for point in points[np.random.default_rng(1).permutation(600)]:
        if (point[:3] >= 0).all() and (point[:3] < (3, 4, 2)).all():
            members[int(point[1]), int(point[0]), int(point[2])].append(point)
    expected = sorted(list(members)[:limit])
    voxels = Grid((0, 0, 0), (1, 1, 1), (3, 4, 2)).voxelise(points, limit, np.random.default_rng(1))
    assert voxels.places.tolist() == [[x, y, z] for y, x, z in expected]
    assert voxels.features == pytest.approx(np.array([np.mean(members[key][:5], axis=0) for key in expected]), abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"range": [0, 70, -40, 40, -3, 1]}, "is empty"),
        ({"voxel": [0.2, 0.2, 0.2]}, "20 voxels high"),
        ({"range": [0, -40, -1, 704, 40, 3]}, "The most is"),
        ({"epochs": "many"}, "epochs"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Grid.of(Options.read(options))


def test_flattening_puts_a_person_on_a_slope_back_on_level_ground_despite_a_reflection():
    points = np.concatenate(
        [street(), points_at([[10.5, 2, -3]]), points_at(np.linspace((10, 2, 0), (10, 2, 1.7), 20))]
    )
    points[:, 2] += 0.02 * points[:, 0] + 0.5
    cloud = flattened(Cloud(points, PERSON + 0.7 * np.eye(7)[2], NOWHERE))
    assert cloud.points[: len(street()), 2] == pytest.approx(0, abs=0.07)
    assert cloud.boxes == pytest.approx(PERSON, abs=0.07)


def test_an_empty_scan_is_flat_already():
    assert flattened(Cloud(points_at(NOWHERE), PERSON, NOWHERE)).boxes == pytest.approx(PERSON)


def test_a_kitti_scan_without_its_picture_is_still_cut_to_the_labelled_view(samples, tmp_path, monkeypatch):
    monkeypatch.setenv("PEDSPEC_CACHE", str(tmp_path / "cache"))
    sources = f"sources: {{kitti: {{path: {samples / 'kitti_lidar_only'}}}}}"
    (tmp_path / "spec.yaml").write_text(f"pedspec: 1\n{sources}\nsplits: {{val: {{mix: {{kitti: 1}}}}}}\nexports: []")
    pedspec.compile(tmp_path / "spec.yaml", tmp_path / "out")
    [frame] = pedspec.open_dataset(tmp_path / "out").frames("val")
    x, y = read_points(frame)[:, :2].T
    assert not frame.rig.cameras
    assert np.degrees(np.abs(np.arctan2(y, x))).max() == pytest.approx(41, abs=1.5)
