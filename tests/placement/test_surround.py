"""People all round a rig with several cameras, counted from COCO alone."""

import json
import math
from collections import Counter, defaultdict

import pytest

import pedspec
from tests.checkers import band_problems, primary_annotations, quota_problems
from tests.compiling import workspace

SPEC = """\
pedspec: 1
splits: {train: {frames: 4}}
population:
  identities: 8
  textures: {backend: painted}
  quotas:
    age: adult
    sex: female
    skin_tone: tan
    bearing: {front: 20%, left: 30%, right: 30%, back: 20%}
    group: {in_group: 25%}
    visibility: {35-65%: 15%, 65-90%: 15%, 90-100%: 70%}
    distance: {5-12m: 60%, 12-24m: 40%}
scenarios: [{use: residential, pedestrians: [5, 7], riders: 0}]
rig:
  cameras:
    front: {size: [400, 200], fov: 120, position: [1.5, 0, 1.6]}
    left: {size: [400, 200], fov: 120, position: [1, 0.5, 1.6], rotation: {yaw: 90}}
    right: {size: [400, 200], fov: 120, position: [1, -0.5, 1.6], rotation: {yaw: -90}}
    back: {size: [400, 200], fov: 150, lens: fisheye, position: [0, 0, 1.6], rotation: {yaw: 180}}
labels: {min_height_px: 6}
exports: [coco, kitti]
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    with workspace(tmp_path_factory.mktemp("surround"), SPEC) as made:
        pedspec.compile(made.spec, made.dataset, jobs=1)
    return made.dataset


@pytest.fixture(scope="module")
def views(root):
    """Each person's annotations, by camera."""
    coco = json.loads((root / "coco" / "train.json").read_bytes())
    images, found = {image["id"]: image for image in coco["images"]}, defaultdict(dict)
    for one in coco["annotations"]:
        image = images[one["image_id"]]
        if "identity" in one["attributes"]:
            found[image["frame"], one["attributes"]["identity"]][image["camera"]] = one
    return found


def test_bearing_holds_together_with_the_other_quotas(root):
    assert not quota_problems(root, "train", {"bearing": {"front": 0.2, "left": 0.3, "right": 0.3, "back": 0.2}})
    assert not band_problems(root, "train", "visibility", {(0.35, 0.65): 0.15, (0.65, 0.9): 0.15, (0.9, 2): 0.7})
    assert not band_problems(root, "train", "distance_m", {(5, 12): 0.6, (12, 24): 0.4})
    checked = pedspec.verify(root)
    assert checked.ok
    assert {"bearing", "group"} <= {count.attribute for count in checked.quotas}


def test_a_labels_bearing_is_the_quarter_that_holds_its_box(root):
    for _, one in primary_annotations(root, "train"):
        x, y, _ = one["attributes"]["box3d"]["center_m"]
        quarter = round(math.degrees(math.atan2(y, x)) / 90) % 4
        assert one["attributes"]["bearing"] == ("front", "left", "back", "right")[quarter]


def test_everyone_counts_once_in_the_camera_that_shows_most_of_them(views):
    assert any(len(seen) > 1 for seen in views.values())
    for seen in views.values():
        labelled = [one["attributes"] for one in seen.values() if not one["iscrowd"]]
        shown = [(one["visibility"] * (1 - one["truncation"]), one["primary"]) for one in labelled]
        assert sum(one["attributes"]["primary"] for one in seen.values()) == 1
        assert max(shown)[1]


def test_kitti_has_only_those_whom_the_first_camera_labels(root, views):
    ahead = Counter(frame for (frame, _), seen in views.items() if "front" in seen and not seen["front"]["iscrowd"])
    files = (root / "kitti" / "training" / "label_2").iterdir()
    assert Counter({path.stem: path.read_text().count("Pedestrian") for path in files}) == ahead
    assert 0 < ahead.total() < len(views)
