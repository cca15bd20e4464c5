import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import pedspec
from pedspec.errors import InputError
from pedspec.formats.nuscenes.sensors import channels
from pedspec.formats.nuscenes.writer import NuScenesWriter
from pedspec.model.frame import ClipFrame
from pedspec.model.spec import Rig
from tests import known_frames as known

RIG = Rig(
    (known.camera("main", pitch_deg=4, roll_deg=2), known.camera("rear_left", yaw_deg=15)),
    (known.lidar("a", yaw_deg=-90, pitch_deg=20), known.lidar("b", yaw_deg=30)),
)
CHANNELS = {"main": "CAM_FRONT", "rear_left": "CAM_BACK_LEFT"}
FRAMES = known.frames(rig=RIG)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    frames = [*FRAMES, known.frame(200_000, "test", RIG)]
    return known.write(tmp_path_factory.mktemp("nuscenes") / "out", frames, rig=RIG, exports=("nuscenes",)) / "nuscenes"


def tables(root, version="trainval"):
    paths = (path for path in (root / f"v1.0-{version}").iterdir() if path.stem != "splits")
    return {path.stem: json.loads(path.read_text()) for path in paths}


def devkit(script, root):
    python = os.environ.get("PEDSPEC_NUSCENES_PYTHON")
    if not python:
        pytest.skip("PEDSPEC_NUSCENES_PYTHON does not name a Python that has nuscenes-devkit")
    return json.loads(subprocess.check_output([python, "-I", Path(__file__).with_name(script), root]))


@pytest.fixture(scope="module")
def many_clips(tmp_path_factory):
    """The tables alone, of more clips of two frames than nuScenes has scenes."""
    root, still = tmp_path_factory.mktemp("clips"), known.frame(0, ages=["adult"])
    writer = NuScenesWriter("", tmp_path_factory.mktemp("scratch"))
    excerpt = writer.excerpt(still)
    for first, split, clips in ((100_000, "city_val", 160), (300_000, "synth_train", 705), (400_000, "more_train", 2)):
        for number in range(first, first + 2 * clips):
            start, step = number - number % 2, number % 2
            labels = replace(still.labels, objects=(replace(still.labels.people[0], track=start),))
            frame = replace(
                still, number=number, split=split, labels=labels, clip=ClipFrame(str(start), step, step / 2)
            )
            writer.index(frame, excerpt)
    for path, pieces in writer.finish():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(b"".join(pieces))
    return root / "nuscenes"


def test_toolkits_validate_on_the_val_split_alone_and_the_devkit_scores_all_of_it(many_clips):
    found = devkit("devkit_scorer.py", many_clips)
    assert found == {"val": [str(n) for n in range(100_000, 100_320)], "test": ["blank"], "ap": pytest.approx(1)}


def test_clips_that_share_a_scene_stay_whole_and_share_no_sweep_or_track(many_clips):
    found = tables(many_clips)
    samples = {sample["token"]: sample for sample in found["sample"]}
    assert len({scene["name"] for scene in found["scene"]}) == len(found["scene"]) <= 850
    assert {scene["nbr_samples"] for scene in found["scene"]} == {2, 4}
    assert sum(scene["nbr_samples"] for scene in found["scene"]) == len(samples) == 2 * 867
    for record in (*found["sample_data"], *found["sample_annotation"]):
        sample = samples[record["sample_token"]]
        second = int(sample["frame"]) % 2 == 1
        assert (bool(record["prev"]), bool(record["next"])) == (second, not second)
        assert not second or samples[sample["prev"]]["scene_token"] == sample["scene_token"]
    assert len(tables(many_clips, "synth_train")["scene"]) == 705


