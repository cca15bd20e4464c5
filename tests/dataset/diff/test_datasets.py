import json
import os
import shutil
import time
from dataclasses import replace

import pytest

import pedspec
from pedspec.dataset.diff.page import as_html
from pedspec.dataset.diff.text import MOST_BYTES, as_markdown, as_text
from pedspec.dataset.lock import Provenance
from pedspec.dataset.write.output import open_output
from pedspec.model.dataset import BackendRecord, InputRecord
from tests import known_frames as known
from tests.known_classes import street

EXPORTS = ("coco", "yolo", "kitti", "bdd100k")
RESOLVED = {
    "name": "boxes",
    "seed": 0,
    "splits": {"train": {"frames": 3}, "val": {"frames": 1}},
    "rig": {"cameras": {"front": {"noise": 1}}, "lidars": {"top": {"noise": 0}}},
    "labels": {"box": "visible"},
}


def write(path, frames, provenance=None, exports=EXPORTS, **keys):
    with open_output(path) as output:
        spec = replace(known.spec(exports=exports), resolved=RESOLVED | keys)
        output.write(spec, provenance or Provenance(), frames, "key")
    return path


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return write(tmp_path_factory.mktemp("before") / "a", known.frames())


def outcome(difference):
    return {frame.id: (frame.changes, frame.why) for frame in difference.frames}


def repainted(frame):
    return replace(frame, images=known.frame(frame.number, seed=9).images)


def shifted(frame, pixels):
    first, *others = frame.labels.people
    seen = first.sightings["front"]
    box = (seen.box[0] + pixels, seen.box[1], seen.box[2] + pixels, seen.box[3])
    return replace(
        frame,
        labels=replace(frame.labels, objects=(replace(first, sightings={"front": replace(seen, box=box)}), *others)),
    )


def real(number, split, name):
    frame = known.frame(int(name), split)
    people = tuple(replace(person, identity=None) for person in frame.labels.people)
    return replace(
        frame, number=number, source="kitti", scenario="", name=name, labels=replace(frame.labels, objects=people)
    )


def test_a_copy_that_lost_its_dates_is_the_same_dataset(before, tmp_path):
    difference = pedspec.diff(before, shutil.copytree(before, tmp_path / "b", copy_function=shutil.copyfile))
    assert (difference.changed, as_text(difference)) == (False, "No differences.\n")


def test_each_change_is_put_down_to_the_key_that_can_cause_it(before, tmp_path):
    first, second, third, _ = known.frames()
    frames = [repainted(first), shifted(second, 3), replace(third, scans=first.scans), known.frame(3)]
    rig = {"cameras": {"front": {"noise": 0}}, "lidars": {"top": {"noise": 1}}}
    after = write(tmp_path / "b", frames, splits={"train": {"frames": 4}}, rig=rig, labels={"box": "amodal"}, name="b")
    difference = pedspec.diff(before, after)
    assert outcome(difference) == {
        "000000": (["rerendered"], ("rig.cameras.front.noise",)),
        "000001": (["relabelled"], ("rig.lidars.top.noise", "labels.box")),
        "000002": (["rescanned"], ("rig.lidars.top.noise",)),
        "000003": (["added"], ("splits.train.frames",)),
        "100000": (["removed"], ("splits.val",)),
    }
    (box,) = difference.frames[1].boxes
    assert (box.person, box.change, box.shift) == ("train-0000", "moved", 3)


def test_versions_and_devices_are_blamed_only_for_their_own_stage(tmp_path):
    def made_with(version, device, labels_code):
        backend = BackendRecord("raster", "camera", version, "", device)
        return Provenance([backend], code={"camera": version, "labels": labels_code})

    first, second, *_ = known.frames()
    before = write(tmp_path / "a", [first, second], made_with("1", "CPU", "x"))
    after = write(tmp_path / "b", [repainted(first), shifted(second, 1)], made_with("2", "GPU", "y"))
    assert outcome(pedspec.diff(before, after)) == {
        "000000": (["rerendered"], ("backend raster 1 → 2", "device of raster CPU → GPU")),
        "000001": (["relabelled"], ("labels code",)),
    }


def test_a_real_frame_is_followed_across_splits_and_numbers(tmp_path):
    def read_from(sha256):
        return Provenance(inputs=[InputRecord("source kitti", sha256, "", False)])

    old = [real(0, "train", "11"), real(1, "train", "12"), real(2, "train", "13")]
    new = [real(0, "train", "13"), shifted(real(1, "train", "12"), 2), real(100_000, "val", "11")]
    before = write(tmp_path / "a", old, read_from("1"), sources={"kitti": {"seed": 1}})
    difference = pedspec.diff(before, write(tmp_path / "b", new, read_from("2"), sources={"kitti": {"seed": 2}}))
    assert outcome(difference) == {
        "100000": (["moved"], ("sources.kitti.seed",)),
        "000001": (["relabelled"], ("source file kitti: 12",)),
    }
    assert [(box.change, box.shift) for frame in difference.frames for box in frame.boxes] == [("moved", 2)]


def test_shifts_count_every_pedestrian_on_each_side(before, tmp_path):
    frames = [*known.frames()[:3], known.frame(100_000, "val", ages=("old", "old", "old"))]
    shifts = {shift.measure: shift for shift in pedspec.diff(before, write(tmp_path / "b", frames)).shifts}
    assert [(band.before, band.after) for band in shifts["age"].bands] == [(4, 3), (0, 0), (4, 3), (0, 3)]
    distances = sorted(person.distance_m for frame in frames for person in frame.labels.people)
    assert shifts["distance"].median_after == pytest.approx(distances[4], abs=0.01)
    assert shifts.keys() == {"age", "distance", "size", "visibility"}


