import hashlib
import json
import math
import subprocess
import sys

import cv2
import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from pedspec.model.axes import mount_along
from pedspec.model.geometry import project, transform, vehicle_from_sensor
from pedspec.model.spec import Mount
from pedspec.sensors.views import lidar_view
from pedspec.spec.layers import presets
from pedspec.spec.load import load_resolved

ROS = """\
image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [440, 0, 305.5, 0, 438, 243, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.3, 0.1, 0.001, 0.002, 0]}
"""
KITTI = """\
P0: 700 0 600 0 0 700 180 0 0 0 1 0
P2: 700 0 600 45 0 705 180 -0.3 0 0 1 0.005
R0_rect: 0.9998 0.02 0 -0.02 0.9998 0 0 0 1
Tr_velo_to_cam: 0 -1 0 -0.02 0.01 0 -0.99995 -0.06 0.99995 0 0.01 -0.3
"""
VELODYNE = """\
num_lasers: 2
lasers:
- {laser_id: 0, vert_correction: 0.1, rot_correction: 0.02}
- {laser_id: 1, vert_correction: -0.2, rot_correction: -0.03}
"""
BEAMS = {"beam_altitude_angles": [10, -15], "beam_azimuth_angles": [3, -1]}


@pytest.fixture
def rig_of(write, load):
    def rig_of(text, spec="rig: calib\n", *overrides):
        write(text, "calib", whole=True)
        return load(spec, *overrides).rig

    return rig_of


def assert_projects_as_kitti(rig, text, within_px=1e-3):
    rows = dict(line.split(":") for line in text.splitlines() if line)
    p2, rectify, velodyne = (np.array(rows[key].split(), float) for key in ("P2", "R0_rect", "Tr_velo_to_cam"))
    points = np.random.default_rng(0).uniform((5, -5, -2), (50, 5, 1), (50, 3))
    pixels = transform(p2.reshape(3, 4), transform(velodyne.reshape(3, 4), points) @ rectify.reshape(3, 3).T)
    ours, _ = project(rig.cameras[0], transform(vehicle_from_sensor(rig.lidars[0].mount), points))
    assert ours - 0.5 == pytest.approx(pixels[:, :2] / pixels[:, 2:], abs=within_px)


def test_kitti_points_land_where_its_matrices_put_them(rig_of):
    assert_projects_as_kitti(rig_of(KITTI), KITTI)
    tilted = KITTI.replace("700 0 600 45 0 705 180 -0.3 0 0 1", "700 168 576 45 0 727.2 -24.6 -0.3 0 0.28 0.96")
    assert rig_of(tilted).cameras[0].mount.pitch_deg == pytest.approx(math.degrees(math.asin(0.28)))
    assert_projects_as_kitti(rig_of(tilted), tilted)


def test_tracking_spelling_and_windows_files_give_the_same_rig(rig_of):
    tracking = KITTI.replace("R0_rect:", "R_rect").replace("Tr_velo_to_cam:", "Tr_velo_cam")
    assert rig_of("\ufeff" + tracking.replace("\n", " \r\n\r\n")) == rig_of(KITTI)


