"""Every reader into every writer."""

import json
import tarfile
from functools import partial

import cv2
import numpy as np
import pytest
from pycocotools.coco import COCO

import pedspec
from pedspec.backend.codecs import decode_image
from pedspec.formats.sources.index import read_index
from tests import stand_ins
from tests.stand_ins import RIDER, SIZE, box, put

MAKERS = [
    ("kitti", stand_ins.kitti),
    ("kitti", partial(stand_ins.kitti, sensors=["image_2"])),
    *(("bdd100k", partial(stand_ins.bdd100k, style=style)) for style in ("per image", "2018", "2020")),
    ("a2d2", stand_ins.a2d2),
    ("coco", stand_ins.coco),
    ("yolo", stand_ins.yolo),
]


def rows(path):
    return [line.split() for line in path.read_text().splitlines()]


def boxes(frames):
    return np.array(
        sorted(seen.box for f in frames for person in f.labels.people for seen in person.sightings.values())
    )


def manifest(root):
    return [json.loads(line) for line in (root / "manifest.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(("format", "make"), MAKERS)
def test_any_reader_into_any_writer_keeps_counts_and_boxes(specs, tmp_path, format, make):
    source, exports = {"format": format, "path": make(tmp_path / "é é", 3)}, ["coco", "yolo", "kitti", "bdd100k"]
    result = specs.compile({"train": {"it": "all"}}, {"it": source}, exports=exports)
    out, wanted = result.output, np.array([box(n) for n in range(3)])
    assert (result.frames, result.pedestrians, result.devices) == (3, 3, {})
    assert pedspec.verify(out).ok

    cyclist = format in ("kitti", "a2d2")  # the others have a rider without a bike, or a crowd
    annotations = [a for a in COCO(out / "coco/train.json").anns.values() if "repeated" not in a["attributes"]]
    corners = sorted(
        (a["category_id"], a["iscrowd"], x, y, x + w, y + h) for a in annotations for x, y, w, h in [a["bbox"]]
    )
    other = (6, 0, *RIDER) if cyclist else (1, 1, *RIDER)
    assert np.array(corners) == pytest.approx(np.array([(1, 0, *box(n)) for n in range(3)] + [other] * 3))
    yolo = [row for path in out.glob("yolo/labels/train/*") for row in rows(path)]
    assert [row[0] for row in yolo] == ["0", "5"][: 1 + cyclist] * 3
    centres = sorted(float(row[1]) * SIZE[0] for row in yolo if row[0] == "0")
    assert centres == pytest.approx(wanted[:, ::2].mean(axis=1), abs=1e-3)
    kinds = [row[0] for path in out.glob("kitti/training/label_2/*") for row in rows(path)]
    assert kinds == ["Pedestrian", "Cyclist" if cyclist else "DontCare"] * 3
    assert {path.read_bytes()[1:4] for path in out.glob("kitti/training/image_2/*")} == {b"PNG"}

    for export, folder in (*zip(exports, exports, strict=True), ("pedspec", "")):
        parts = {r.part for r in specs.records(export, out / folder).values()}  # YOLO's data.yaml may hold some out
        frames = [frame for part in parts for frame in specs.frames(export, out / folder, part)]
        assert boxes(frames) == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("folder", ["kitti", "kitti_image_only", "kitti_lidar_only"])
def test_kitti_to_kitti_keeps_every_value(specs, samples, folder):
    out = specs.compile({"train": {"kitti": "all"}}, {"kitti": {"path": samples / folder}}, exports=["kitti"]).output
    before, after = samples / folder / "training", out / "kitti/training"
    assert len(manifest(out)) == len(list(before.glob("label_2/*")))
    for entry in manifest(out):
        for file in before.glob(f"*/{entry['name']}.*"):
            copy = after / file.parent.name / (entry["id"] + file.suffix)
            if file.parent.name == "label_2":
                kept = (row for row in rows(file) if row[0] in ("Pedestrian", "Cyclist", "Person_sitting", "DontCare"))
                written = (row for row in rows(copy) if row[4:8] != ["0.00"] * 4)
                old, new = (sorted((kind, *map(float, values)) for kind, *values in side) for side in (kept, written))
                assert new == old
            else:
                assert copy.read_bytes() == file.read_bytes()
                assert not copy.samefile(file)


def test_all_of_kittis_labels_read_as_its_known_counts(specs, samples, tmp_path):
    with tarfile.open(samples / "kitti_labels.tar.gz") as archive:
        wanted = (member for member in archive if member.name.startswith("kitti_labels") and "calib" not in member.name)
        archive.extractall(tmp_path / "data", wanted, filter="data")
    spec = pedspec.load_spec(specs.write({"train": {"kitti": 1}}, {"kitti": {"path": tmp_path / "data"}}))
    index = read_index(spec.sources[0])
    heads = [len(record.labels.people) for record in index.records]
    assert (len(heads), sum(heads), np.count_nonzero(heads)) == (7481, 4487, 1779)
    assert index.parts == {"train": 3712, "val": 3769}
    assert index.classes()["ignore"]["Person_sitting"] == 222
    train, val = ({record.drive for record in index.records if record.part == part} for part in ("train", "val"))
    assert (len(train | val), train & val) == (141, set())


@pytest.mark.parametrize(
    ("format", "path", "part", "frames", "people"),
    [
        ("bdd100k", "bdd100k", "train", 2, 3),
        ("bdd100k", "bdd100k_excerpts/detect", "train", 1, 0),
        ("bdd100k", "bdd100k_excerpts/track", "train", 12, 34),
        ("coco", "bdd100k_excerpts/detect", "train", 1, 0),
        ("coco", "street_crops", "train", 190, 403),
        ("yolo", "bdd100k_yolo", "val", 500, 669),
        ("a2d2", "a2d2", "train", 1, 0),
    ],
)
def test_every_real_sample_loads(specs, samples, format, path, part, frames, people):
    found = specs.frames(format, samples / path, part)
    assert (len(found), sum(len(frame.labels.people) for frame in found)) == (frames, people)


def test_a2d2s_real_boxes_keep_their_corners_and_its_road_is_at_the_ground(specs, samples):
    from pedspec.model.geometry import box_corners

    (frame,) = specs.frames("a2d2", samples / "a2d2", classes={"Truck": "pedestrian"})
    (lidar,) = frame.rig.lidars
    theirs = json.loads(next(samples.glob("a2d2/*/*/label3D/*/*.json")).read_text())["box_0"]["3d_points"]
    ours = box_corners(frame.labels.people[0].box3d) - lidar.mount.position_m
    assert np.linalg.norm(ours[:, None] - theirs, axis=2).min(axis=0).max() < 1e-3
    x, y, z, intensity = np.frombuffer(frame.scans[lidar.name].read(), "<f4").reshape(-1, 4).T
    assert abs(np.median(z[(x < 20) & (abs(y) < 3)]) + lidar.mount.position_m[2]) < 0.03
    assert intensity.max() == pytest.approx(251 / 255)


def test_a2d2s_pictures_are_undistorted_to_fit_its_boxes(specs, tmp_path):
    root = stand_ins.a2d2(tmp_path / "a2d2", 1, distortion=-0.26)
    matrix, point = np.array([[70.0, 0, 48], [0, 70, 32], [0, 0, 1]]), np.array([[0.6, 0.3, 1]])
    (column, row), *_ = cv2.projectPoints(point, np.zeros(3), np.zeros(3), matrix, np.array([-0.26, 0, 0, 0]))[0][0]
    pixels = np.zeros((64, 96), np.uint8)
    pixels[round(row), round(column)] = 255
    put(next(root.glob("*/*/camera/*/*.png")), cv2.imencode(".png", pixels)[1].tobytes())
    undistorted = decode_image(specs.frames("a2d2", root)[0].images["front"])[..., 0]
    assert np.unravel_index(undistorted.argmax(), undistorted.shape) == pytest.approx((53, 90), abs=1)


def test_mixed_clouds_share_ground_axes_and_intensity(specs, tmp_path):
    sources = {name: {"path": getattr(stand_ins, name)(tmp_path / name, 1)} for name in ("kitti", "a2d2", "yolo")}
    out = specs.compile({"train": dict.fromkeys(sources, 1)}, sources).output
    scans = [np.fromfile(path, "<f4").reshape(-1, 4) for path in out.glob("kitti/training/velodyne/*")]
    assert len(scans) == len(rows(out / "kitti/ImageSets/train.lidar.txt")) == 2
    assert not (out / "kitti/ImageSets/train.camera.txt").exists()
    for scan in scans:
        assert (np.median(scan[:, 2]), scan[-1, 0], scan[:, 3].max()) == pytest.approx((-1.73, 10.1, 0.4))
    counts = [person.lidar_points for frame in pedspec.open_dataset(out).frames() for person in frame.labels.people]
    assert counts == [{"merged": 7}, {"top": 7}, {}]


def test_cocos_outlines_become_masks(specs, tmp_path):
    out = specs.compile({"train": {"coco": 1}}, {"coco": {"path": stand_ins.coco(tmp_path / "coco", 1)}}).output
    exported = COCO(out / "coco/train.json")
    assert exported.annToMask(exported.anns[1])[8:48, 4:16].sum() == exported.anns[1]["area"] == 12 * 40


def test_a_compiled_dataset_keeps_its_people_and_passes_its_terms_on(specs, small, tmp_path):
    before = {frame.id: frame for frame in pedspec.open_dataset(small.dataset).frames("val")}
    for frame in specs.frames("pedspec", small.dataset, "val"):
        assert frame.images["front"].read() == before[frame.name].images["front"].read()
        for new, old in zip(frame.labels.people, before[frame.name].labels.people, strict=True):
            assert (new.identity.id, new.sightings, new.box3d) == (f"it/{old.identity.id}", old.sightings, old.box3d)
    first = specs.compile({"train": {"kitti": 1}}, {"kitti": {"path": stand_ins.kitti(tmp_path / "kitti", 1)}}).output
    second = specs.compile({"train": {"old": 1}}, {"old": {"format": "pedspec", "path": first}}, "again").output
    inputs = pedspec.open_dataset(second).lock.inputs
    assert [(i.name, i.commercial) for i in inputs] == [("source old", False), ("source old: source kitti", False)]
    assert "Not for commercial use" in (second / "report.html").read_text()
