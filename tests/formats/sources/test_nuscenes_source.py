import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import pedspec
from pedspec.engine.run.real import check_real
from pedspec.errors import InputError
from pedspec.formats.clouds import cloud
from pedspec.model.geometry import inside_box, project
from pedspec.planner.mix import draw_real
from tests import known_frames as known
from tests.formats import nuscenes_folder as folder
from tests.formats.test_nuscenes import RIG, devkit
from tests.known_classes import street

OURS = {"vehicle.car": "car", "vehicle.truck": "truck", "vehicle.bus.rigid": "bus", "vehicle.bicycle": "cyclist"}
OURS |= dict.fromkeys(("human.pedestrian.adult", "human.pedestrian.child"), "pedestrian")


@pytest.fixture
def tables(samples):
    return folder.tables(samples)


@pytest.fixture
def real(samples, tmp_path):
    return folder.write(tmp_path / "nuscenes", samples)


@pytest.fixture
def exported(tmp_path):
    made = [replace(frame, labels=street(frame.number).labels) for frame in known.frames(rig=RIG)]
    return known.write(tmp_path / "made", made, rig=RIG, exports=("nuscenes",)) / "nuscenes"


def frames(specs, path, part="train", **keys):
    source = {"it": {"format": "nuscenes", "path": path, **keys}}
    spec = pedspec.load_spec(specs.write({part: {"it": "all"}}, source, labels={"vehicles": True}, exports=["coco"]))
    return sorted(check_real(spec, draw_real(spec)).frames, key=lambda frame: frame.name)


def boxes(frame, camera):
    seen = [one.sightings[camera].box for one in frame.labels.objects if camera in one.sightings]
    return np.array(seen).reshape(-1, 4)


def test_the_real_sample_keeps_every_sensor_and_class(specs, real, samples):
    (frame,) = frames(specs, real)
    assert list(frame.images) == ["front", "front_left", "front_right", "back", "back_left", "back_right"]
    assert [round(camera.mount.yaw_deg) for camera in frame.rig.cameras] == [0, 55, -56, 180, 109, -111]
    assert Counter(one.category for one in frame.labels.objects) == {
        "pedestrian": 30,
        "car": 8,
        "truck": 2,
        "bus": 1,
        "cyclist": 1,
    }
    assert (frame.conditions, frame.group) == ({"time": "day", "weather": "clear"}, folder.LOG[:-5])
    points = cloud(frame)
    stated, found = np.array(
        [(one.lidar_points["top"], inside_box(one.box3d, points).sum()) for one in frame.labels.objects]
    ).T
    assert np.abs(found - stated).sum() < 0.05 * stated.sum()


def test_2d_boxes_are_those_that_were_recorded_with_the_real_sample(specs, real, samples):
    (frame,) = frames(specs, real)
    for channel, recorded in folder.info(samples)["cam_instances"].items():
        theirs = [one["bbox"] for one in recorded if folder.CATEGORIES[one["bbox_label"]] in OURS]
        assert boxes(frame, channel[4:].lower()) - 0.5 == pytest.approx(np.reshape(theirs, (-1, 4)), abs=0.51)


def test_each_camera_is_mounted_where_it_was_as_it_recorded(specs, real, samples):
    (frame,) = frames(specs, real)
    for camera in frame.rig.cameras:
        recorded = folder.info(samples)["cam_instances"][f"CAM_{camera.name.upper()}"]
        theirs = [one["center_2d"] for one in recorded if folder.CATEGORIES[one["bbox_label"]] in OURS]
        centers = np.reshape(
            [one.box3d.center_m for one in frame.labels.objects if camera.name in one.sightings], (-1, 3)
        )
        assert project(camera, centers)[0] - 0.5 == pytest.approx(np.reshape(theirs, (-1, 2)), abs=0.05)


@pytest.mark.parametrize("source", ["real", "exported"])
def test_boxes_and_points_equal_the_devkits_on_the_same_folder(specs, request, source):
    root = request.getfixturevalue(source)
    theirs = devkit("devkit_source.py", root)
    ours = frames(specs, root) + (frames(specs, root, "val") if source == "exported" else [])
    assert {frame.name for frame in ours} == theirs.keys()
    for frame in ours:
        sample, mount = theirs[frame.name], frame.rig.lidars[0].mount
        assert {f"CAM_{name.upper()}" for name in frame.images} == sample["cameras"].keys()
        for camera in frame.rig.cameras:
            found = [box for name, box in sample["cameras"][f"CAM_{camera.name.upper()}"] if name in OURS]
            expected = np.minimum(np.reshape(found, (-1, 4)) + 0.5, camera.size_px * 2)
            assert boxes(frame, camera.name) == pytest.approx(expected, abs=1e-4)
        solids = [solid for solid in sample["solids"] if solid[0] in OURS]
        for one, (name, x, y, z, width, length, height, *heading) in zip(frame.labels.objects, solids, strict=True):
            assert (one.category, one.box3d.size_m) == (OURS[name], (length, width, height))
            center, nose = known.in_sensor(mount, known.in_box(one.box3d, [(0, 0, 0), (1, 0, 0)]))
            assert center == pytest.approx((x, y, z), abs=1e-6)
            assert np.arctan2(*(nose - center)[:2]) == pytest.approx(np.arctan2(*heading[:2]), abs=0.002)
        stored = np.frombuffer(frame.scans["top"].read(), "<f4").reshape(-1, 4)[:50]
        assert stored * (1, 1, 1, 255) == pytest.approx(np.array(sample["points"]), abs=1e-4)


