import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import yaml

from pedspec.formats.yolo.writer import YoloWriter
from pedspec.sensors.labels import IgnoreRegion
from pedspec.spec.model import Rig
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
    assert len(lone["train"]) == 3
    centre, size = np.split(np.array(moved["train"][0]), 2, axis=1)
    corners = np.hstack([centre - size / 2, centre + size / 2]) * [320, 160, 320, 160]
    assert corners == pytest.approx(np.array([one.sightings["front"].box for one in frames[0].labels.people]), abs=0.01)


@pytest.mark.parametrize(
    ("splits", "roles"),
    [
        (["val", "test", "train"], {"train": "images/train", "val": "images/val", "test": "images/test"}),
        (["train", "test"], {"train": "images/train", "val": "images/train", "test": "images/test"}),
        (["train", "night"], {"train": "images/train", "val": "images/night"}),
        (["train_a", "train_b", "valid"], {"train": ["images/train_a", "images/train_b"], "val": "images/valid"}),
        (["val"], {"train": "images/val", "val": "images/val"}),
    ],
)
def test_splits_get_their_roles_and_a_test_split_never_picks_the_checkpoint(tmp_path, splits, roles):
    writer = YoloWriter("", tmp_path)
    for number, split in enumerate(splits):
        frame = known.frame(number, split)
        writer.index(frame, writer.excerpt(frame))
    ((_, pieces),) = writer.finish()
    assert yaml.safe_load(b"".join(pieces)) == roles | {"names": {0: "pedestrian"}}


def test_every_camera_is_exported_without_its_ignored_people(tmp_path):
    rig = Rig((known.camera(), known.camera("left", yaw_deg=15)), ())
    files = dict(YoloWriter("", tmp_path).files(known.frame(0, rig=rig)))
    assert [files[f"yolo/labels/train/{name}.txt"].count(b"\n") for name in ("000000", "000000_left")] == [2, 1]


def test_a_list_leaves_out_the_images_whose_riders_and_crowds_would_train_as_background(tmp_path):
    writer = YoloWriter("", tmp_path)
    for number, name in enumerate(["DontCare", "rider", "crowd", "ignore", "DontCare"]):
        frame = known.frame(number, "val" if number == 4 else "train")
        labels = replace(frame.labels, ignored=(IgnoreRegion(name, "front", (0, 0, 9, 9)),))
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
