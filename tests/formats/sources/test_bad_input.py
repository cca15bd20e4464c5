import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from pedspec.backend.codecs import decode_image
from pedspec.errors import InputError, PedspecError
from pedspec.formats import json_stream
from tests import stand_ins
from tests.compiling import hashes
from tests.stand_ins import picture, put

FORMATS = ("kitti", "bdd100k", "a2d2", "coco", "yolo")


def made(format, tmp_path, frames=4):
    return getattr(stand_ins, format)(tmp_path / "données brutes" / "download", frames)


def gist(frames):
    return [(f.name, f.labels, f.rig, f.kitti_calibration, [b.read() for b in f.images.values()]) for f in frames]


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    put(path, document)


@pytest.mark.parametrize("format", FORMATS)
def test_files_as_they_come_read_as_clean_ones(specs, tmp_path, format):
    root = made(format, tmp_path)
    clean = gist(specs.frames(format, root))
    for path in [path for path in root.rglob("*") if path.is_file()]:
        put(path.with_name(f"._{path.name}"), b"\0\5\x16\7")
        put(path.with_name(".DS_Store"), b"\0")
        if path.suffix in (".txt", ".json", ".yaml"):
            ending = " 0.93\r\n\r\n" if "label" in path.parent.as_posix()[len(str(root)) :] else "\r\n"
            put(path, "\ufeff" + path.read_text().replace("\n", ending if path.suffix == ".txt" else "\r\n"))
        elif path.suffix in (".jpg", ".png"):
            path.rename(path.with_suffix(path.suffix.upper()))
    assert gist(specs.frames(format, root)) == clean


@pytest.mark.parametrize("format", FORMATS)
def test_a_root_too_high_or_too_low_is_found(specs, tmp_path, format):
    root = made(format, tmp_path)
    clean = gist(specs.frames(format, root))
    for path in (root.parent, *(path for pattern in ("*", "*/*") for path in root.glob(pattern) if path.is_dir())):
        assert gist(specs.frames(format, path)) == clean, path


def test_a_wrong_folder_lands_on_no_neighbour(specs, tmp_path):
    root = made("kitti", tmp_path)
    (root / "other").mkdir()
    assert "holds training/label_2" in specs.refusal("kitti", root / "other")
    shutil.copytree(root, root.with_name("copy"))
    assert "several such datasets: copy, download" in specs.refusal("kitti", root.parent)


def test_kittis_downloads_may_each_have_their_own_folder(specs, tmp_path):
    root = made("kitti", tmp_path)
    clean = gist(specs.frames("kitti", root))
    for folder in list((root / "training").iterdir()):
        shutil.move(folder, root / f"data_object_{folder.name}/training/{folder.name}")
    assert gist(specs.frames("kitti", root)) == clean


