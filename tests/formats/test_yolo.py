import json
import os
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml

from pedspec.formats.classes import region_kind
from pedspec.formats.yolo.writer import YoloWriter
from pedspec.model.frame import ClipFrame
from pedspec.model.labels import IgnoreRegion
from pedspec.model.spec import Rig
from tests import known_frames as known

LOAD = """
import json, sys
from ultralytics.data import YOLODataset, utils

utils.check_font = lambda name: None  # it would download one
found = []
for path in sys.argv[1:]:
    data = utils.check_det_dataset(path, autodownload=False)
    labels = {role: YOLODataset(data[role], data=data).labels for role in ("train", "val")}
    found.append({role: [image["bboxes"].tolist() for image in labels[role]] for role in labels})
print(json.dumps(found))
"""


def test_ultralytics_loads_a_moved_dataset_from_anywhere_whatever_its_splits_are_called(tmp_path):
    frames = [known.frame(0, "images"), known.frame(1, "images", ages=[]), known.frame(2, "no")]
    known.write(tmp_path / "before", frames, splits=("images", "no")).rename(tmp_path / "après [1]")
    known.write(tmp_path / "lone", [known.frame(n) for n in (0, 1, 1000)], train=20_000)  # in folders of a thousand
    (tmp_path / "elsewhere").mkdir()
    output = subprocess.run(
        [sys.executable, "-c", LOAD, "../après [1]/yolo/data.yaml", tmp_path / "lone/yolo/data.yaml"],
        cwd=tmp_path / "elsewhere",
        env=os.environ | {"YOLO_OFFLINE": "1", "YOLO_CONFIG_DIR": str(tmp_path)},
        capture_output=True,
        check=True,
    )
    moved, lone = json.loads(output.stdout.splitlines()[-1])
    assert [list(map(len, moved[role])) for role in ("train", "val")] == [[2, 0], [2]]
    assert (len(lone["train"]), len(lone["val"])) == (2, 1)
    centre, size = np.split(np.array(moved["train"][0]), 2, axis=1)
    corners = np.hstack([centre - size / 2, centre + size / 2]) * [320, 160, 320, 160]
    assert corners == pytest.approx(np.array([one.sightings["front"].box for one in frames[0].labels.people]), abs=0.01)


def indexes(folder, frames):
    writer = YoloWriter("", folder)
    for frame in frames:
        writer.index(frame, writer.excerpt(frame))
    return {path.removeprefix("yolo/"): b"".join(pieces).decode() for path, pieces in writer.finish()}


@pytest.mark.parametrize(
    ("splits", "train", "val", "test"),
    [
        ("val test train", "train", "val", "test"),
        ("train night", "train", "night", ""),
        ("train_a train_b valid", "train_a train_b", "valid", ""),
        ("night_test synth_train city_val", "synth_train", "city_val", "night_test"),
        ("holdout day night latest", "day", "night", "holdout"),
        ("train test", "train", "", "test"),
        ("val", "", "val", ""),
        ("nightTest", "", "", "nightTest"),
    ],
)
def test_no_picture_has_two_roles_and_a_test_split_has_no_other(tmp_path, splits, train, val, test):
    written = indexes(tmp_path, [known.frame(number, split) for number, split in enumerate(splits.split())])
    data = yaml.safe_load(written["data.yaml"])

    def used(role):
        places = np.atleast_1d(data[role]).tolist() if role in data else []
        paths = [path for place in places for path in written.get(place, f"./{place}").split()]
        return " ".join(path.split("/")[2] for path in paths)

    assert (used("train"), used("val"), used("test")) == (train, val, test)
    assert data["train"] and data["val"] and data["names"] == {0: "pedestrian"}


