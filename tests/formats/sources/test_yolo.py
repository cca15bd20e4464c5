"""YOLO as labelling tools and Ultralytics write it."""

import numpy as np
import pytest

from tests.stand_ins import put

BOX = "0.25 0.5 0.2 0.6"
EDGES = (0.15, 0.2, 0.35, 0.8)
OUTLINE = "0.15 0.2 0.25 0.21 0.35 0.3 0.33 0.6 0.3 0.8 0.2 0.79 0.16 0.5"
TRIANGLE = "0.25 0.2 0.35 0.4 0.15 0.8"


def boxes(specs, root, rows, settings=""):
    put(root / "data.yaml", f"names: [person, car]\n{settings}")
    put(root / "images/a.jpg", b"")
    put(root / "labels/a.txt", "".join(f"{row}\n" for row in rows))
    return np.array([p.sightings["front"].box for p in specs.records("yolo", root)["images/a"].labels.people])


@pytest.mark.parametrize(
    "row",
    [
        *(f"{BOX} {tail}" for tail in ("0.87", "12", "0.87 1", "0.87 0", "0.87 12", "0.87 -1", "3 0.87", "0.8 4 -1")),
        *(f"{track} {BOX}" for track in (-1, 1, 37, 0.87)),
        *(f"{BOX} {'0.2 0.3 2 0.3 0.7 1 0 0 0 ' * 3}{tail}" for tail in ("", "0.9", "0.9 1")),
        f"{BOX} {'0.2 0.3 0.93 0.3 0.7 0.41 ' * 3}",
        f"{BOX} {'0 0 0 ' * 17}",
        *(f"{OUTLINE} {tail}" for tail in ("", "0.9", "7", "0.9 7", "0.9 1")),
        *(f"0.2 0.2 0.35 0.25 0.3 0.8 0.15 0.75 {tail}" for tail in ("", "0.9", "0.9 7")),
    ],
)
def test_scores_track_ids_keypoints_and_corners_leave_the_box_right(specs, tmp_path, row):
    assert boxes(specs, tmp_path, [f"0 {row}"]) == pytest.approx(np.array([EDGES]))


@pytest.mark.parametrize("shape", ["outline", "outline tracked", "oriented", "keypoints 2", "keypoints 3"])
def test_a_dataset_of_one_shape_is_read_right_wherever_its_people_stand(specs, tmp_path, shape):
    rng, rows, wanted = np.random.default_rng(1), [], []
    for track in range(300):
        size = rng.uniform(0.03, 0.6) * np.array([rng.uniform(0.2, 0.6), 1])
        centre = rng.uniform(size / 2, 1 - size / 2)
        if shape.startswith("keypoints"):
            points = centre + size * rng.uniform(-0.5, 0.5, (17, 2))
            points = np.column_stack([points, rng.random(17)])[:, : int(shape[-1])] * (rng.random((17, 1)) < 0.8)
            values, corners = [*centre, *size, *points.ravel()], np.array([centre - size / 2, centre + size / 2])
        else:
            count = 4 if shape == "oriented" else rng.integers(3, 30)
            angles = rng.uniform(0, 7) + np.arange(count) * 2 * np.pi / count
            corners = centre + size / 2 * np.column_stack([np.cos(angles), np.sin(angles)])
            values = corners.ravel()
        tail = f" 0.9 {track % 9}" if shape.endswith("tracked") else ""
        rows.append("0 " + " ".join(f"{value:g}" for value in values) + tail)
        wanted.append([*corners.min(axis=0), *corners.max(axis=0)])
    assert boxes(specs, tmp_path, rows) == pytest.approx(np.array(wanted), abs=1e-5)


@pytest.mark.parametrize("row", ["0 {box} {score}", "0 {score} {box}"])
def test_a_score_before_or_after_the_boxes_is_told_by_where_they_would_fall(specs, tmp_path, row):
    rows = [row.format(box=BOX, score=score) for score in (0.3, 0.35, 0.9)]
    assert boxes(specs, tmp_path, rows) == pytest.approx(np.array([EDGES] * 3))


