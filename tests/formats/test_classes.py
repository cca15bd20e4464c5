"""One object of each class, in every export and back again."""

import json
from dataclasses import replace

import pytest
import yaml
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from pedspec.formats import native
from pedspec.formats.sources.index import read_index
from pedspec.model.classes import CLASSES, RIDES
from pedspec.model.labels import FrameLabels, IgnoreRegion, Part, Sighting
from pedspec.spec.sources import plain_source
from tests import known_frames as known
from tests.formats.test_nuscenes import devkit

EXPORTS = ("coco", "yolo", "kitti", "bdd100k", "nuscenes")
RIG = replace(known.RIG, cameras=(replace(known.RIG.cameras[0], focal_px=(100, 100)),))


def frame(number, split):
    made, objects = known.frame(number, split, RIG, ages=["adult"] * len(CLASSES)), []
    for name, one in zip(CLASSES, made.labels.objects, strict=True):
        if name in RIDES:
            left, top, right, bottom = one.sightings["front"].box
            boxes = (left, top, right, bottom - 3), (left, top + 3, right, bottom)
            body, ride = (Part(one.box3d, {"front": Sighting(box)}) for box in boxes)
            one = replace(one, body=body, ride=ride)
        elif name != "pedestrian":
            one = replace(one, identity=None, activity=None, moving=False)
        objects.append(replace(one, category=name))
    regions = (
        IgnoreRegion("DontCare", "front", (0, 0, 9, 9)),
        IgnoreRegion("poster", "front", (9, 0, 18, 9), kind="poster"),
    )
    return replace(made, name=split, labels=FrameLabels(tuple(objects), regions, classes=CLASSES))


FRAMES = [frame(0, "train"), frame(100_000, "val")]
BOXES = {one.category: one.sightings["front"].box for one in FRAMES[0].labels.objects}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return known.write(tmp_path_factory.mktemp("classes") / "out", FRAMES, rig=RIG, exports=EXPORTS)


def first_words(path):
    return [line.split()[0] for line in path.read_text().splitlines()]


def test_each_format_calls_the_classes_by_its_own_names(root):
    assert yaml.safe_load((root / "yolo/data.yaml").read_text())["names"] == dict(enumerate(CLASSES))
    assert first_words(root / "yolo/labels/train/000000.txt") == list("012345678")
    kitti = "Pedestrian Car Van Misc Truck Cyclist Misc Misc Misc DontCare"
    assert " ".join(first_words(root / "kitti/training/label_2/000000.txt")) == kitti
    [image] = json.loads((root / "bdd100k/labels/det_20/det_train.json").read_text())
    bdd = "pedestrian car car bus truck rider bicycle rider motorcycle bicycle motorcycle other person"
    assert " ".join(label["category"] for label in image["labels"]) == bdd


def test_cocos_scorer_excuses_a_detection_of_any_class_in_an_unlabelled_patch(root):
    truth = COCO(root / "coco/train.json")
    assert {each["name"]: each["id"] for each in truth.cats.values()} == {n: i for i, n in enumerate(CLASSES, 1)}
    right = [each | {"score": 0.5} for each in truth.anns.values() if not each["iscrowd"]]
    excused = [each | {"score": 0.9, "bbox": [1, 1, 6, 6]} for each in right]
    scorer = COCOeval(truth, truth.loadRes(right + excused), "bbox")
    scorer.evaluate()
    scorer.accumulate()
    assert scorer.eval["precision"][:, :, :, 0, -1] == pytest.approx(1)


def test_the_devkit_scores_every_class_as_perfect(root):
    cycle = [1, "cycle.with_rider", "cycle.without_rider"]
    assert devkit("devkit_classes.py", root / "nuscenes") == {
        "pedestrian": [1, "pedestrian.moving"],
        **dict.fromkeys(("car", "bus", "truck"), [1, "vehicle.parked"]),  # noqa: RUF024
        **dict.fromkeys(("bicycle", "motorcycle"), cycle),
    }


@pytest.mark.parametrize(
    ("kind", "path", "lost"),
    [
        ("pedspec", "", ()),
        ("coco", "coco/train.json", ()),
        ("yolo", "yolo", ()),
        ("bdd100k", "bdd100k", ("van",)),
        ("kitti", "kitti", ("bus", "motorcyclist", "bicycle", "motorcycle")),
    ],
)
def test_an_export_read_as_a_source_has_the_classes_that_its_format_holds(root, kind, path, lost):
    index = read_index(replace(plain_source("it", kind, root / path), wanted=CLASSES))
    labels = index.reader.outline(next(each for each in index.records if each.part == "train"))[2]
    assert labels.classes == tuple(name for name in CLASSES if name not in lost)
    for name in labels.classes:
        assert labels.of(name)[0].sightings["front"].box == pytest.approx(BOXES[name], abs=0.51)
    assert len(labels.people) == 1


def test_a_record_of_format_1_keeps_its_vehicles_and_its_regions_get_their_kinds():
    record = json.loads(dict(native.frame_files(FRAMES[0]))[native.record_path("train", "000000")])
    person, car = record["labels"]["objects"][:2]
    del person["category"], record["mix_classes"]
    record["labels"] = {"people": [person], "vehicles": [car], "ignored": [{"name": "Cyclist"}, {"name": "DontCare"}]}
    labels = native.read_frame(json.dumps(record).encode(), str).labels
    assert (labels.people, labels.vehicles) == (FRAMES[0].labels.objects[:1], FRAMES[0].labels.objects[1:2])
    assert [region.kind for region in labels.ignored] == ["rider", "region"]
    assert labels.classes == CLASSES[:5]
