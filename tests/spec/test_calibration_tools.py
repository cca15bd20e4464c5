"""Other tools' calibration files. Expected pixels come from OpenCV, or from each model's published inverse."""

import json
import pickle

import cv2
import numpy as np
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pedspec.model.distortion import through_lens
from pedspec.model.geometry import optical_from_vehicle

MATRIX = np.array([[500, 0, 322.5], [0, 501, 238], [0, 0, 1]])
RADTAN = [-0.2, 0.05, 0.001, 0.002]
FOUND = ((640, 480), (500, 501), (322.5, 238), "pinhole", tuple(RADTAN))
KALIBR = {
    "camera_model": "pinhole",
    "intrinsics": [500, 501, 322.5, 238],
    "distortion_model": "radtan",
    "distortion_coeffs": RADTAN,
    "resolution": [640, 480],
    "rostopic": "/cam0/image_raw",
}
CAMODOCAL = {
    "model_type": "PINHOLE",
    "image_width": 640,
    "image_height": 480,
    "distortion_parameters": dict(zip(("k1", "k2", "p1", "p2"), RADTAN, strict=True)),
    "projection_parameters": {"fx": 500, "fy": 501, "cx": 322.5, "cy": 238},
}
PYTHON = {"camera_matrix": MATRIX.tolist(), "dist_coeff": [[*RADTAN, 0]]}
HESAI = "Channel,Elevation,Azimuth\n1,14.9,1.25\n2,0,0\n3,-24.5,-1\n"
SIZED = "rig: {use: calib, cameras: {front: {size: [640, 480]}}}\n"


@pytest.fixture
def rig_of(write, load):
    def rig_of(content, spec="rig: calib\n"):
        write(content if isinstance(content, str) else yaml.dump(content), "calib", whole=True)
        return load(spec).rig

    return rig_of


def lens(rig):
    camera = rig.cameras[0]
    return camera.size_px, camera.focal_px, camera.center_px, camera.lens, camera.distortion


