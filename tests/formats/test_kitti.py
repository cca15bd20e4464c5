import math
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pedspec.formats.kitti.writer import KittiWriter
from pedspec.model.frame import Blob
from pedspec.model.labels import FrameLabels
from pedspec.model.spec import Rig
from tests import known_frames as known
from tests.checkers import kitti_pedestrians, kitti_problems, read_calib

LEVEL_AXES = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]])


def askew_deg(axes):
    return np.degrees(Rotation.from_matrix(LEVEL_AXES.T @ axes).magnitude())


def export(folder, frame):
    for path, content in KittiWriter("", folder).files(frame):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.read() if isinstance(content, Blob) else content)
    return folder / "kitti/training"


def rows(training):
    return [row.split() for row in (training / "label_2/000000.txt").read_text().splitlines()]


def with_sightings(frame, *changes):
    people = [
        replace(person, sightings={"front": replace(person.sightings["front"], **change)})
        for person, change in zip(frame.labels.people, changes, strict=True)
    ]
    return replace(frame, labels=FrameLabels(tuple(people)))


def test_the_checker_agrees_with_real_kitti(samples):
    people = list(kitti_pedestrians(samples / "kitti/training"))
    assert len(people) == 20
    assert max(person.overhang_px for person in people) < 5
    assert max(person.alpha_error for person in people) < 0.04
    assert min(person.points for person in people) > 15
    assert min(person.share_inside(person.box, 2, above_m=0.2) for person in people) > 0.8


def angles(tilt):
    turns = {"yaw_deg": 180, "pitch_deg": tilt, "roll_deg": tilt}
    return st.fixed_dictionaries({name: st.floats(-most, most) for name, most in turns.items()})


@settings(derandomize=True, deadline=None, max_examples=40)
@given(camera=angles(12), lidar=angles(90), seed=st.integers(0, 99))
def test_boxes_keep_their_points_and_pixels_however_the_sensors_are_turned(camera, lidar, seed):
    frame = known.frame(0, rig=Rig((known.camera(**camera),), (known.lidar(**lidar),)), seed=seed)
    with tempfile.TemporaryDirectory() as folder:
        people = list(kitti_pedestrians(export(Path(folder), frame)))
        axes = read_calib(Path(folder, "kitti/training/calib/000000.txt"))["Tr_velo_to_cam"][:3, :3]
    assert [person.points for person in people] == [known.POINTS] * 2
    for person in people:
        assert person.box == pytest.approx(person.outline.clip(0, [319, 159] * 2), abs=1.01)
        assert person.share_inside(person.box, 0.01) == 1
        assert person.alpha_error < 1e-4
    # What toolkits assume when they take a box's LiDAR yaw to be -rotation_y - pi / 2.
    if math.hypot(lidar["yaw_deg"] - camera["yaw_deg"], lidar["pitch_deg"], lidar["roll_deg"]) > 0.9:
        assert axes == pytest.approx(LEVEL_AXES)
    else:
        assert askew_deg(axes) < 0.91


def test_a_scan_no_more_askew_than_kittis_is_the_datasets_own_file(tmp_path):
    frame = known.frame(0, rig=Rig((known.camera(),), (known.lidar(pitch_deg=0.599, roll_deg=-0.605),)))
    files = dict(KittiWriter("", tmp_path).files(frame))
    assert files["kitti/training/velodyne/000000.bin"].key == frame.scans["top"].key
    assert [person.points for person in kitti_pedestrians(export(tmp_path, frame))] == [known.POINTS] * 2


def test_kittis_own_scans_are_that_far_askew(samples):
    calib = read_calib(samples / "kitti/training/calib/000001.txt")
    assert askew_deg(calib["R0_rect"][:3, :3] @ calib["Tr_velo_to_cam"][:3, :3]) == pytest.approx(0.85, abs=0.01)


@pytest.mark.parametrize(("yaw_rad", "rotation_y"), [(0, -np.pi / 2), (-np.pi / 2, 0), (np.pi, np.pi / 2)])
def test_a_row_has_kittis_axes_and_order(tmp_path, yaw_rad, rotation_y):
    frame = known.frame(0, ages=["adult"])
    (person,) = frame.labels.people
    person = replace(person, box3d=replace(person.box3d, center_m=(10.3, 2.1, 0.875), yaw_rad=yaw_rad))
    (row,) = rows(export(tmp_path, replace(frame, labels=FrameLabels((person,)))))
    assert list(map(float, row[8:])) == pytest.approx([1.75, 0.45, 0.8, -2, 1.6, 10, rotation_y], abs=1e-5)


def test_a_level_camera_has_plain_intrinsics(tmp_path):
    calib = read_calib(export(tmp_path, known.frame(0)) / "calib/000000.txt")
    assert calib["P2"][:3].tolist() == [[200, 0, 158, 0], [0, 210, 77, 0], [0, 0, 1, 0]]


def test_occlusion_is_an_integer_and_ignored_people_are_dont_care_at_the_end(tmp_path):
    changes = [{"ignore": True}, {"visibility": 0.95}, {"visibility": 0.6}, {"visibility": 0.2}]
    found = rows(export(tmp_path, with_sightings(known.frame(0, ages=["adult"] * 4), *changes)))
    assert [(row[0], row[2]) for row in found] == [*(("Pedestrian", level) for level in "012"), ("DontCare", "-1")]
    assert found[-1][8:] == ["-1", "-1", "-1", "-1000", "-1000", "-1000", "-10"]


def test_a_rig_without_lidar_has_no_scans_and_a_whole_calibration(tmp_path):
    training = export(tmp_path, known.frame(0, rig=Rig((known.camera(),), ())))
    assert not (training / "velodyne").exists()
    assert [person.overhang_px < 1.01 for person in kitti_pedestrians(training)] == [True, True]


@pytest.mark.parametrize(("yaw_deg", "truncated"), [(0, "0.00"), (180, "1.00")])
def test_a_rig_without_camera_keeps_people_all_around(tmp_path, yaw_deg, truncated):
    training = export(tmp_path, known.frame(0, rig=Rig((), (known.lidar(yaw_deg=yaw_deg),))))
    assert not (training / "image_2").exists()
    assert [person.points for person in kitti_pedestrians(training)] == [known.POINTS] * 2
    assert [row[1] for row in rows(training)] == [truncated] * 2


def test_a_jpeg_becomes_a_true_png_of_the_same_pixels(tmp_path):
    frame = known.frame(0, suffix=".jpg")
    png = export(tmp_path, frame) / "image_2/000000.png"
    assert png.read_bytes().startswith(b"\x89PNG")
    assert (cv2.imread(str(png)) == cv2.imdecode(np.frombuffer(frame.images["front"].read(), np.uint8), 1)).all()


def test_a_dataset_passes_the_checker_until_a_box_is_turned(tmp_path):
    root = known.write(tmp_path / "out")
    assert (root / "kitti/ImageSets/train.txt").read_text() == "000000\n000001\n000002\n"
    assert kitti_problems(root) == []
    labels = root / "kitti/training/label_2/000000.txt"
    labels.write_text("".join(" ".join([*row[:14], "0.3\n"]) for row in rows(root / "kitti/training")))
    assert any("points" in problem for problem in kitti_problems(root))