def test_boxes_that_pass_the_cameras_equal_the_devkits(specs, samples, tables, tmp_path):
    rng, origin = np.random.default_rng(0), tables["ego_pose"][0]["translation"]
    for box in tables["sample_annotation"]:
        turn = np.roll(Rotation.from_euler("z", rng.uniform(-3, 3)).as_quat(), 1).tolist()
        box |= {"translation": (origin + rng.uniform(-6, 6, 3) * (1, 1, 0.3)).tolist(), "rotation": turn}
        box["size"] = rng.uniform(0.5, 5, 3).tolist()
    root = folder.write(tmp_path / "near", samples, tables)
    ((frame,), (theirs,)) = frames(specs, root), devkit("devkit_source.py", root).values()
    for camera in frame.rig.cameras:
        found = np.array([box for name, box in theirs["cameras"][f"CAM_{camera.name.upper()}"] if name in OURS])
        expected = np.minimum(found + 0.5, camera.size_px * 2)
        assert boxes(frame, camera.name) == pytest.approx(
            expected[(expected[:, :2] < expected[:, 2:]).all(1)], abs=1e-4
        )


def test_an_export_reads_back_with_its_splits_and_without_invented_conditions(specs, exported):
    records = specs.records("nuscenes", exported)
    assert {name: record.part for name, record in records.items()} == {
        frame.id: frame.split for frame in known.frames()
    }
    for ours, made in zip(frames(specs, exported), known.frames(rig=RIG), strict=False):
        assert not ours.conditions
        assert cloud(ours) == pytest.approx(cloud(made), abs=1e-4)
        for read, written in zip(ours.labels.objects, street(made.number).labels.objects, strict=True):
            assert read.category == written.category.replace("van", "car")
            assert read.box3d.center_m == pytest.approx(written.box3d.center_m, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "description", "part", "conditions"),
    [
        ("scene-0003", "Night, rain, peds", "val", ("night", "rain")),
        ("scene-1100", "Night, after rain, train crossing", "train", ("night", None)),
        ("town-1", "Terrain, drain", "", ("day", "clear")),
    ],
)
def test_a_scene_tells_its_split_and_its_conditions(
    specs, samples, tables, tmp_path, name, description, part, conditions
):
    tables["scene"][0] |= {"name": name, "description": description}
    (record,) = specs.records("nuscenes", folder.write(tmp_path / "n", samples, tables)).values()
    assert (record.part, record.conditions["time"], record.conditions.get("weather")) == (part, *conditions)


def test_a_sample_in_two_versions_is_read_once_and_a_path_may_choose_the_version(specs, samples, tables, real):
    tables["sample_annotation"] = []
    for version in ("v1.0-mini", "v1.0-test"):
        folder.write(real, samples, tables, version)
    for path, people in ((real, 30), (real.parent, 30), (real / "samples", 30), (real / "v1.0-mini", 0)):
        assert [len(record.labels.people) for record in specs.records("nuscenes", path).values()] == [people]


def test_scenes_that_were_not_downloaded_are_left_out(specs, exported):
    for file in exported.glob("samples/*/1*"):
        file.unlink()
    assert {record.part for record in specs.records("nuscenes", exported).values()} == {"train"}


def test_one_kind_of_sensor_needs_no_file_of_the_other(specs, real):
    shutil.rmtree(real / "samples/LIDAR_TOP")
    assert "LIDAR_TOP__1532402927647951.pcd.bin: is missing" in specs.refusal("nuscenes", real)
    (frame,) = frames(specs, real, sensors=["camera"])
    assert (len(frame.images), frame.rig.lidars, len(frame.labels.people)) == (6, (), 30)


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("sample_annotation", {"size": [1, 2]}, r"sample_annotation.json:2: .*size"),
        ("sample_annotation", {"translation": [float("nan"), 0, 0]}, r"sample_annotation.json:2: .*translation"),
        ("sample_annotation", {"rotation": [0, 0, 0, 0]}, r"sample_annotation.json:2: .*all zeros"),
        ("sample_annotation", {"instance_token": "gone"}, r"sample_annotation.json:2: .*'gone'"),
        ("sample_data", {"filename": "../../secret.bin"}, r"sample_data.json:2: .*outside"),
        ("sample_data", {"ego_pose_token": "gone"}, r"ego_pose.json: lacks gone"),
        ("sample_data", {"sample_token": []}, r"sample_data.json:2: .*sample_token"),
        ("sensor", {"modality": "camera"}, r"calibrated_sensor.json:2: .*camera_intrinsic"),
        ("scene", {"log_token": "gone"}, r"scene.json:2: .*'gone'"),
    ],
)
def test_a_bad_record_is_named_with_its_line(specs, samples, tables, tmp_path, table, change, message):
    tables[table][0] |= change
    with pytest.raises(InputError, match=message):
        frames(specs, folder.write(tmp_path / "n", samples, tables))
