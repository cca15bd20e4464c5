"""What the preparation scripts of OpenPCDet and MMDetection3D open, and what they take for granted."""

import cv2
import numpy as np
import pytest

from pedspec.model.spec import Rig
from tests import known_frames as known

RIG = Rig((known.camera(pitch_deg=5, yaw_deg=20),), (known.lidar(),))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    frames = [known.frame(0, rig=RIG), known.frame(1, rig=RIG, ages=()), known.frame(200_000, "test", RIG)]
    return known.write(tmp_path_factory.mktemp("kitti") / "out", frames, rig=RIG, exports=("kitti",)) / "kitti"


def image_sets(root):
    return {path.stem: path.read_text().split() for path in (root / "ImageSets").iterdir()}


def test_every_list_is_there_and_test_frames_are_in_testing(root):
    lists = image_sets(root)
    assert lists == {"train": ["000000", "000001"], "val": [], "trainval": ["000000", "000001"], "test": ["200000"]}
    for path in ("image_2/200000.png", "velodyne/200000.bin", "calib/200000.txt"):
        assert (root / "testing" / path).read_bytes() == (root / "training" / path).read_bytes()


def test_a_frame_with_nobody_has_a_row_that_covers_nothing(root):
    kind, *numbers = (root / "training/label_2/000001.txt").read_text().split(" ")
    assert (kind, len(numbers), list(map(float, numbers[3:7]))) == ("DontCare", 14, [0, 0, 0, 0])


def test_people_stand_on_the_road_plane(root):
    plane = np.array((root / "training/planes/000000.txt").read_text().splitlines()[3].split(), float)
    feet = np.loadtxt(root / "training/label_2/000000.txt", usecols=(11, 12, 13))
    assert plane[:3].tolist() == [0, -1, 0]
    assert np.allclose(feet @ plane[:3] + plane[3], 0, atol=1e-5)


def test_the_standard_lists_take_splits_by_their_roles(tmp_path):
    splits = {"night_test": "300000", "synth_train": "400000", "train2": "500000", "valid": "600000", "fog": "700000"}
    frames = [known.frame(int(number), split) for split, number in splits.items()]
    root = known.write(tmp_path / "out", frames, exports=("kitti",)) / "kitti"
    train, val = ["400000", "500000"], ["600000"]
    standard = {"train": train, "val": val, "trainval": train + val, "test": ["300000"]}
    assert image_sets(root) == standard | {split: [number] for split, number in splits.items()}
    assert [path.stem for path in (root / "testing/velodyne").iterdir()] == ["300000"]


def test_without_a_test_split_the_test_set_is_one_blank_frame_until_there_is_one(tmp_path):
    options = {"exports": ("kitti", "nuscenes")}
    root = known.write(tmp_path / "out", **options)
    assert image_sets(root / "kitti")["test"] == ["200000"]
    assert not cv2.imread(root / "kitti/testing/image_2/200000.png").any()
    assert np.fromfile(root / "kitti/testing/velodyne/200000.bin", "<f4").shape == (4,)
    assert (root / "kitti/testing/calib/200000.txt").is_file()
    assert not list(root.glob("kitti/training/*/200000.*"))
    blank, frames = known.contents(root), [*known.frames(), known.frame(200_000, "test")]
    known.write(root, frames, "two", **options)
    assert known.contents(root) == known.contents(known.write(tmp_path / "fresh", frames, "two", **options))
    assert known.contents(known.write(root, **options)) == blank