def test_every_bad_file_is_named_and_nothing_is_written(specs, tmp_path):
    kitti, bdd, a2d2 = (getattr(stand_ins, name)(tmp_path / name) for name in ("kitti", "bdd100k", "a2d2"))
    cut = [*kitti.glob("*/velodyne/00000[12].bin"), *kitti.glob("*/image_2/*3.png"), *kitti.glob("*/calib/*4.txt")]
    cut += [next(bdd.rglob("*.jpg")), next(a2d2.rglob("*.npz"))]
    for path in cut:
        put(path, path.read_bytes()[: path.stat().st_size // 2 + 1])
    missing = [kitti / "training/image_2/000001.png", next(path for path in bdd.rglob("*.jpg") if path not in cut)]
    for path in missing:
        path.unlink()
    sources = {root.name: {"path": root} for root in (kitti, bdd, a2d2)}
    with pytest.raises(InputError) as caught:
        specs.compile({"train": dict.fromkeys(sources, "all")}, sources)
    assert [path.name for path in cut + missing if path.name not in str(caught.value)] == []
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("kept", [0.05, 0.5, 0.9])
def test_a_real_scan_that_is_cut_between_two_points_is_named(specs, samples, tmp_path, kept):
    for file in samples.glob("kitti/training/*/000000.*"):
        put(tmp_path / "kitti" / file.parent.name / file.name, file.read_bytes())
    scan = tmp_path / "kitti/velodyne/000000.bin"
    points = np.fromfile(scan, "<f4").reshape(-1, 4)
    points[points[:, 0] > 6].tofile(scan)  # as toolkits reduce it
    assert specs.frames("kitti", tmp_path / "kitti")
    points[: int(len(points) * kept)].tofile(scan)
    assert "000000.bin: is a cut-off scan" in specs.refusal("kitti", tmp_path / "kitti")


def test_a_split_that_was_never_labelled_is_not_taken_for_empty(specs, tmp_path):
    root = made("yolo", tmp_path)
    put(root / "images/test/9.jpg", picture(9, "JPEG"))
    assert "no split test, only train" in specs.refusal("yolo", root, "test")


def test_every_bad_label_file_is_named_with_its_line(specs, tmp_path):
    root = made("kitti", tmp_path)
    put(root / "training/label_2/000000.txt", "\nPedestrian 0 0 0 1 2 3\n")
    put(root / "training/label_2/000001.txt", "Pedestrian 0 0 0 1,5 2 3 4 1 1 1 0 0 9 0\n")
    (root / "training/label_2/000002.txt").unlink()
    message = specs.refusal("kitti", root)
    assert all(part in message for part in ("000000.txt:2: has 7 fields", "000001.txt:1:", "000002.txt: is missing"))


def test_yolo_names_a_label_without_its_image_and_boxes_in_pixels(specs, tmp_path):
    root = made("yolo", tmp_path)
    (root / "images/train/1.jpg").unlink()
    assert "labels/train/1.txt, but is missing" in specs.refusal("yolo", root)
    put(root / "labels/train/2.txt", "1 40 30 10 20\n")
    assert "2.txt:1: has a value outside 0 to 1" in specs.refusal("yolo", root)


def test_empty_and_null_labels_are_frames_with_nobody(specs, tmp_path):
    kitti, yolo, bdd = (getattr(stand_ins, name)(tmp_path / name, 3) for name in ("kitti", "yolo", "bdd100k"))
    put(kitti / "training/label_2/000000.txt", "")
    put(kitti / "training/label_2/000001.txt", "\n")
    put(yolo / "labels/train/0.txt", "")
    (yolo / "labels/train/1.txt").unlink()
    edit(bdd / "labels/det_20/det_train.json", lambda frames: (frames[0].update(labels=None), frames[1].pop("labels")))
    for root in (kitti, yolo, bdd):
        assert [len(frame.labels.people) for frame in specs.frames(root.name, root)] == [0, 0, 1]


def test_a_class_map_that_matches_nothing_is_an_error(specs, tmp_path):
    root = made("yolo", tmp_path)
    assert "Did you mean person?" in specs.refusal("yolo", root, classes={"persn": "pedestrian"})
    put(root / "data.yaml", "names: [car, \uff30erson., rider]")
    assert len(specs.frames("yolo", root)[0].labels.people) == 1
    put(root / "data.yaml", "names: [auto, fussgaenger, radler]")
    assert "no pedestrian among auto, fussgaenger and radler" in specs.refusal("yolo", root)
    labels = specs.frames("yolo", root, classes={"Fussgaenger": "pedestrian", 2: "ignore"})[0].labels
    assert (len(labels.people), [region.name for region in labels.ignored]) == (1, ["radler"])


@pytest.mark.parametrize("name", ["../secret.jpg", "..\\secret.jpg", "train2017/../../secret.jpg", "{}/secret.jpg"])
def test_a_name_in_a_label_file_cannot_lead_outside(specs, tmp_path, name):
    put(tmp_path / "secret.jpg", picture(1, "JPEG"))
    coco, bdd, name = stand_ins.coco(tmp_path / "coco"), stand_ins.bdd100k(tmp_path / "bdd100k"), name.format(tmp_path)
    edit(coco / "annotations/instances_train2017.json", lambda file: file["images"][0].update(file_name=name))
    edit(bdd / "labels/det_20/det_train.json", lambda frames: frames[0].update(name=name))
    for root in (coco, bdd):
        assert "lies outside the dataset" in specs.refusal(root.name, root)


def test_a_source_is_only_ever_read(specs, tmp_path):
    root = made("yolo", tmp_path)
    before = hashes(root)
    specs.compile({"train": {"yolo": 2}}, {"yolo": {"path": root}})
    with pytest.raises(PedspecError, match="only ever read"):
        specs.compile({"train": {"yolo": 2}}, {"yolo": {"path": root}}, root / "mixed")
    assert hashes(root) == before
    assert {path.stat().st_nlink for path in root.rglob("*.jpg")} == {1}


def test_a_picture_that_does_not_fit_its_labels_is_refused(specs, tmp_path):
    root = made("coco", tmp_path)
    put(next(root.rglob("*.jpg")), picture(0, "JPEG", (48, 32)))
    assert "is 48 by 32 pixels, but its labels are for 96 by 64" in specs.refusal("coco", root)


def test_a_phones_picture_is_turned_upright(specs, tmp_path):
    root, tags = made("yolo", tmp_path, 1), Image.Exif()
    tags[0x0112] = 6
    put(root / "images/train/0.jpg", picture(0, "JPEG", (64, 96), exif=tags))
    (frame,) = specs.frames("yolo", root)
    assert frame.labels.people[0].sightings["front"].box == pytest.approx(stand_ins.box(0))
    assert (decode_image(frame.images["front"]) == np.rot90(Image.open(root / "images/train/0.jpg"), -1)).all()


VALUES = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(VALUES, max_size=5), st.integers(1, 9), st.sampled_from([None, 1]))
def test_streamed_json_equals_the_whole_and_a_cut_never_passes(tmp_path_factory, values, chunk, indent):
    folder, text = tmp_path_factory.getbasetemp(), json.dumps({"all": values, "n": 1.5e-7}, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK_BYTES", chunk)
        put(folder / "a.json", text)
        assert [item for _, item, _ in json_stream.items(folder, "a.json")] == [*values, 1.5e-7]
        put(folder / "a.json", text[:-chunk])
        with pytest.raises(InputError, match=r"a\.json:\d+: is damaged"):
            list(json_stream.items(folder, "a.json"))