def test_a_row_with_two_meanings_follows_its_dataset_or_is_refused(specs, tmp_path):
    assert boxes(specs, tmp_path, [f"0 {TRIANGLE}", f"1 {OUTLINE}"]) == pytest.approx(np.array([EDGES]))
    assert boxes(specs, tmp_path, [f"0 {TRIANGLE}"], "task: segment") == pytest.approx(np.array([EDGES]))
    assert boxes(specs, tmp_path, [f"0 {BOX} 0.8 0.7"], "task: detect") == pytest.approx(np.array([EDGES]))
    put(tmp_path / "data.yaml", "names: [person]")
    assert "a.txt:1: could be a triangle" in specs.refusal("yolo", tmp_path)
    put(tmp_path / "labels/a.txt", f"0 {BOX} -0.7\n")
    assert "turned box" in specs.refusal("yolo", tmp_path)


def test_an_odd_row_of_a_class_that_is_left_out_does_no_harm(specs, tmp_path):
    assert len(boxes(specs, tmp_path, ["1 0.5 0.5", "1 300 20 -4 nan", f"0 {BOX}"])) == 1


@pytest.mark.parametrize(
    ("files", "parts"),
    [
        ({"train.txt": "./images/a/1.jpg", "val.txt": "C:\\old\\images\\b\\1.jpg"}, "train val -"),
        ({"data.yaml": "train: s/x.txt\nval: [s/y.txt]", "s/x.txt": "b/1.jpg", "s/y.txt": "a/1.jpg"}, "val train -"),
        ({"data.yaml": "path: /gone\ntrain: [images/a, ../images/c]\ntest: /gone/images/b/"}, "train test train"),
        ({"data.yaml": "train: images\nval: images/b"}, "train val train"),
        ({"data.yaml": "train: images/a\nval: images/a"}, "train - -"),
        ({"data.yaml": "train: x.txt", "x.txt": "a/1.jpg", "train.txt": "b/1.jpg"}, "train - -"),
        ({"train.txt": "a/1.jpg\nb/1.jpg", "valid.txt": "b/1.jpg"}, "train val -"),
    ],
)
def test_a_sources_own_lists_and_folders_are_matched_by_path(specs, tmp_path, files, parts):
    root = tmp_path / "data"
    for name, text in (files | {"data.yaml": files.get("data.yaml", "") + "\nnames: [person]"}).items():
        put(root / name, text)
    for folder in "abc":
        put(root / f"images/{folder}/1.jpg", b"")
        put(root / f"labels/{folder}/1.txt", f"0 {BOX}")
    assert [record.part or "-" for record in specs.records("yolo", root).values()] == parts.split()
    put(root / "test.txt", "1.jpg")
    if "test" not in parts:
        assert "test.txt:1: 1.jpg could be any of" in specs.refusal("yolo", root)


@pytest.mark.parametrize(
    ("images", "labels", "files", "inner"),
    [
        ("{}", "{}", {"train/_darknet.labels": "car\nperson", "valid/_darknet.labels": "car\nperson"}, "train"),
        ("images/{}", "labels/{}", {"data_config.yaml": "train: ../p/images/train\nnames: [car, person]"}, "images"),
        ("ds/{}/images", "ds/{}/labels", {"my.yaml": "path: ds\ntrain: train/images\nnames: [car, person]"}, "ds"),
        ("JPEGImages/{}", "labels/{}", {"voc.names": "car\nperson"}, "labels"),
    ],
)
def test_each_tools_layout_is_read(specs, tmp_path, images, labels, files, inner):
    root = tmp_path / "data"
    for name, text in files.items():
        put(root / name, text)
    for part in ("train", "valid"):
        put(root / images.format(part) / "1.jpg", b"")
        put(root / labels.format(part) / "1.txt", f"1 {BOX}\n0 {BOX}\n1 {BOX}")
    for path in (root, root / inner):
        found = [(record.part, len(record.labels.people)) for record in specs.records("yolo", path).values()]
        assert found == [("train", 2), ("val", 2)]


def test_each_folders_own_list_of_classes_holds_for_it(specs, tmp_path):
    for part, names in (("train", "car\nperson"), ("val", "person\ncar")):
        put(tmp_path / f"data/{part}/classes.txt", names)
        put(tmp_path / f"data/{part}/1.jpg", b"")
        put(tmp_path / f"data/{part}/1.txt", f"0 {BOX}")
    assert [len(record.labels.people) for record in specs.records("yolo", tmp_path / "data").values()] == [0, 1]