def test_boxes_and_shifts_are_of_every_class(tmp_path):
    old, new = street(0), street(0, 12)
    new = replace(old, labels=replace(old.labels, objects=(*old.labels.people, *new.labels.of("car"))))
    difference = pedspec.diff(write(tmp_path / "a", [old], exports=()), write(tmp_path / "b", [new], exports=()))
    changes = {(box.person, box.change) for box in difference.frames[0].boxes if box.sensor == "front"}
    assert changes == {("car", "moved"), ("van", "removed"), ("cyclist", "removed")}
    shifts = {shift.measure: shift for shift in difference.shifts}
    assert {band.name: band.before - band.after for band in shifts["class"].bands if band.before} == {
        "pedestrian": 0,
        "car": 0,
        "van": 1,
        "cyclist": 1,
    }
    assert (shifts["car distance"].median_after, shifts["distance"].median_after) == (12.37, 8)


def edit_row(column, change):
    def edit(text):
        rows = [row.split() for row in text.splitlines()]
        rows[1][column] = change(rows[1][column])
        return "".join(" ".join(row) + "\r\n" for row in rows)

    return edit


def edit_json(find, key):
    def edit(text):
        document = json.loads(text)
        find(document)[key] += 4
        return json.dumps(document, indent=1)

    return edit


EDITS = {
    "yolo/labels/train/000001.txt": edit_row(1, lambda x: str(float(x) + 4 / 320)),
    "kitti/training/label_2/000001.txt": edit_row(6, lambda right: str(float(right) + 4)),
    "coco/train.json": edit_json(lambda document: document["annotations"][3]["bbox"], 0),
    "bdd100k/labels/det_20/det_train.json": edit_json(lambda images: images[1]["labels"][1]["box2d"], "x2"),
    "frames/train/000/000001.json": edit_json(lambda d: d["labels"]["objects"][1]["sightings"]["front"]["box"], 2),
}


@pytest.mark.parametrize("path", EDITS)
@pytest.mark.parametrize("twin", ["intact", "absent"])
def test_a_hand_edit_is_found_down_to_its_box(before, tmp_path, path, twin):
    after = shutil.copytree(before, tmp_path / "b")
    (after / path).write_text(EDITS[path]((after / path).read_text()))
    difference = pedspec.diff(before if twin == "intact" else write(tmp_path / "a", known.frames(), exports=()), after)
    (edit,) = difference.edits
    assert (edit.side, edit.path) == ("after", path)
    assert outcome(difference) == {"000001": (["relabelled"], (f"hand edit of {path}",))}
    (box,) = edit.boxes.get("000001") or difference.frames[0].boxes
    assert (box.change, box.shift) == ("moved", pytest.approx(4, abs=0.01))


def test_an_edit_that_keeps_size_and_dates_is_found_in_either_dataset(before, tmp_path):
    copy = shutil.copytree(before, tmp_path / "b")
    path = copy / "kitti/training/label_2/000000.txt"
    status = path.stat()
    path.write_text(path.read_text().replace("Pedestrian 0.00 0", "Pedestrian 0.00 2", 1))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    (copy / "pedspec.lock").touch()
    for side, pair in (("before", (copy, before)), ("after", (before, copy))):
        (edit,) = pedspec.diff(*pair).edits
        assert (edit.side, [box.fields for box in edit.boxes["000000"]]) == (side, [("occluded",)])


def test_a_backdated_edit_is_found_in_place_and_in_a_copy_made_afterwards(before, tmp_path):
    root = write(tmp_path / "b", known.frames())
    paths = ["frames/train/000/000000.json", "yolo/labels/train/000000.txt"]
    time.sleep(0.02)  # a tick of the file system's clock
    for path in (root / path for path in paths):
        status = path.stat()
        path.write_text(path.read_text().replace("5", "6"))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    copy = shutil.copytree(root, tmp_path / "c")
    (copy / "pedspec.lock").touch()
    for after in (root, copy):
        assert [edit.path for edit in pedspec.diff(before, after).edits] == paths


@pytest.mark.parametrize("path", [*EDITS, "manifest.jsonl", "frames/train/000/000001_front.png"])
@pytest.mark.parametrize("content", [None, b"", b"\xff[1", b"[1]", b"0 nan"])
def test_a_ruined_file_is_reported_in_every_format(before, tmp_path, path, content):
    after = shutil.copytree(before, tmp_path / "b")
    (after / path).unlink()
    if content is not None:
        (after / path).write_bytes(content)
    difference = pedspec.diff(before, after)
    assert [(edit.path, edit.state) for edit in difference.edits] == [
        (path, "missing" if content is None else "edited")
    ]
    assert all(path in render(difference) for render in (as_text, as_markdown, as_html))


def test_the_page_shows_both_versions_of_a_frame_and_keeps_text_as_text(before, tmp_path):
    first, *others = known.frames()
    page = as_html(pedspec.diff(before, write(tmp_path / "b", [shifted(first, 5), *others], name="<script>")))
    assert (page.count('src="data:image/jpeg'), page.count("<rect ")) == (2, 2)
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_markdown_fits_a_comment_however_much_changed(before, tmp_path):
    after = write(tmp_path / "b", known.frames(), **{f"{'é' * 200}{n}": "ü" * 200 for n in range(500)})
    page = as_markdown(pedspec.diff(before, after))
    assert len(page.encode()) <= MOST_BYTES
    assert "more rows" in page