def stored(values):
    """As OpenCV's own writer has it."""
    storage = cv2.FileStorage(".yml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)

    def put(key, value):
        if isinstance(value, dict):
            storage.startWriteStruct(key, cv2.FileNode_MAP)
            for entry in value.items():
                put(*entry)
            storage.endWriteStruct()
        else:
            storage.write(key, value)

    for entry in values.items():
        put(*entry)
    return storage.releaseAndGetString()


@pytest.mark.parametrize(
    "content",
    [
        {"cam0": KALIBR},
        KALIBR | {"distortion_model": "radial-tangential"},
        stored(CAMODOCAL),
        stored({"CameraExtrinsicMat": np.eye(4), "CameraMat": MATRIX, "DistCoeff": np.array([RADTAN])})
        + "ImageSize: [ 640, 480 ]\nReprojectionError: 0\nDistModel: plumb_bob\n",
        PYTHON | {"image_size": (640, 480)},
        PYTHON | {"resolution": {"width": 640, "height": 480}},
        json.dumps({"ret": 0.3, "mtx": MATRIX.tolist(), "dist": [[*RADTAN, 0]], "size": [480, 640]}),
        stored({"K": MATRIX, "D": np.array([[*RADTAN, 0]]).T, "width": 640, "height": 480}),
    ],
    ids=["kalibr", "euroc", "camodocal", "autoware", "tuple", "named sides", "shape", "K and D"],
)
def test_every_tools_file_of_one_camera_gives_that_camera(rig_of, content):
    assert lens(rig_of(content)) == FOUND


def test_a_file_without_a_size_takes_the_specs_and_never_a_default(rig_of, problems):
    assert lens(rig_of(PYTHON, SIZED)) == FOUND
    for spec in ("rig: calib\n", "rig: {use: kitti, cameras: {front: {calibration: calib}}}\n"):
        (problem,) = problems(spec)
        assert "does not hold the size" in problem.message and "size: [" in problem.hint


@pytest.mark.parametrize(("save", "order"), [(np.savez, "C"), (np.savez_compressed, "F")])
def test_what_opencvs_python_tutorial_saves_is_read(write, load, problems, save, order):
    path = write("", "calib", whole=True)
    with path.open("wb") as file:
        arrays = {"mtx": MATRIX.copy(order), "dist": np.array([[*RADTAN, 0]]), "rvecs": np.ones((40, 3, 1))}
        save(file, ret=0.3, note="left", other=np.array([None]), **arrays)
    assert lens(load(SIZED).rig) == FOUND
    for data, words in ((path.read_bytes()[:300], "cannot be read"), (pickle.dumps(PYTHON), "Python pickle")):
        path.write_bytes(data)
        assert words in problems(SIZED)[0].message


def test_equidistant_files_give_opencvs_fisheye(rig_of):
    keys = ("k2", "k3", "k4", "k5", "mu", "mv", "u0", "v0")
    projection = dict(zip(keys, [*RADTAN, *KALIBR["intrinsics"]], strict=True))
    brandt = {"model_type": "KANNALA_BRANDT", "image_width": 640, "image_height": 480}
    expected = (*FOUND[:3], "fisheye", FOUND[4])
    assert lens(rig_of(stored(brandt | {"projection_parameters": projection}))) == expected
    assert lens(rig_of({"cam0": KALIBR | {"distortion_model": "equidistant"}})) == expected


def omni_ahead(square, xi):
    return 1 - xi * (square + 1) / (xi + np.sqrt(1 + (1 - xi**2) * square))


def eucm_ahead(square, alpha, beta):
    return (1 - beta * alpha**2 * square) / (alpha * np.sqrt(1 - (2 * alpha - 1) * beta * square) + 1 - alpha)


def ds_ahead(square, xi, alpha):
    z = eucm_ahead(square, alpha, 1)
    return z - xi * (z**2 + square) / (z * xi + np.sqrt(z**2 + (1 - xi**2) * square))


def fov_ahead(square, w):
    return np.sqrt(square) * 2 * np.tan(w / 2) / np.tan(np.sqrt(square) * w)


def worst_error_px(camera, focal, ahead, *numbers):
    """Over the largest circle in a picture of 512 by 512."""
    offsets = np.random.default_rng(0).uniform(-255, 255, (2000, 2))
    offsets = offsets[np.hypot(*offsets.T) < 255]
    rays = np.column_stack([offsets / focal, ahead((offsets**2).sum(axis=1) / focal**2, *numbers)])
    pixels, taken = through_lens(camera, rays)
    assert taken.all()
    return np.abs(pixels - 0.5 - (255, 257) - offsets).max()


@pytest.mark.parametrize(
    ("model", "numbers", "focal", "ahead"),
    [
        ("ds", [-0.17, 0.59], 158, ds_ahead),
        ("eucm", [0.63, 1.04], 191, eucm_ahead),
        ("omni", [1.79], 533, omni_ahead),
        ("omni", [0.9], 700, omni_ahead),
        ("fov", [0.93], 180, fov_ahead),
    ],
)
def test_kalibrs_wide_models_put_rays_where_their_own_inverses_do(rig_of, model, numbers, focal, ahead):
    keys = {"camera_model": model, "intrinsics": numbers, "distortion_model": "none", "distortion_coeffs": []}
    if model == "fov":
        keys = {"camera_model": "pinhole", "intrinsics": [], "distortion_model": "fov", "distortion_coeffs": numbers}
    keys |= {"intrinsics": [*keys["intrinsics"], focal, focal, 255, 257], "resolution": [512, 512]}
    assert worst_error_px(rig_of({"cam0": keys}).cameras[0], focal, ahead, *numbers) < 0.1


def test_meis_model_is_one_lens_in_every_tool_and_is_opencvs_projection_from_behind_the_sphere(rig_of):
    xi, coefficients = 1.4, [-0.1, 0.2, 0.0003, -0.0002]
    omni = {"camera_model": "omni", "intrinsics": [xi, *KALIBR["intrinsics"]], "distortion_coeffs": coefficients}
    mei = CAMODOCAL | {"model_type": "MEI", "mirror_parameters": {"xi": xi}}
    mei["distortion_parameters"] = dict(zip(("k1", "k2", "p1", "p2"), coefficients, strict=True))
    mei["projection_parameters"] = {"gamma1": 500, "gamma2": 501, "u0": 322.5, "v0": 238}
    omnidir = PYTHON | {"dist_coeff": coefficients, "xi": xi, "image_size": [640, 480]}
    rig = rig_of({"cam0": KALIBR | omni})
    assert lens(rig) == lens(rig_of(stored(mei))) == lens(rig_of(omnidir))
    rays = np.random.default_rng(0).uniform((-1, -1, 0.2), 1, (200, 3))
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    expected = cv2.projectPoints(rays, np.zeros(3), np.array([0, 0, xi]), MATRIX, np.array(coefficients))[0][:, 0]
    assert through_lens(rig.cameras[0], rays)[0] - 0.5 == pytest.approx(expected, abs=0.3)


def test_scaramuzzas_polynomial_becomes_the_lens_that_it_was_fitted_to(rig_of):
    radii = np.linspace(1, 280, 200)
    behind = np.arctan2(-eucm_ahead((radii / 191) ** 2, 0.63, 1.04), radii / 191)
    terms = {f"p{power}": float(term) for power, term in enumerate(np.polyfit(behind, radii, 6)[::-1])}
    file = {"model_type": "scaramuzza", "image_width": 512, "image_height": 512, "inv_poly_parameters": terms}
    file["affine_parameters"] = {"ac": 1, "ad": 0, "ae": 0, "cx": 255, "cy": 257}
    assert worst_error_px(rig_of(file).cameras[0], 191, eucm_ahead, 0.63, 1.04) < 0.5


@settings(derandomize=True, deadline=None, max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 1000), st.sampled_from(["T_cn_cnm1", "T_cam_imu", "T_imu_cam"]))
def test_a_chains_cameras_stand_as_its_matrices_say(rig_of, seed, key):
    from_imu = np.tile(np.eye(4), (3, 1, 1))
    from_imu[:, :3, :3] = Rotation.random(3, random_state=seed).as_matrix()
    from_imu[:, :3, 3] = np.random.default_rng(seed).uniform(-0.4, 0.4, (3, 3))
    to_imu = np.linalg.inv(from_imu)
    matrices = {"T_cn_cnm1": from_imu @ np.roll(to_imu, 1, axis=0), "T_cam_imu": from_imu, "T_imu_cam": to_imu}[key]
    cameras = rig_of({f"cam{n}": KALIBR | {key: matrices[n].round(12).tolist()} for n in range(3)}).cameras
    assert [camera.name for camera in cameras] == ["cam0", "cam1", "cam2"]
    assert (cameras[0].mount.position_m, cameras[0].mount.yaw_deg, cameras[0].mount.roll_deg) == ((0, 0, 1.65), 0, 0)
    ours = np.array([optical_from_vehicle(camera) for camera in cameras])
    assert ours @ np.linalg.inv(ours[0]) == pytest.approx(from_imu @ to_imu[0], abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        HESAI,
        HESAI.replace("Azimuth\n", "Azimuth\n,deg,deg\n").replace("-", "\N{MINUS SIGN}"),
        "EEFF,1,1\n" + HESAI.replace("Channel", "Laser id") + "0f" * 32,
        HESAI.replace(",", ";").replace(".", ",").replace("\n", ";\r\n") + ";;;\r\n",
        '"Azimuth (deg)", "Elevation (deg)"\n1.25, 14.9\n0, 0\n-1, -24.5\n',
    ],
)
def test_hesais_beams_turn_clockwise_however_the_table_was_saved(rig_of, text):
    (lidar,) = rig_of(text).lidars
    assert (lidar.elevations_deg, lidar.azimuths_deg) == ((-24.5, 0, 14.9), (1, 0, -1.25))


