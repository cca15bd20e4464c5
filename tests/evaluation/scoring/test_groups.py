"""Frames that resemble each other are resampled together, and their people are counted once."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

import pedspec
from pedspec.backend.detectors import Detection
from pedspec.cli import main
from pedspec.evaluation.bench.statistics import difference
from pedspec.evaluation.scoring.ground_truth import GroundTruth
from pedspec.evaluation.scoring.metrics import Evaluator
from pedspec.model.frame import ClipFrame, Variant
from tests import known_frames as known

BASE = known.frame(0)


def real(number, **fields):
    people = tuple(replace(person, identity=None) for person in BASE.labels.people)
    return replace(BASE, number=number, source="real", labels=replace(BASE.labels, objects=people), **fields)


KINDS = {
    "clip": lambda first, index: replace(BASE, number=first + index, clip=ClipFrame(f"{first:06d}", index, index / 10)),
    "copy": lambda first, index: replace(
        BASE, number=first + index, variant=Variant(f"{first:06d}", "weather", "fog") if index else None
    ),
    "drive": lambda first, index: real(first + index, name=f"{first + index}", drive=f"drive{first}"),
    "photograph": lambda first, index: real(first + index, name=f"train/p{first}_jpg.rf.abcdef{index}"),
}


def grouped(kind, groups, length):
    return [KINDS[kind](100 * group, index) for group in range(groups) for index in range(length)]


def metrics(frames, found_in):
    """Of a detector that finds everyone in some groups, and nobody in the others."""
    found = [frame for frame in frames if frame.number // 100 in found_in]
    boxes = [Detection(frame.id, 0.9, one.sightings["front"].box) for frame in found for one in frame.labels.people]
    ground_truth = GroundTruth(frames, "2d")
    return Evaluator(ground_truth, ground_truth.from_backend(boxes)).of_slices([{}])[0]


@pytest.mark.parametrize("kind", KINDS)
def test_repeating_each_frame_makes_no_gain_of_a_difference_that_may_be_chance(kind):
    intervals = []
    for length in (1, 20):
        better, worse = (metrics(grouped(kind, 8, length), range(found)) for found in (6, 4))
        change = difference([better.ap50] * 3, [worse.ap50] * 3, better.groups)
        assert change.verdict == "within interval"
        intervals.append(change.interval)
    assert intervals[0] == pytest.approx(intervals[1])


@pytest.mark.parametrize(("kind", "people"), [("clip", 6), ("copy", 6), ("photograph", 6), ("drive", 24)])
def test_someone_who_is_known_to_be_in_several_frames_counts_once(kind, people):
    assert metrics(grouped(kind, 3, 4), ()).count == people


def test_someone_in_two_cameras_counts_once():
    rig = replace(known.RIG, cameras=(known.camera(), known.camera("twin")))
    ground_truth = GroundTruth([known.frame(0, rig=rig)], "2d", every_camera=True)
    assert (ground_truth.counted.sum(), ground_truth.count_objects(ground_truth.counted)) == (3, 2)


@pytest.mark.parametrize("kind", ["clip", "drive"])
def test_one_long_recording_gets_scores_but_no_interval(kind, tmp_path):
    frames = grouped(kind, 1, 12)
    root = known.write(tmp_path / "out", frames, exports=("coco",))
    labels = json.loads((root / "coco/train.json").read_text())["annotations"]
    (tmp_path / "r.json").write_text(json.dumps([label | {"score": 0.9} for label in labels[:12]]))
    overall = pedspec.evaluate(root, "train", tmp_path / "r.json").overall
    assert (overall.recall, overall.recall_interval, overall.ap50_interval) == (0.5, None, None)
    options = ["--split", "train", "--predictions", str(tmp_path / "r.json"), "-o", str(tmp_path / "page.html")]
    printed = CliRunner().invoke(main, ["evaluate", str(root), *options])
    assert "0.500 (too few)" in printed.stdout
    assert f"too few independent {kind}s" in (tmp_path / "page.html").read_text("utf-8")
