import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import pedspec
from pedspec.backend.detectors import Detection
from pedspec.cli import main
from pedspec.errors import InputError, PedspecError
from pedspec.evaluation.scoring.ground_truth import GroundTruth
from pedspec.evaluation.scoring.metrics import detector_metrics
from pedspec.formats.nuscenes.split import sample_token
from pedspec.model.classes import CLASSES
from pedspec.model.labels import FrameLabels
from pedspec.model.spec import Rig
from tests import known_frames as known
from tests.known_classes import REGIONS, label, street

IDS = {"pedestrian": 1, "car": 2, "van": 3, "cyclist": 6}
FRAMES = [street(number) for number in range(4)]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return known.write(tmp_path_factory.mktemp("classes") / "out", FRAMES, splits=("train",))


@pytest.fixture
def score(dataset, tmp_path):
    def score(results, of=dataset, **options):
        (tmp_path / "results.json").write_text(json.dumps(results))
        return pedspec.evaluate(of, "train", tmp_path / "results.json", **options)

    return score


def result(number, category, box, score=0.9):
    return {
        "image_id": number,
        "category_id": category,
        "bbox": [*box[:2], box[2] - box[0], box[3] - box[1]],
        "score": score,
    }


def box_of(category, frame=FRAMES[0]):
    return frame.labels.of(category)[0].sightings["front"].box


def perfect(ids=IDS):
    return [result(frame.number, ids[name], box_of(name, frame)) for frame in FRAMES for name in ids]


@pytest.mark.parametrize("seed", range(3))
def test_each_class_scores_as_in_pycocotools_on_the_export(dataset, score, seed):
    rng = np.random.default_rng(seed)
    results = [
        one | {"bbox": (one["bbox"] + rng.normal(0, 0.1, 4) * (one["bbox"][2:] * 2)).tolist(), "score": rng.random()}
        for one in perfect()
        for _ in range(rng.integers(4))
    ]
    for one in results[::4]:
        one["category_id"] = int(rng.choice([2, 3, 6]))
    ours, truth = score(results), COCO(dataset / "coco/train.json")
    theirs = COCOeval(truth, truth.loadRes(results), "bbox")
    theirs.evaluate()
    theirs.accumulate()
    assert list(ours.classes) == list(IDS)
    for name, number in IDS.items():
        precision, own = theirs.eval["precision"][:, :, theirs.params.catIds.index(number), 0, -1], ours.classes[name]
        assert (own.ap, own.ap50, own.overall.labels) == pytest.approx((precision.mean(), precision[0].mean(), 4))
    assert (ours.ap, ours.overall) == (ours.classes["pedestrian"].ap, ours.classes["pedestrian"].overall)


@pytest.mark.parametrize(("labels", "boxes"), [("yolo/labels/train", "2d"), ("kitti/training/label_2", "3d")])
def test_an_exports_own_labels_score_perfectly_in_every_class(dataset, tmp_path, labels, boxes):
    scores = pedspec.evaluate(dataset, "train", shutil.copytree(dataset / labels, tmp_path / "r"), boxes=boxes)
    assert {name: round(own.ap, 6) for name, own in scores.classes.items()} == dict.fromkeys(IDS, 1)


def test_false_positives_are_told_by_what_they_fell_on(score, tmp_path):
    left, top, right, bottom = person = box_of("pedestrian")
    wrong = [person, (left, top + 20, right, bottom + 20), box_of("car"), box_of("cyclist"), *REGIONS.values()]
    wrong += [(50, 5, 58, 13), (12, 12, 32, 32), (290, 5, 300, 30)]  # the poster's face, half an occupant, and sky
    results = perfect() + [result(0, 1, box, 0.5) for box in wrong] + [result(1, 1, (290, 5, 300, 30), 0.1)]
    scores = score(results, min_score=0.2, report=tmp_path / "page.html")
    causes = ("other_class", "duplicate", "misplaced", "occupant", "mannequin", "background")
    assert scores.false_positives_on == dict.fromkeys(causes, 1) | {"poster": 2}
    assert (scores.false_positives, scores.confused_with) == (8, {"car": 1})
    assert scores.ignored_on == {"cyclist": 1, "occupant": 1}
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count("A false positive in frame") == 8


