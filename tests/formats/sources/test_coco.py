"""COCO as labelling tools and public datasets write it."""

import numpy as np
import pytest
from pycocotools import mask as rle

from pedspec.errors import InputError
from pedspec.formats.classes import ClassMap
from tests.stand_ins import SIZE, picture, put

BOX = [10, 8, 12, 32]
CORNERS = [10, 8, 22, 8, 22, 40, 10, 40]
NAMES = {1: "person", 2: "car", 3: "people group", 4: "mask"}


def document(images, annotations=({},), **others):
    images = [{"id": n, **(each if isinstance(each, dict) else {"file_name": each})} for n, each in enumerate(images)]
    annotations = [{"image_id": 0, "category_id": 1, "bbox": BOX} | each for each in annotations]
    categories = [{"id": number, "name": name} for number, name in NAMES.items()]
    return {"images": images, "annotations": annotations, "categories": categories, **others}


def one_frame(specs, tmp_path, image="a.jpg", annotations=({},), **keys):
    put(tmp_path / "data/images/a.jpg", picture(0, "JPEG"))
    put(tmp_path / "data/annotations/all.json", document([image], annotations))
    (frame,) = specs.frames("coco", tmp_path / "data", **keys)
    return frame.labels


def run_lengths():
    mask = np.zeros(SIZE[::-1], np.uint8, order="F")
    mask[8:40, 10:22] = 1
    return {"size": list(mask.shape), "counts": rle.encode(mask)["counts"].decode()}


@pytest.mark.parametrize(
    "annotation",
    [
        {"bbox": None, "segmentation": [CORNERS]},
        {"bbox": [], "segmentation": CORNERS},
        {"bbox": [0, 0, 0, 0], "segmentation": [np.reshape(CORNERS, (4, 2)).tolist()]},
        {"bbox": None, "segmentation": run_lengths()},
        {"bbox": None, "box": BOX, "segmentation": [[]]},
        {"bbox": [10, 8, 22, 40], "bbox_mode": 0},
        {"bbox": list(map(str, BOX)), "image_id": "0", "category_id": "1", "keypoints": [None] * 51},
    ],
)
def test_a_box_may_be_given_in_any_usual_way(specs, tmp_path, annotation):
    labels = one_frame(specs, tmp_path, annotations=[annotation, annotation | {"iscrowd": 1}])
    assert labels.people[0].sightings["front"].box == labels.ignored[0].box == (10, 8, 22, 40)


@pytest.mark.parametrize("image", [{"im_name": "a.jpg"}, {"filename": "a.jpg"}, {"coco_url": "http://x/val/a.jpg"}])
def test_an_image_may_be_named_by_another_field(specs, tmp_path, image):
    assert len(one_frame(specs, tmp_path, image).people) == 1


def test_boxes_in_shares_of_the_picture_are_refused(specs, tmp_path):
    with pytest.raises(InputError, match="shares of the image's size"):
        one_frame(specs, tmp_path, annotations=[{"bbox": [0.6, 0.7, 0.2, 0.5]}])


@pytest.mark.parametrize("fields", [{"video_id": -1}, {"video": False}, {"sequence": [1, 2]}, {"video_id": ""}])
def test_a_field_that_names_no_video_makes_no_drive(specs, tmp_path, fields):
    put(tmp_path / "data/all.json", document([{"file_name": "a.jpg", **fields}]))
    assert specs.records("coco", tmp_path / "data")["a"].drive == ""


def test_pictures_that_differ_only_in_their_suffix_are_two_frames(specs, tmp_path):
    put(tmp_path / "data/a.jpg", picture(0, "JPEG"))
    put(tmp_path / "data/a.png", picture(1))
    put(tmp_path / "data/all.json", document(["a.jpg", "a.png"]))
    assert [(f.name, len(f.labels.people)) for f in specs.frames("coco", tmp_path / "data")] == [
        ("a.jpg", 1),
        ("a.png", 0),
    ]


def test_an_odd_annotation_matters_only_in_a_class_that_is_kept(specs, tmp_path):
    odd = [{"bbox": []}, {"bbox": [9, 9, -3, "x"]}, {"bbox": None, "image_id": 77}]
    assert len(one_frame(specs, tmp_path, annotations=[{}, *(each | {"category_id": 2} for each in odd)]).people) == 1
    put(tmp_path / "data/annotations/all.json", document(["a.jpg"], odd[:1]))
    assert "neither a `bbox`" in specs.refusal("coco", tmp_path / "data")


