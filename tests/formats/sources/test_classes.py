"""Real riders and vehicles through a mix."""

import json
from collections import Counter

import cv2
import numpy as np
import pytest

import pedspec
from pedspec.errors import InputError

VEHICLES = {"vehicles": True}


def coco(folder, boxes, shade=0):
    """One picture, with a box for each (class, left, top, width, height)."""
    folder.mkdir()
    cv2.imwrite(str(folder / f"{folder.name}.png"), np.full((64, 128, 3), shade, np.uint8))
    names = list(dict.fromkeys(name for name, *_ in boxes))
    document = {
        "images": [{"id": 1, "file_name": f"{folder.name}.png", "width": 128, "height": 64}],
        "categories": [{"id": number, "name": name} for number, name in enumerate(names)],
        "annotations": [
            {"id": number, "image_id": 1, "category_id": names.index(name), "bbox": box[:4], "iscrowd": len(box) - 4}
            for number, (name, *box) in enumerate(boxes)
        ],
    }
    (folder / "train.json").write_text(json.dumps(document))
    return {"format": "coco", "path": folder}


def yolo_classes(root):
    return sorted(row.split()[0] for path in root.glob("yolo/labels/train/*") for row in path.read_text().splitlines())


def test_real_kitti_rows_of_every_class_go_back_as_they_came(specs, samples):
    source = {"format": "kitti", "path": samples / "kitti"}
    specs.compile({"train": {"it": "all"}}, {"it": source}, labels=VEHICLES, exports=["kitti", "nuscenes"])

    def rows(root):
        lines = (line.split() for path in root.glob("training/label_2/*") for line in path.read_text().splitlines())
        return Counter((row[0], *map(float, row[4:])) for row in lines if any(map(float, row[4:8])))

    assert rows(specs.folder / "out/kitti") == rows(samples / "kitti")
    assert {"Car", "Cyclist"} <= {row[0] for row in rows(samples / "kitti")}


def test_riders_are_joined_to_their_own_bikes(specs, tmp_path):
    boxes = [("person", 100, 4, 8, 20), ("bike", 10, 20, 20, 20), ("motor", 28, 20, 24, 20), ("bike", 60, 20, 20, 20)]
    boxes += [("rider", 34, 6, 12, 28), ("rider", 16, 6, 14, 28), ("rider", 110, 30, 10, 20)]
    [frame] = specs.frames("coco", coco(tmp_path / "a", boxes)["path"])
    found = {one.category: one.sightings["front"].box for one in frame.labels.riders}
    assert found == {"cyclist": (10, 6, 30, 40), "motorcyclist": (28, 6, 52, 40)}
    assert [(region.kind, region.box[0]) for region in frame.labels.ignored] == [("rider", 110)]
    assert frame.labels.vehicles is None and len(frame.labels.objects) == 3


def test_a_class_that_one_source_lacks_is_taught_by_none(specs, tmp_path):
    rich = [("person", 0, 0, 8, 20), ("Radler", 20, 0, 8, 20), ("van", 40, 0, 20, 20), ("car", 70, 0, 30, 20, 1)]
    sources = {
        "a": coco(tmp_path / "a", rich) | {"classes": {"Radler": "cyclist"}},
        "b": coco(tmp_path / "b", [("person", 0, 0, 8, 20), ("car", 40, 0, 20, 20)], 9),
    }
    splits, keys = {"train": {"a": "all", "b": "all"}}, {"labels": VEHICLES, "exports": ["coco", "yolo"]}
    specs.compile(splits, sources, **keys)
    out = specs.folder / "out"
    assert yolo_classes(out) == ["0", "0", "1", "1"]
    first = next(pedspec.open_dataset(out).frames())
    painted = cv2.imread(str(out / f"yolo/images/train/{first.id}.png"))
    assert [painted[10, x, 0] for x in (4, 24, 50, 80)] == [0, 114, 0, 114]
    images = json.loads((out / "coco/train.json").read_text())["images"]
    assert [image["labelled_category_ids"] for image in images] == [[1, 2, 3, 6], [1, 2]]
    again = specs.records("coco", out / "coco/train.json").values()
    assert [record.labels.classes for record in again] == [("pedestrian", "cyclist"), ("pedestrian",)]

    sources["b"]["absent"] = ["cyclist", "van"]
    specs.compile(splits, sources, **keys)
    assert yolo_classes(out) == ["0", "0", "1", "2", "5"]


def test_a_source_without_vehicles_is_refused_where_it_would_teach_them_as_background(specs, tmp_path):
    splits, sources = {"train": {"a": "all"}}, {"a": coco(tmp_path / "a", [("person", 0, 0, 8, 20)])}
    with pytest.raises(InputError, match=r"spec.yaml:1:.* has no labels for vehicles, so yolo would"):
        specs.compile(splits, sources, labels=VEHICLES, exports=["coco", "yolo"])
    specs.compile(splits, sources, labels=VEHICLES, exports=["coco"])


def test_a_name_that_the_source_lacks_gets_the_list_of_those_that_it_has(specs, tmp_path):
    path = coco(tmp_path / "a", [("person", 0, 0, 8, 20), ("lorry", 9, 0, 8, 20)])["path"]
    assert "Did you mean lorry? Its classes are lorry and person." in specs.refusal(
        "coco", path, classes={"lory": "bus"}
    )