def test_size_completes_a_kitti_file_and_scales_any_other(rig_of):
    sized = "rig: {use: calib, cameras: {front: {size: %s}}}\n"
    camera = rig_of(KITTI, sized % [1224, 370]).cameras[0]
    assert (camera.size_px, camera.focal_px, camera.center_px) == ((1224, 370), (700, 705), (600, 180))
    camera = rig_of(ROS, sized % [320, 240]).cameras[0]
    assert (camera.focal_px, camera.center_px) == ((220, 219), (152.5, 121.25))


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
def test_whatever_opencv_writes_equals_the_ros_file(rig_of, suffix):
    storage = cv2.FileStorage(f".{suffix}", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    storage.write("image_width", 640)
    storage.write("image_height", 480)
    storage.write("cameraMatrix", np.array([[440, 0, 305.5], [0, 438, 243], [0, 0, 1]]))
    storage.write("distCoeffs", np.array([[-0.3, 0.1, 0.001, 0.002, 0]]))
    assert rig_of(storage.releaseAndGetString()) == rig_of(ROS)


def test_a_calibration_replaces_the_lens_of_a_preset_and_keeps_its_place(rig_of):
    written = "{size: [640, 480], focal: [440, 438], center: [305.5, 243], distortion: [-0.3, 0.1, 0.001, 0.002]}"
    expected = rig_of("", f"rig: {{use: bdd100k, cameras: {{front: {written}}}}}\n")
    assert expected.cameras[0].mount.position_m == (0, 0, 1.18)
    assert rig_of(ROS, "rig: {use: bdd100k, cameras: {front: {calibration: calib}}}\n") == expected
    assert rig_of(ROS, "rig: bdd100k\n", "rig.cameras.front.fov=70", "rig.cameras.front.distortion=[]") != expected


def test_fov_is_what_the_lens_really_takes_in(rig_of):
    for lens in ("{fov: 100, distortion: [-0.1, 0.01]}", "{fov: 200, lens: fisheye, distortion: [-0.02]}"):
        camera = rig_of("", f"rig: {{cameras: {{front: {lens}}}}}\n").cameras[0]
        half_rad = math.radians(yaml.safe_load(lens)["fov"] / 2)
        pixels, _ = project(camera, np.array([[math.cos(half_rad), math.sin(half_rad), 1.65]]))
        assert pixels[0] == pytest.approx((0, 187.5), abs=1e-6)


def test_beams_are_sorted_and_keep_their_own_azimuths(rig_of):
    velodyne = rig_of(VELODYNE, "rig: {use: kitti, lidars: {top: {calibration: calib, columns: 20}}}\n").lidars[0]
    assert np.radians([velodyne.elevations_deg, velodyne.azimuths_deg]).ravel() == pytest.approx(
        [-0.2, 0.1, -0.03, 0.02]
    )
    x, y, z = lidar_view(velodyne).own_beams[[0, 20]].T
    assert np.r_[np.arcsin(z), np.arctan2(y, x)] == pytest.approx([0.1, -0.2, 0.02, -0.03])
    flat = rig_of(json.dumps({**BEAMS, "lidar_mode": "2048x10", "prod_line": "OS-0-2"}))
    nested = {"lidar_data_format": {"columns_per_frame": 2048}, "sensor_info": {"prod_line": "OS-0-2", "note": "🚗"}}
    assert rig_of(json.dumps({"beam_intrinsics": BEAMS, **nested}, indent="\t")) == flat
    ouster = flat.lidars[0]
    assert (ouster.elevations_deg, ouster.azimuths_deg, ouster.columns) == ((-15, 10), (1, -3), 2048)


@pytest.mark.parametrize("text", [ROS, KITTI, VELODYNE])
def test_resolved_spec_needs_no_file_and_the_file_is_hashed(write, load, text):
    path = write(text, "my calib.é", whole=True)
    spec = load("rig: my calib.é\nscenarios: [{distance: [5, 12]}]\n")
    assert spec.calibrations == ((path.name, hashlib.sha256(path.read_bytes()).hexdigest()),)
    path.unlink()
    assert load_resolved(json.loads(json.dumps(spec.resolved))) == spec


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (KITTI.replace(" 45 ", " 4,5 "), 2, "a number belongs here, not '4,5'"),
        (KITTI[:-12], 4, "holds 9 numbers, and must hold 12"),
        (KITTI + KITTI, 6, "on line 2 too"),
        (KITTI.replace("R0_rect: 0.9998", "R0_rect: 9"), 3, "not hold a rotation"),
        (KITTI.replace("P2", "P3"), 1, "no P2 line"),
        (KITTI.replace("0 0 1 0.005", "0 0 0 0"), 2, "not a camera's projection"),
        (ROS.replace("440", "0"), 3, "not a camera matrix"),
        (ROS.replace("440", ".nan"), 3, "a number belongs here"),
        (ROS.replace("440, 0,", "440, 3,"), 3, "skew"),
        (ROS.replace("plumb_bob", "omni"), 4, "no distortion model 'omni'"),
        (ROS.replace("distortion_model: plumb_bob", "").replace(", 0]", "]"), 5, "does not say which"),
        (ROS.replace("plumb_bob", "equidistant").replace(", 0]", ", 1]"), 5, "at most 4 coefficients"),
        (ROS.replace("image_height: 480\n", ""), 1, "`image_height` is missing"),
        (ROS.replace("-0.3,", "-30,"), 1, "folds back"),
        ("<opencv_storage>\n<image_width>3</image", 2, "not valid XML"),
        (VELODYNE.replace("-0.2", "-11"), 4, "over a quarter turn"),
        (VELODYNE.replace("num_lasers: 2", "num_lasers: 16"), 2, "2 lasers are listed, and num_lasers is 16"),
        (json.dumps({**BEAMS, "beam_azimuth_angles": [1]}, indent=1), 6, "must hold 2"),
    ],
)
def test_a_wrong_file_is_named_with_its_line(write, problems, text, line, words):
    path = write(text, "calib", whole=True)
    (problem,) = problems("rig: calib\n")
    assert (problem.where.source.name, problem.where.line) == (str(path), line)
    assert words in problem.message