@pytest.mark.parametrize("groups", [2, 3, 400])
@pytest.mark.parametrize("kind", ["clip", "drive"])
def test_without_a_val_split_whole_clips_and_drives_are_held_out_of_training(tmp_path, groups, kind):
    def member(number, still=known.frame(0, "synth_train")):  # noqa: B008
        clip = ClipFrame(f"{number - number % 3:06d}", number % 3, 0.0)
        return replace(still, number=number, **{"clip": clip} if kind == "clip" else {"drive": f"d{number // 3}"})

    written = indexes(tmp_path, [*map(member, range(3 * groups)), known.frame(300_000, "night_test")])
    data = yaml.safe_load(written["data.yaml"])
    train, val = ([int(path[-10:-4]) for path in written[data[role]].split()] for role in ("train", "val"))
    assert sorted(train + val) == list(range(3 * groups))
    assert train and val and not {number // 3 for number in train} & {number // 3 for number in val}
    assert groups < 400 or 0.06 < len(val) / 1200 < 0.14


@pytest.mark.parametrize(("suffix", "error"), [(".png", 0), (".jpg", 2)])
def test_training_pictures_lose_their_riders_and_crowds_and_keep_their_pedestrians(tmp_path, suffix, error):
    frames = known.frames(1, 1, suffix=suffix)
    left, top, right, bottom = map(int, frames[0].labels.people[1].sightings["front"].box)
    regions = (
        IgnoreRegion("crowd", "front", (left - 8, -5, right + 8, 200)),
        IgnoreRegion("rider", "front", (0, 0, 16, 16)),
    )
    frames = [replace(frame, labels=replace(frame.labels, ignored=regions)) for frame in frames]
    root = known.write(tmp_path / "out", frames)
    paths = (f"frames/train/000/000000_front{suffix}", f"yolo/images/train/000000{suffix}")
    original, painted = (cv2.imread(root / path).astype(int) for path in paths)
    assert (original[:16, :16] == 90).all()
    expected = original.copy()
    expected[:16, :16] = expected[:, left - 8 : right + 8] = 114
    expected[top:bottom, left:right] = original[top:bottom, left:right]
    assert np.percentile(np.abs(painted - expected), 98 if error else 100) <= error
    assert np.abs(painted - original)[top:bottom, left:right].mean() <= 2 * error
    assert len((root / "yolo/labels/train/000000.txt").read_text().splitlines()) == 2
    assert (root / f"yolo/images/val/100000{suffix}").read_bytes() == frames[1].images["front"].read()


def test_every_camera_is_exported_without_its_ignored_people(tmp_path):
    rig = Rig((known.camera(), known.camera("left", yaw_deg=15)), ())
    files = dict(YoloWriter("", tmp_path).files(known.frame(0, rig=rig)))
    assert [files[f"yolo/labels/train/{name}.txt"].count(b"\n") for name in ("000000", "000000_left")] == [2, 1]
    picture = cv2.imdecode(np.frombuffer(files["yolo/images/train/000000_left.png"].read(), np.uint8), cv2.IMREAD_COLOR)
    boxed = known.frame(0, rig=rig).labels.people[1].sightings["left"]
    assert (picture == (30, 60, 200)).all(axis=2).sum() == boxed.area_px


def test_a_list_leaves_out_the_images_that_show_riders_and_crowds(tmp_path):
    writer = YoloWriter("", tmp_path)
    for number, name in enumerate(["DontCare", "rider", "crowd", "ignore", "DontCare"]):
        frame = known.frame(number, "val" if number == 4 else "train")
        labels = replace(frame.labels, ignored=(IgnoreRegion(name, "front", (0, 0, 9, 9), kind=region_kind(name)),))
        frame = replace(frame, labels=labels)
        writer.index(frame, writer.excerpt(frame))
    lists = {path: b"".join(pieces) for path, pieces in writer.finish() if path.endswith(".txt")}
    assert lists == {"yolo/train.clean.txt": b"./images/train/000000.png\n./images/train/000003.png\n"}


def test_ultralytics_caches_go_when_what_they_copy_changes(tmp_path):
    root = known.write(tmp_path / "out")
    caches = ["labels/train.cache", "images/train/000000.npy", "labels/val.cache"]
    for cache in caches:
        (root / "yolo" / cache).write_bytes(b"old")
    known.write(root, [*known.frames(val=0, seed=1), known.frames()[-1]], "two")
    assert [(root / "yolo" / cache).exists() for cache in caches] == [False, False, True]