def test_kittis_protocol_asks_more_overlap_of_cars_and_excuses_vans(score):
    def narrowed(one):
        return one | {"bbox": [*one["bbox"][:2], 0.6 * one["bbox"][2], one["bbox"][3]]}

    loose = score(list(map(narrowed, perfect()))).classes
    assert [loose[name].kitti["2d"]["hard"].r11 > 0 for name in IDS] == [True, False, False, True]
    exact = score(perfect()).classes["car"]
    vans = score([*perfect(), result(0, 2, box_of("van"), 1)]).classes["car"]
    assert (vans.kitti, vans.confused_with) == (exact.kitti, {"van": 1})


def test_a_requirement_can_name_a_class(dataset, tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(perfect({"pedestrian": 1, "car": 2})))
    command = ["evaluate", str(dataset), "--split", "train", "--predictions", str(tmp_path / "r.json"), "--require"]
    codes = {"recall>=1": 0, "Class=Car:ap>=0.9": 0, "class=car,time=day:recall>=1": 0}
    codes |= {"class=cyclist:recall>=0.1": 1, "class=bus:recall>=0": 1, "class=tank:recall>=0": 2}
    assert {text: CliRunner().invoke(main, [*command, text]).exit_code for text in codes} == codes


def test_another_numbering_is_not_taken_for_the_exports(score):
    results = [*perfect({"pedestrian": 1, "car": 3, "cyclist": 2}), result(0, 10, (0, 0, 9, 9))]
    unnamed = score(results)
    assert (unnamed.ap50, unnamed.classes["van"].detections) == (pytest.approx(1), 0)
    assert "--class 2=car" in unnamed.notes[0]
    named = score(results, category=["3=car"]).classes
    assert [round(named[name].ap50) for name in IDS] == [1, 1, 0, 0]
    with pytest.raises(PedspecError, match="no class 'kar'"):
        score(results, category="3=kar")


def test_classes_that_count_from_another_number_are_refused(score):
    with pytest.raises(InputError, match="class 2 seems to mean pedestrian"):
        score(perfect({"pedestrian": 2, "car": 3}))


def test_a_detector_of_cars_alone_is_scored(score):
    scores = score(perfect({"car": 2}))
    assert (scores.ap50, scores.classes["car"].ap50) == (0, pytest.approx(1))


def test_a_car_that_is_found_where_the_source_labels_none_is_not_false():
    bare = replace(FRAMES[1], labels=FrameLabels(FRAMES[1].labels.people))
    found = [Detection(frame.id, 0.1 + frame.number, box_of("car", frame), category="car") for frame in FRAMES[:2]]
    classes = detector_metrics(GroundTruth([FRAMES[0], bare], "2d"), found).classes
    assert (classes["car"].ap50[0], classes["car"].labels, classes["van"].ap50[0]) == (pytest.approx(1), 1, 0)


def test_a_nuscenes_submission_is_scored_all_round_and_by_its_own_names(score, tmp_path):
    rig = Rig((known.camera(), known.camera("back", yaw_deg=180)), known.RIG.lidars)
    places = {"pedestrian": (-9, 0), "car": (9, 3), "van": (-9, 3), "cyclist": (9, 0)}
    objects = tuple(label(name, *place, rig) for name, place in places.items())
    frame = replace(known.frame(0, rig=rig), labels=FrameLabels(objects, classes=CLASSES))
    boxes = [
        {
            "translation": one.box3d.center_m,
            "size": np.take(one.box3d.size_m, [1, 0, 2]).tolist(),
            "rotation": [1, 0, 0, 0],
        }
        | {"detection_name": name, "detection_score": 0.5}
        for one, name in zip(objects, ("pedestrian", "car", "car", "bicycle"), strict=True)
    ]
    dataset = known.write(tmp_path / "out", [frame], rig=rig, splits=("train",), exports=())
    scores = score({"results": {sample_token(frame): boxes}}, dataset).classes
    assert {name: (round(own.ap), own.overall.labels) for name, own in scores.items()} == {
        "pedestrian": (1, 1),
        "car": (1, 2),
        "bicycle": (1, 1),
    }
