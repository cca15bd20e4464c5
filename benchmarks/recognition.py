"""Whether a detector that never saw pedspec's pictures recognises the people and cars in them.

    python -m benchmarks.recognition [--dataset DIR] [--set KEY=VALUE ...]

It compiles `recognition.yaml`, unless it is given a dataset with vehicle labels and a COCO export of a `test` split.
It needs `pip install transformers`, which downloads facebook/detr-resnet-50 on first use.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from transformers import DetrForObjectDetection, DetrImageProcessor

from benchmarks.measure import PEDSPEC, measure, scratch

MODEL = "facebook/detr-resnet-50"
PEDESTRIAN, CAR = 1, 2
CATEGORY_OF_LABEL = {"person": PEDESTRIAN, "car": CAR}
TALLER_THAN_PX, LEAST_VISIBILITY = 50, 0.5
NEAR_M, UNHIDDEN, MOST_TRUNCATION, LEAST_SCORE = 30, 0.9, 0.15, 0.5
Row = dict[str, Any]


def detections(dataset: Path, truth: COCO) -> Iterator[Row]:
    processor, model = DetrImageProcessor.from_pretrained(MODEL), DetrForObjectDetection.from_pretrained(MODEL).eval()
    for image in truth.imgs.values():
        with torch.inference_mode():
            output = model(**processor(images=Image.open(dataset / image["file_name"]), return_tensors="pt"))
        [found] = processor.post_process_object_detection(output, 0.0, [(image["height"], image["width"])])
        columns = (found[key].tolist() for key in ("labels", "scores", "boxes"))
        for label, score, (left, top, right, bottom) in zip(*columns, strict=True):
            if category := CATEGORY_OF_LABEL.get(model.config.id2label[label]):
                box = [left, top, right - left, bottom - top]
                yield {"image_id": image["id"], "category_id": category, "score": score, "bbox": box}


def pedestrian_ap50(truth: COCO, found: list[Row], images: list[int]) -> Row:
    """A smaller or more hidden person excuses one detection that matches them. Every other detection counts."""
    people = truth.loadAnns(truth.getAnnIds(images, [PEDESTRIAN]))
    for person in people:
        counts = person["bbox"][3] > TALLER_THAN_PX and person["attributes"]["visibility"] >= LEAST_VISIBILITY
        person["area"] = 1 if counts else -1  # COCOeval ignores a label whose area is out of range
    scorer = COCOeval(truth, truth.loadRes(found), "bbox")
    scorer.params.imgIds, scorer.params.catIds = images, [PEDESTRIAN]
    scorer.evaluate()
    scorer.accumulate()
    ap50 = scorer.eval["precision"][0, :, 0, 0, -1].mean()
    return {"pedestrians": sum(person["area"] > 0 for person in people), "pedestrian_ap50": round(float(ap50), 3)}


def cars_found(truth: COCO, found: list[Row]) -> Row:
    hits = []
    for car in truth.loadAnns(truth.getAnnIds(catIds=[CAR], iscrowd=False)):
        seen = car["attributes"]
        if seen["distance_m"] < NEAR_M and seen["visibility"] >= UNHIDDEN and seen["truncation"] <= MOST_TRUNCATION:
            rows = (row for row in found if (row["image_id"], row["category_id"]) == (car["image_id"], CAR))
            boxes = [row["bbox"] for row in rows if row["score"] >= LEAST_SCORE]
            hits.append(bool(boxes) and bool(mask.iou(boxes, [car["bbox"]], [0]).max() >= 0.5))
    return {"cars": len(hits), "cars_found": round(sum(hits) / max(len(hits), 1), 3)}


def score(dataset: Path) -> Row:
    truth = COCO(dataset / "coco" / "test.json")
    found = list(detections(dataset, truth))
    by_scenario: dict[str, list[int]] = {}
    for image in truth.imgs.values():
        by_scenario.setdefault(image["scenario"], []).append(image["id"])
    return {
        "frames": len(truth.imgs),
        **pedestrian_ap50(truth, found, list(truth.imgs)),
        **cars_found(truth, found),
        "scenarios": {name: pedestrian_ap50(truth, found, images) for name, images in sorted(by_scenario.items())},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dataset", type=Path)
    arguments, passed_on = parser.parse_known_args()
    with scratch() as (folder, environment), redirect_stdout(sys.stderr):  # pycocotools prints its progress
        if not arguments.dataset:
            measure(
                [*PEDSPEC, "compile", Path(__file__).with_suffix(".yaml"), "-o", folder / "dataset", *passed_on],
                environment,
            )
        result = score(arguments.dataset or folder / "dataset")
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