def test_what_is_flagged_to_be_ignored_is_so_unless_it_is_a_vehicle_or_the_spec_drops_it(specs, tmp_path):
    flagged = [{"category_id": number, "ignore": 1, "iscrowd": 1} for number in NAMES]
    for classes, wanted in (({}, ["crowd", "people group", "ignore"]), ({"mask": "drop"}, ["crowd", "people group"])):
        labels = one_frame(specs, tmp_path, annotations=flagged, classes=classes)
        assert [region.name for region in labels.ignored] == wanted


@pytest.mark.parametrize(
    ("role", "names"),
    [
        ("pedestrian", "Pedestrians,person,human.pedestrian.adult"),
        ("ignore", "ignored regions,Don't care,person (other),sitting person,person?,person-group-far-away"),
        ("ignore", "rider+vehicle-group-far-away,partially-visible persons,person on vehicle,Person_sitting,crowd"),
        ("drop", "pedestrian crossing,pedestrian_traffic_light,person head,vehicle,other,motorcycle,bicycle-group"),
    ],
)
def test_public_datasets_classes_get_their_roles(role, names):
    assert [name for name in names.split(",") if ClassMap({}).role(name) != role] == []


@pytest.mark.parametrize(
    ("labels", "images", "others"),
    [
        ("{}/annotations/instances.json", "{}/images", []),
        ("{}/_annotations.coco.json", "{}", []),
        ("annotations/{}/labels.json", "images/{}", []),
        ("gts_coco/{}.json", "images/{}", []),
        ("cam_{}/annotations/coco_instances.json", "cam_{}/images", ["meta.json"]),
    ],
)
def test_each_tools_layout_is_found_from_above_and_from_a_label_file(specs, tmp_path, labels, images, others):
    root = tmp_path / "data"
    for name in others:
        put(root / name, {"classes": []})
    for people, part in enumerate(("train", "val"), 1):
        put(root / labels.format(part), document(["1.jpg"], [{}] * people))
        put(root / images.format(part) / "1.jpg", picture(people, "JPEG"))
    for path in (root, tmp_path):
        found = {name: (r.part, len(r.labels.people)) for name, r in specs.records("coco", path).items()}
        assert found == {f"{images.format(part)}/1": (part, n) for n, part in enumerate(("train", "val"), 1)}
    (frame,) = specs.frames("coco", root / labels.format("val"), "val")
    assert frame.images["front"].read() == picture(2, "JPEG")


def frames_of(pattern, numbers, **fields):
    return [{"file_name": pattern.format(n), **fields} for n in numbers]


@pytest.mark.parametrize(
    ("train", "val", "videos", "same"),
    [
        (frames_of("{}.jpg", "ab", video_id=1), frames_of("{}.jpg", "cd", video_id=1), ({}, {}), True),
        (frames_of("train/w/{}.jpg", "12", video_id=1), frames_of("val/w/{}.jpg", "3", video_id="1"), ({}, {}), True),
        (frames_of("{}.jpg", "ab", video_id=1), frames_of("{}.jpg", "c", video_id=5), ({1: "w.mp4"}, {5: "w"}), True),
        (frames_of("{}.jpg", "ab", video_id=1), frames_of("{}.jpg", "cd", video_id=1), ({}, {1: "w"}), True),
        (frames_of("{}.jpg", "ab", seq_name="w"), frames_of("{}.jpg", "cd", seq_name="w"), ({}, {}), True),
        (frames_of("{}.jpg", "ab", recordings_id=0), frames_of("{}.jpg", "cd", recordings_id=0), ({}, {}), True),
        (frames_of("{}.jpg", "ab", video_id=1), frames_of("{}.jpg", "cd", video_id=1), ({1: "w"}, {1: "x"}), False),
        (frames_of("w/{}.jpg", "12", video_id=1), frames_of("x/{}.jpg", "12", video_id=1), ({}, {}), False),
        (frames_of("w_{}.jpg", "12", video_id=1), frames_of("x_{}.jpg", "12", video_id=1), ({}, {}), False),
        (*(frames_of("{}.jpg", name, video_id=1, frame_id=0) for name in "ab"), ({}, {}), False),
    ],
)
def test_one_video_in_two_files_is_one_drive_and_two_of_one_id_are_two(specs, tmp_path, train, val, videos, same):
    for part, images, names in zip(("train", "val"), (train, val), videos, strict=True):
        listed = [{"id": number, "name": name} for number, name in names.items()]
        put(tmp_path / f"data/annotations/{part}.json", document(images, videos=listed))
    drives = {record.drive for record in specs.records("coco", tmp_path / "data").values()}
    assert "" not in drives
    assert len(drives) == (1 if same else 2)