@pytest.mark.parametrize(
    ("text", "rig", "words"),
    [
        (ROS, "{lidars: {top: {calibration: calib}}}", "describes no LiDAR"),
        ("a: 1", "{cameras: {front: {calibration: calib}}}", "not a calibration"),
        (ROS, "{cameras: {front: {calibration: absent}}}", "cannot read"),
        (ROS, "{cameras: {front: {calibration: calib, size: [640, 360]}}}", "would stretch"),
        (KITTI, "{cameras: {front: {calibration: calib, size: [621, 188]}}}", "far off the middle"),
        ("", "{cameras: {front: {focal: 4.2}}}", "gives front a view 179° wide"),
        ("", "{cameras: {front: {focal: 700, fov: 80}}}", "both set"),
        ("", "{cameras: {front: {fov: 170}}}", "at most 150"),
        ("", "{lidars: {top: {azimuths: [1, 2]}}}", "2 azimuths for 64 beams"),
        (ROS, "calib\nexports: [kitti]", "kitti holds a pinhole camera"),
    ],
)
def test_keys_that_do_not_suit_the_sensor_are_refused_in_the_spec(write, problems, text, rig, words):
    write(text, "calib", whole=True)
    (problem,) = problems(f"rig: {rig}\n")
    assert problem.where.source.name.endswith("spec.yaml")
    assert words in problem.message


@pytest.mark.parametrize("name", presets("rig"))
def test_presets_load_and_export_kitti_unless_their_first_camera_is_distorted(load, name):
    assert ("kitti" in load(f"rig: {name}\n").exports) == (name != "a2d2")


def test_the_key_that_a_refusal_names_opens_kitti_and_nuscenes_to_a2d2(load, problems):
    exports = "exports: [kitti, nuscenes]\n"
    assert ["`undistort: true`" in problem.hint for problem in problems("rig: a2d2\n" + exports)] == [True, True]
    spec = load("rig: {use: a2d2, undistort: true}\n" + exports)
    assert not any(camera.distorted for camera in spec.rig.cameras)
    assert (*spec.rig.primary.focal_px, *spec.rig.primary.center_px) == (1687.34, 1783.43, 965.43, 684.42)
    assert load_resolved(spec.resolved).rig == spec.rig


def test_an_undistorted_camera_is_the_rectified_one_unless_the_spec_zooms_it(rig_of):
    spec = "rig: {use: calib, undistort: true}\n"
    rectified = ROS + "projection_matrix: {rows: 3, cols: 4, data: [390, 0, 322, 0, 0, 391, 241, 0, 0, 0, 1, 0]}\n"
    assert rig_of(ROS, spec).primary.focal_px == (440, 438)
    assert rig_of(rectified, spec, "rig.cameras.front.size=[320, 240]").primary.focal_px == (195, 195.5)
    assert rig_of(rectified, spec, "rig.cameras.front.focal=500").primary.focal_px == (500, 500)


