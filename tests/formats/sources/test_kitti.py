"""KITTI's layout, as other LiDARs, converters and NVIDIA TAO fill it."""

import io

import numpy as np
import pytest

from pedspec.backend.codecs import decode_scan
from pedspec.formats.kitti.writer import KittiWriter
from tests import stand_ins
from tests.stand_ins import CALIB, picture, put

TAO_ROW = "person 0.00 0 0.00 10.00 8.00 22.00 40.00 0.00 0.00 0.00 0.00 0.00 0.00 0.00\n"


def cloud(count=400, seed=0):
    return np.random.default_rng(seed).uniform((-20, -20, -1.7, 0), (20, 20, 0.5, 1), (count, 4)).astype("<f4")


def with_scans(tmp_path, scans, suffix=".bin", calibration=CALIB):
    root = stand_ins.kitti(tmp_path / "data", len(scans), sensors=())
    for n, data in enumerate(scans):
        put(root / f"training/velodyne/{n:06d}{suffix}", data)
        put(root / f"training/calib/{n:06d}.txt", calibration)
    return "kitti", root


def scans_of(specs, source):
    return [decode_scan(frame.scans["top"]) for frame in specs.frames(*source)]


@pytest.mark.parametrize("count", [60, 199, 840])
def test_a_scans_width_is_told_from_its_numbers_whatever_its_size(specs, tmp_path, count):
    points = cloud(count)
    ring, time = np.arange(count) % 32, np.linspace(0, 0.1, count)
    extras = ([], [ring], [time], [0 * ring], [ring, time], [ring, time, 1e9 + time], [ring, time, ring * 9, -time])
    scans = [np.column_stack([points, *extra]).astype("<f4").tobytes() for extra in extras]
    scans += [points.astype("<f8").tobytes(), points[:, :3].tobytes()]
    *whole, bare = scans_of(specs, with_scans(tmp_path, scans))
    assert [np.array_equal(scan, points) for scan in whole] == [True] * len(whole)
    assert np.array_equal(bare, points * (1, 1, 1, 0))


def test_a_real_nuscenes_scan_is_read_as_five_floats_and_8_bits(specs, samples, tmp_path):
    data = next(samples.glob("surround/*.pcd.bin")).read_bytes()
    (scan,) = scans_of(specs, with_scans(tmp_path, [data], ".pcd.bin"))
    assert np.allclose(scan, np.frombuffer(data, "<f4").reshape(-1, 5)[:, :4] / (1, 1, 1, 255))


def test_points_without_a_return_are_dropped(specs, tmp_path):
    points = cloud()
    points[:150], points[200, 1] = np.nan, np.inf
    (scan,) = scans_of(specs, with_scans(tmp_path, [points.tobytes()]))
    assert np.array_equal(scan, np.delete(points[150:], 50, axis=0))


@pytest.mark.parametrize(("brightest", "full"), [(200, 255), (3000, 4095), (60000, 65535)])
def test_a_sources_dark_and_bright_scans_share_one_scale(specs, tmp_path, brightest, full):
    clouds = [cloud(), cloud()]
    for points, top in zip(clouds, (90, brightest), strict=True):
        points[:, 3] = np.round(points[:, 3] * top)
    for scan, points in zip(scans_of(specs, with_scans(tmp_path, [c.tobytes() for c in clouds])), clouds, strict=True):
        assert scan[:, 3] == pytest.approx(points[:, 3] / full)


def test_a_few_reflectors_do_not_darken_a_scan_of_shares(specs, tmp_path):
    points = cloud()
    points[0, 3] = 40
    assert np.array_equal(scans_of(specs, with_scans(tmp_path, [points.tobytes()]))[0][:, 3], points[:, 3].clip(0, 1))