@pytest.mark.parametrize(
    ("elevations", "azimuths", "beams"),
    [
        ([0, 9, 0, -9], [0, 3, 0, 3], (-9, 9)),
        ([0, 9, 0, -9], [1, 3, 1, 3], (-9, 9)),
        ([0, -9, 0, 0], [0, 3, 0, 3], (-9, 0)),
        ([9, 0, -9], [0, 0, 0], (-9, 0, 9)),
    ],
)
def test_channels_that_an_ouster_lacks_are_no_beams(rig_of, elevations, azimuths, beams):
    (lidar,) = rig_of(json.dumps({"beam_altitude_angles": elevations, "beam_azimuth_angles": azimuths})).lidars
    assert (lidar.elevations_deg, lidar.columns) == (beams, 1024)


def test_an_ousters_old_firmware_gives_its_columns_by_its_mode(rig_of):
    beams = {"beam_altitude_angles": [9, -9], "beam_azimuth_angles": [0, 0]}
    file = {"beam_intrinsics": beams, "config_params": {"lidar_mode": "512x20"}, "lidar_data_format": "error: unknown"}
    assert rig_of(json.dumps(file)).lidars[0].columns == 512


OMNI = KALIBR | {"camera_model": "omni", "intrinsics": [1.4, 500, 501, 322.5, 238]}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"cam0": KALIBR | {"camera_model": "cubemap"}}, "no camera model 'cubemap'"),
        ({"cam0": KALIBR | {"distortion_model": "division"}}, "no distortion model 'division'"),
        ({"cam0": OMNI | {"distortion_model": "equidistant"}}, "no omni camera with equidistant"),
        ({"cam0": OMNI | {"distortion_coeffs": [0, 0, 0.05, 0]}}, "cannot draw this omni model"),
        ({"cam0": OMNI | {"intrinsics": [-3, 500, 501, 322.5, 238]}}, "describe no lens"),
        ({"cam0": KALIBR | {"intrinsics": [0, 0, 0, 0]}}, "focal length must be over 0"),
        ({"cam0": KALIBR, "cam1": dict(KALIBR)}, "`T_cn_cnm1` is missing"),
        ({"cam0": KALIBR, "cam1": KALIBR | {"T_cn_cnm1": [[1] * 4] * 4}}, "not a turn and a shift"),
        (CAMODOCAL | {"model_type": "POLYFISHEYE"}, "no camera model 'POLYFISHEYE'"),
        ({"camera_matrix": MATRIX.tolist()}, "`distortion_coefficients` is missing"),
        (HESAI.replace("14.9,1.25", "14,9,1,25"), "this row has 5 values"),
        (HESAI.replace("14.9", "high"), "not 'high'"),
        (HESAI[:26], "no beams"),
        ("Camera.fx: 500\nCamera.fy: 500\n", "Kalibr and camodocal"),
        ("Channel,Fire time\n1,2.5\n", "Hesai's CSV"),
    ],
)
def test_what_cannot_be_read_is_named_and_never_called_cut_short(write, problems, content, words):
    write(content if isinstance(content, str) else yaml.dump(content), "calib", whole=True)
    (problem,) = problems("rig: calib\n")
    assert words in f"{problem.message} {problem.hint}" and "cut short" not in problem.hint


def test_a_rig_file_may_name_a_calibration_after_one_of_its_keys(write, rig_of):
    write(yaml.dump({"cam0": KALIBR}), "camera_matrix.yaml", whole=True)
    assert lens(rig_of("cameras: {front: {calibration: camera_matrix.yaml}}\n")) == FOUND
