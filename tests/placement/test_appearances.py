"""Quotas on looks, activities, groups and bands, counted from COCO alone."""

import json
import math
from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import pytest

import pedspec
from tests.checkers import band_problems, count_attribute, primary_annotations, quota_problems
from tests.compiling import workspace

SPEC = """\
pedspec: 1
splits: {train: {frames: 5}}
population:
  identities: 12
  textures: {backend: painted}
  quotas:
    age: {very_young: 30%, adult: 70%}
    sex: female
    skin_tone: tan
    high_visibility: 23%
    activity: {walking: 70%, waiting: 20%, crouching: 10%}
    group: {holding_hands: 20%, in_group: 25%}
    visibility: {under_35%: 12%, 35-65%: 13%, 65-90%: 15%}
    distance: {7-12m: 60%, 12-20m: 40%}
scenarios: [{use: school_zone, pedestrians: [5, 8], riders: 0}]
rig: {cameras: {front: {size: [620, 188], fov: 70, position: [0, 0, 1.65]}}}
exports: [coco]
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("appearances")
    with workspace(folder, SPEC):
        forecast = pedspec.plan(folder / "spec.yaml")
        result = pedspec.compile(folder / "spec.yaml", folder / "dataset", jobs=1)
        after = pedspec.plan(folder / "spec.yaml")
    return SimpleNamespace(root=folder / "dataset", forecast=forecast, result=result, after=after)


def parties(root):
    found = defaultdict(list)
    for image, one in primary_annotations(root, "train"):
        if "party" in one["attributes"]:
            found[image["id"], one["attributes"]["party"]].append(one)
    return list(found.values())


def test_the_labels_meet_every_quota(made):
    asked = {"high_visibility": {True: 0.23}, "activity": {"walking": 0.7, "waiting": 0.2, "crouching": 0.1}}
    assert not quota_problems(made.root, "train", asked)
    visibility = {(0, 0.35): 0.12, (0.35, 0.65): 0.13, (0.65, 0.9): 0.15, (0.9, 2): 0.6}
    assert not band_problems(made.root, "train", "visibility", visibility)
    assert not band_problems(made.root, "train", "distance_m", {(7, 12): 0.6, (12, 20): 0.4})
    groups = count_attribute(made.root, "train", "group")
    for value, share in {"holding_hands": 0.2, "in_group": 0.25, "alone": 0.55}.items():
        assert abs(groups[value] - share * groups.total()) <= 2


def test_verify_counts_what_was_planned(made):
    result = pedspec.verify(made.root)
    assert result.ok
    planned = {(row.attribute, row.value): row.planned for row in made.forecast.plan.quotas}
    assert {(count.attribute, count.value): count.delivered for count in result.quotas} == planned


def test_plan_counts_the_faces_and_figures_that_a_compile_makes(made):
    assert made.result.stages["asset"].run > made.result.stages["texture"].run
    for stage in ("texture", "asset", "scene"):
        assert made.forecast.stages[stage].run == made.result.stages[stage].run == made.after.stages[stage].cached


def test_companions_are_side_by_side_with_one_heading_and_activity(made):
    for party in parties(made.root):
        people = [one["attributes"] for one in party]
        assert len({(one["group"], one["activity"], one["box3d"]["yaw_rad"]) for one in people}) == 1
        for one in people:
            others = [other for other in people if other is not one]
            assert min(math.dist(one["box3d"]["center_m"][:2], other["box3d"]["center_m"][:2]) for other in others) < 2


def test_a_childs_hand_is_in_an_adults(made):
    pairs = [party for party in parties(made.root) if party[0]["attributes"]["group"] == "holding_hands"]
    assert pairs
    for pair in pairs:
        assert sorted(one["attributes"]["age"] for one in pair) == ["adult", "very_young"]
        first, second = (np.reshape(one["keypoints"], (17, 3))[9:11, :2] for one in pair)
        pixels_a_metre = 310 / math.tan(math.radians(35)) / pair[0]["attributes"]["box3d"]["center_m"][0]
        # Keypoints are wrists, and each is half a hand from the grip.
        assert np.linalg.norm(first - second[::-1], axis=1).min() / pixels_a_metre < 0.2


def test_the_report_and_the_scores_have_the_new_attributes(made, tmp_path):
    page = (made.root / "report.html").read_text("utf-8")
    assert all(words in page for words in ("holding hands", "7-12m", "Headwear"))
    vests = [one for _, one in primary_annotations(made.root, "train") if one["attributes"]["high_visibility"]]
    found = [{key: one[key] for key in ("image_id", "category_id", "bbox")} | {"score": 1} for one in vests]
    (tmp_path / "found.json").write_text(json.dumps(found))
    wanted = ["high_visibility=yes:recall>=1", "group=holding_hands:recall>=0"]
    result = pedspec.evaluate(made.root, "train", tmp_path / "found.json", require=wanted)
    assert [(verdict.met, verdict.count) for verdict in result.requirements] == [
        (True, len(vests)),
        (True, count_attribute(made.root, "train", "group")["holding_hands"]),
    ]