@pytest.mark.parametrize("encoding", ["ascii", "binary", "binary_compressed"])
def test_pcd_scans_are_read_by_their_fields_names(specs, tmp_path, encoding):
    pypcd4, points, file = pytest.importorskip("pypcd4"), cloud(), io.BytesIO()
    counts = np.round(points[:, 3] * 255)
    fields, kinds = ("ring", "intensity", "x", "y", "z"), (np.uint16, np.uint8, *[np.float32] * 3)
    pypcd4.PointCloud.from_points([0 * counts, counts, *points.T[:3]], fields, kinds).save(
        file, pypcd4.Encoding(encoding)
    )
    data = file.getvalue().replace(b"\n", b" \r\n") if encoding == "ascii" else file.getvalue()
    (scan,) = scans_of(specs, with_scans(tmp_path, [data], ".pcd"))
    assert scan == pytest.approx(points, abs=0.002)
    assert "000000.pcd: " in specs.refusal(*with_scans(tmp_path, [data[: len(data) // 2]], ".pcd"))


def test_scans_of_an_unknown_kind_do_not_vanish(specs, tmp_path):
    assert "000000.ply: is not a scan that can be read" in specs.refusal(*with_scans(tmp_path, [b"ply"], ".ply"))


def test_a_whole_scan_that_was_filtered_is_not_called_cut_off(specs, samples, tmp_path):
    for file in sorted(samples.glob("kitti/training/velodyne/*"))[:3]:
        points = np.fromfile(file, "<f4").reshape(-1, 4)
        azimuths = np.arctan2(points[:, 1], points[:, 0])
        beams = np.cumsum(np.r_[0, (azimuths[:-1] < 0) & (azimuths[1:] >= 0) & (np.diff(azimuths) < 2)])
        kept = (points[:, 2] > -1.3, np.hypot(*points.T[:2]) > 6, beams < 32, beams % 8 == 0)
        calibration = (file.parents[1] / f"calib/{file.stem}.txt").read_text()
        source = with_scans(tmp_path, [points[each].tobytes() for each in kept], calibration=calibration)
        assert [len(scan) for scan in scans_of(specs, source)] == [each.sum() for each in kept]


@pytest.mark.parametrize(("sensor", "needed"), [("image_2", "P2"), ("velodyne", "Tr_velo_to_cam")])
def test_a_calibration_needs_only_what_its_frame_uses_and_is_exported_whole(specs, tmp_path, sensor, needed):
    root = stand_ins.kitti(tmp_path / "data", 1, sensors=[sensor])
    (clean,) = specs.frames("kitti", root)
    own = next(line for line in CALIB.splitlines() if line.startswith(needed))
    for text in (own, f"{own} 0 0 0 1"):
        put(root / "training/calib/000000.txt", text)
        (frame,) = specs.frames("kitti", root)
        assert (frame.rig, frame.labels) == (clean.rig, clean.labels)
        assert own in frame.kitti_calibration.splitlines()
        shapes = [
            [(line.split()[0], len(line.split())) for line in each.strip().splitlines()]
            for each in (frame.kitti_calibration, CALIB)
        ]
        assert shapes[0] == shapes[1]
    put(root / "training/calib/000000.txt", CALIB.replace(own, ""))
    assert f"no {needed} line" in specs.refusal("kitti", root)


@pytest.mark.parametrize("sensors", [["image_2"], ["image_2", "velodyne"]])
def test_boxes_are_cut_to_the_picture_and_an_empty_one_is_no_pedestrian(specs, tmp_path, sensors):
    root = stand_ins.kitti(tmp_path / "data", 1, sensors=sensors)
    edges = ("-4 8 22 70", "0 0 0 0", "10 8 10 40", "200 8 220 40")
    put(root / "training/label_2/000000.txt", "".join(f"Pedestrian 0 0 0 {e} 1.7 0.6 0.8 0 1.6 9 0\n" for e in edges))
    (frame,) = specs.frames("kitti", root)
    assert [person.sightings["front"].box for person in frame.labels.people] == [(0, 8.5, 22.5, 64)]
    assert [region.box3d.center_m[0] for region in frame.labels.ignored] == [9] * 3
    exported = dict(KittiWriter("", tmp_path).files(frame))[f"kitti/training/label_2/{frame.id}.txt"]
    assert exported.split()[4:8] == [b"0.00", b"8.00", b"22.00", b"63.00"]


def test_an_odd_row_of_a_class_that_is_left_out_does_no_harm_unless_it_may_hide_a_pedestrian(specs, tmp_path):
    root = stand_ins.kitti(tmp_path / "data", 1)
    file, light = root / "training/label_2/000000.txt", TAO_ROW.replace("person", "traffic light")
    put(file, f"Car 0 0 1 2 3\n{light}{TAO_ROW}{TAO_ROW.replace('person', 'sitting person')}")
    (frame,) = specs.frames("kitti", root)
    assert (len(frame.labels.people), [region.name for region in frame.labels.ignored]) == (1, ["sitting person"])
    for text in (light.strip() + TAO_ROW, "Pedes", TAO_ROW.replace(" ", ",")):
        put(file, text)
        assert "000000.txt:1: has" in specs.refusal("kitti", root)


def test_taos_folders_give_splits_and_its_map_gives_drives(specs, tmp_path):
    root = tmp_path / "data"
    for seed, name in enumerate(("train/{}/a", "train/{}/b", "val/{}/a")):
        put(root / f"{name.format('images')}.jpg", picture(seed, "JPEG"))
        put(root / f"{name.format('labels')}.txt", TAO_ROW)
    assert {name: r.part for name, r in specs.records("kitti", root).items()} == {
        "train/a": "train",
        "train/b": "train",
        "val/a": "val",
    }
    (frame,) = specs.frames("kitti", root, "val")
    assert frame.images["front"].read() == picture(2, "JPEG")
    assert (frame.labels.people[0].box3d, frame.labels.people[0].sightings["front"].alpha_rad) == (None, None)
    (root / "train").rename(tmp_path / "flat")
    put(tmp_path / "flat/kitti_seq_to_map.json", {"one": ["a"], "two": ["b"]})
    assert [record.drive for record in specs.records("kitti", tmp_path / "flat").values()] == ["one", "two"]


def test_frames_of_one_name_in_two_folders_keep_their_own_pictures(specs, tmp_path):
    for people, folder in enumerate(("left", "right"), 1):
        put(tmp_path / f"data/images/{folder}/1.png", picture(people))
        put(tmp_path / f"data/labels/{folder}/1.txt", TAO_ROW * people)
    frames = specs.frames("kitti", tmp_path / "data")
    assert [(len(f.labels.people), f.images["front"].read()) for f in frames] == [(1, picture(1)), (2, picture(2))]
