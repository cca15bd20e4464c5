"""What the preparation scripts of OpenPCDet and MMDetection3D open, and what they take for granted."""

import numpy as np
import pytest

from pedspec.spec.model import Rig
from tests import known_frames as known

RIG = Rig((known.camera(pitch_deg=5, yaw_deg=20),), (known.lidar(),))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    frames = [known.frame(0, rig=RIG), known.frame(1, rig=RIG, ages=()), known.frame(200_000, "test", RIG)]
    return known.write(tmp_path_factory.mktemp("kitti") / "out", frames, rig=RIG, exports=("kitti",)) / "kitti"


def test_every_list_is_there_and_test_frames_are_in_testing(root):
    lists = {path.stem: path.read_text().split() for path in (root / "ImageSets").iterdir()}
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