@settings(derandomize=True)
@given(st.floats(-180, 180), st.one_of(st.floats(-89, 89), st.sampled_from([-90, 90])), st.floats(-180, 180))
def test_any_axes_become_the_mount_that_has_them(yaw, pitch, roll):
    matrix = vehicle_from_sensor(Mount((1, 2, 3), yaw, pitch, roll))
    assert vehicle_from_sensor(mount_along(*matrix[:3].T[[3, 0, 1]].tolist())) == pytest.approx(matrix, abs=1e-8)


def test_reading_a_calibration_imports_no_numpy(write):
    write(ROS, "calib", whole=True)
    code = "import sys, pedspec; pedspec.load_spec(sys.argv[1]); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, write("rig: calib\n")], check=True)


def test_every_real_calibration_loads(samples, load):
    def rig(path):
        return load(f"rig: {path}\n").rig

    for path in samples.glob("kitti*/training/calib/*.txt"):
        assert_projects_as_kitti(rig(path), path.read_text())
    rigs = {path.stem: rig(path) for path in samples.glob("calibration/*/*")}
    assert len(rigs) == 12
    beams = rigs["64e_utexas"].lidars[0].elevations_deg
    assert (len(beams), beams[0], beams[-1]) == pytest.approx((64, -24.71, 2.02), abs=0.01)
    assert all(rigs[name] == rigs[name.removesuffix("_legacy")] for name in rigs)


def test_the_kitti_preset_puts_points_where_kittis_commonest_calibration_does(samples, load):
    text = (samples / "kitti/training/calib/000001.txt").read_text()
    assert_projects_as_kitti(load("rig: kitti\n").rig, text, within_px=0.1)


def test_the_kitti_preset_takes_any_size_and_another_lens_is_centred(load):
    def front(keys):
        camera = load(f"rig: {{use: kitti, cameras: {{front: {keys}}}}}\n").rig.primary
        return pytest.approx((*camera.focal_px, *camera.center_px), abs=0.01)

    assert front("{}") == (721.54, 721.54, 609.56, 172.85)
    assert front("{size: [2484, 750]}") == (1443.08, 1443.08, 1219.62, 346.21)
    assert front("{size: [1242, 750]}") == (721.54, 721.54, 609.56, 346.21)
    assert front("{size: [800, 600], fov: 90}") == (400, 400, 399.5, 299.5)
    assert front("{size: [800, 600], focal: 400}") == (400, 400, 399.5, 299.5)
    assert front("{center: [600, 180]}") == (721.54, 721.54, 600, 180)


def test_a2d2_file_gives_its_own_axes_on_the_road_and_the_preset_rounds_it(samples, load):
    path = samples / "a2d2/cams_lidars.json"
    rig, preset, file = load(f"rig: {path}\n").rig, load("rig: a2d2\n").rig, json.loads(path.read_text())
    assert (rig.primary.name, len(rig.cameras), len(rig.lidars)) == ("front_center", 6, 5)
    for sensor, rounded in zip(rig.cameras + rig.lidars, preset.cameras + preset.lidars, strict=True):
        view = file["cameras" if sensor in rig.cameras else "lidars"][sensor.name.removeprefix("lidar_")]["view"]
        expected = np.array([view["x-axis"], view["y-axis"], np.add(view["origin"], (0, 0, 0.75))])
        assert vehicle_from_sensor(sensor.mount)[:3].T[[0, 1, 3]] == pytest.approx(expected, abs=1e-6)
        assert vehicle_from_sensor(rounded.mount) == pytest.approx(vehicle_from_sensor(sensor.mount), abs=1e-3)
    straight = (load(f"rig: {{use: {use}, undistort: true}}\n").rig.cameras for use in (path, "a2d2"))
    for cameras in zip(*straight, strict=True):
        expected = np.array(file["cameras"][cameras[0].name]["CamMatrix"])[[0, 1, 0, 1], [0, 1, 2, 2]]
        assert np.array([each.focal_px + each.center_px for each in cameras]) - expected == pytest.approx(0, abs=0.01)
    side = load(f"rig: {{cameras: {{side_left: {{calibration: {path}}}}}}}\n").rig.primary
    assert (side.lens, side.focal_px[0]) == ("fisheye", file["cameras"]["side_left"]["CamMatrixOriginal"][0][0])
