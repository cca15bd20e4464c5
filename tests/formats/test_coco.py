from dataclasses import replace

import cv2
import numpy as np
import pytest
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from pedspec.formats.coco.outlines import mask_of
from pedspec.model.labels import FrameLabels, IgnoreRegion, Sighting
from pedspec.model.spec import Rig
from tests import known_frames as known
from tests.checkers import count_attribute, quota_problems

TWO_CAMERAS = Rig((known.camera(), known.camera("left", yaw_deg=15)), (known.lidar(), known.lidar("low")))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    frames = [*known.frames(val=0, rig=TWO_CAMERAS), known.frame(100_000, "val", TWO_CAMERAS, ages=[])]
    return known.write(tmp_path_factory.mktemp("coco"), frames, rig=TWO_CAMERAS, name='Zoë "q"')


@pytest.fixture
def coco(root):
    return COCO(root / "coco/train.json")


@pytest.mark.parametrize("kind", ["bbox", "segm", "keypoints"])
def test_the_labels_score_perfectly_against_themselves(coco, kind):
    field = "segmentation" if kind == "segm" else kind
    results = [
        {"image_id": one["image_id"], "category_id": 1, "score": 1, field: one[field]} for one in coco.anns.values()
    ]
    scoring = COCOeval(coco, coco.loadRes(results), kind)
    scoring.evaluate(), scoring.accumulate(), scoring.summarize()
    assert scoring.stats[0] == pytest.approx(1)


def test_masks_and_boxes_lie_on_the_people_in_the_named_image(root, coco):
    for annotation in coco.anns.values():
        picture = cv2.imread(str(root / coco.imgs[annotation["image_id"]]["file_name"]))
        assert (picture[coco.annToMask(annotation) > 0] == (30, 60, 200)).all()
        assert rle.toBbox(annotation["segmentation"]).tolist() == annotation["bbox"]


def test_attributes_have_the_documented_names_and_types(coco):
    attributes = coco.anns[1]["attributes"]
    expected = {"identity": "train-0000", "age": "very_young", "sex": "female", "skin_tone": "tan", "height_m": 1.1}
    assert attributes.items() >= expected.items()
    assert attributes["beard"] is False
    assert attributes["visibility"] == 1
    assert attributes["lidar_points"] == 2 * known.POINTS
    assert 9 < attributes["distance_m"] < 15
    assert coco.cats[1]["name"] == "pedestrian"
    assert coco.cats[1]["keypoints"][9:11] == ["left_wrist", "right_wrist"]


def test_the_primary_camera_counts_each_person_once(root, coco):
    assert len(coco.anns) == 12
    assert count_attribute(root, "train", "age") == {"very_young": 3, "adult": 3}
    assert quota_problems(root, "train", {"age": {"very_young": 0.5}}) == []
    assert len(quota_problems(root, "train", {"age": {"very_young": 0.3}})) == 1


def test_people_below_the_thresholds_are_crowds(coco):
    assert [coco.imgs[one["image_id"]]["camera"] for one in coco.anns.values() if one["iscrowd"]] == ["left"] * 3


def test_a_split_with_nobody_keeps_its_images(root):
    coco = COCO(root / "coco/val.json")
    assert (len(coco.imgs), len(coco.anns)) == (2, 0)


def test_the_file_is_ascii_since_pycocotools_reads_it_in_the_systems_encoding(root, coco):
    assert (root / "coco/train.json").read_bytes().isascii()
    assert coco.dataset["info"]["description"] == 'Zoë "q"'


def test_boxes_without_masks_can_be_mask_scored_and_never_count_as_found(tmp_path):
    drawn, boxed = known.frame(0), known.frame(1)
    people = [replace(one, sightings={"front": Sighting(one.sightings["front"].box)}) for one in boxed.labels.people]
    boxed = replace(boxed, labels=FrameLabels(tuple(people), (IgnoreRegion("rider", "front", (2, 4, 12, 24)),)))
    coco = COCO(known.write(tmp_path / "out", [drawn, boxed]) / "coco/train.json")
    *unknown, rider = (coco.annToMask(one) for one in coco.imgToAnns[1])
    assert [mask.shape for mask in unknown] == [(160, 320)] * 2 and not np.any(unknown)
    assert mask_of(coco.imgToAnns[1][0]["segmentation"], (320, 160)) is None
    assert rider[4:24, 2:12].sum() == rider.sum() == 200
    assert [image["has_masks"] for image in coco.imgs.values()] == [True, False]
    results = [
        {"score": 1} | {key: one[key] for key in ("image_id", "category_id", "segmentation")}
        for one in coco.anns.values()
    ]
    for images, recall in (([0, 1], 0.5), ([0], 1)):
        scoring = COCOeval(coco, coco.loadRes(list(map(dict, results))), "segm")
        scoring.params.imgIds = images
        scoring.evaluate(), scoring.accumulate(), scoring.summarize()
        assert scoring.stats[8] == recall