def test_the_devkit_loads_it_and_its_boxes_land_on_our_labels_and_points(root):
    read = devkit("devkit_reader.py", root)
    assert read["scored"] == {"train": ["pedestrian"] * 6, "val": ["pedestrian"] * 2}
    for frame in FRAMES:
        found = read["samples"][frame.id]
        assert found["LIDAR_TOP"] == [2 * known.POINTS] * 2
        for camera, channel in CHANNELS.items():
            for person, corners in zip(frame.labels.people, found[channel], strict=True):
                outline = [*np.rint(np.min(corners, axis=1)), *np.rint(np.max(corners, axis=1)) + 1]
                assert outline == list(person.sightings[camera].box)


def test_thirteen_tables_have_unique_tokens_and_no_loose_link(root):
    found = tables(root)
    tokens = {name: {record["token"] for record in records} for name, records in found.items()}
    assert len(found) == 13
    for name, records in found.items():
        assert len(tokens[name]) == len(records) > 0
        for key, value in (pair for record in records for pair in record.items()):
            if "_token" in key:
                table = key.rpartition("_")[0].removeprefix("first_").removeprefix("last_")
                assert set(np.atleast_1d(value)) <= tokens["sample_annotation" if table == "annotation" else table]
            assert key != "filename" or (root / value).is_file()


def test_a_split_is_a_scene_and_a_test_split_is_kept_from_validation(root):
    found = tables(root)
    samples = {sample["token"]: sample for sample in found["sample"]}
    token, walked = found["scene"][0]["first_sample_token"], []
    while token:
        walked.append(samples[token]["frame"])
        token = samples[token]["next"]
    assert walked == ["000000", "000001", "000002"]
    assert [scene["description"] for scene in found["scene"]] == ["train", "val"]
    assert [sample["frame"] for sample in tables(root, "test")["sample"]] == ["200000"]


def test_the_cloud_is_level_and_holds_every_lidar_with_intensity_and_ring(root):
    points = np.fromfile(root / "samples/LIDAR_TOP/000000.pcd.bin", "<f4").reshape(-1, 5)
    (lidar,) = (record for record in tables(root)["calibrated_sensor"] if not record["camera_intrinsic"])
    assert lidar["rotation"] == [1, 0, 0, 0]
    assert {box["num_lidar_pts"] for box in tables(root)["sample_annotation"]} == {2 * known.POINTS}
    first, second = np.split(points, 2)
    assert np.allclose(first[:, :3], second[:, :3], atol=1e-4)
    assert np.allclose(first[0, :4], [3.2, 0, -1.8, 127.5], atol=1e-5)
    own = Rotation.from_euler("z", -30, degrees=True).apply(second[:, :3].astype(float))
    above = np.degrees(np.arctan2(own[:, 2], np.hypot(own[:, 0], own[:, 1]))) > -5
    assert second[:, 4].tolist() == (2 + above).tolist()


def test_cameras_get_the_channels_that_tools_expect_and_never_share_one():
    names = ("left", "front_center", "rear", "back", "cam-2")
    rig = Rig(tuple(map(known.camera, names)), ())
    assert channels(rig) == ["CAM_LEFT", "CAM_FRONT", "CAM_BACK", "CAM_BACK_3", "CAM_2"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("splits: {train: {frames: 1}}\nrig: {cameras: {front: {distortion: [-0.1]}}}", "pinhole"),
        ("splits: {train: {mix: {yolo: 1}}}\nsources: {yolo: {path: x}}", "only 3D boxes"),
    ],
)
def test_validate_refuses_what_the_format_cannot_hold(tmp_path, text, problem):
    (tmp_path / "spec.yaml").write_text(f"pedspec: 1\nexports: [nuscenes]\n{text}\n")
    (diagnostic,) = pedspec.validate(tmp_path / "spec.yaml")
    assert problem in diagnostic.message


def test_a_pedestrian_without_a_3d_box_is_not_dropped_in_silence(tmp_path):
    frame = known.frame(0)
    flat = replace(frame, labels=replace(frame.labels, objects=(replace(frame.labels.people[0], box3d=None),)))
    with pytest.raises(InputError, match="000000 has none"):
        known.write(tmp_path / "out", [flat], exports=("nuscenes",))
