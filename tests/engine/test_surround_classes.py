"""One spec with people and riders all round the rig, and every class labelled."""

import re

import pytest

import pedspec
from tests.compiling import workspace
from tests.formats.test_nuscenes import devkit

SPEC = """\
pedspec: 1
splits:
  val: {frames: 3}
population:
  identities: 4
  quotas: {bearing: {front: 50%, back: 50%, left: 0%, right: 0%}, ride: uniform}
  textures: {backend: painted}
scenarios:
  - {use: intersection, pedestrians: 2, riders: 2, distance: [5, 20], time: day}
rig:
  cameras:
    front: {size: [480, 200], fov: 80}
    back: {size: [480, 200], fov: 80, rotation: {yaw: 180}}
  lidars: {top: {model: hdl32e}}
labels: {vehicles: true}
exports: [nuscenes]
"""


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    with workspace(tmp_path_factory.mktemp("surround"), SPEC) as paths:
        pedspec.compile(paths.spec, paths.dataset, jobs=1)
    return paths.dataset


def test_the_devkit_scores_the_labels_of_each_class_as_perfect(dataset):
    scores = devkit("devkit_classes.py", dataset / "nuscenes")
    assert {"pedestrian", "car", "bicycle", "motorcycle"} <= set(scores)
    assert {ap for ap, *_ in scores.values()} == {1}


def test_the_report_counts_riders_apart_from_pedestrians(dataset):
    frames = list(pedspec.open_dataset(dataset))
    assert [(len(frame.labels.people), len(frame.labels.riders)) for frame in frames] == [(2, 2)] * 3
    assert re.search("<h3>val<small>6 pedestrians, 6 riders</small>", (dataset / "report.html").read_text())
