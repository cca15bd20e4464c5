import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import pedspec
from pedspec.backend import registry
from pedspec.cli import main
from pedspec.errors import InputError, PedspecError
from tests.checkers import kitti_problems, quota_problems
from tests.compiling import hashes, new_cache, with_cache


def ran(result):
    return {stage: count.run for stage, count in result.stages.items() if count.run}


def test_quotas_counted_from_coco_are_within_one_pedestrian(small):
    asked = {"age": {"very_young": 0.37, "old": 0.13}, "sex": {"female": 0.63}, "skin_tone": {"dark": 1 / 6}}
    assert quota_problems(small.dataset, "train", asked) == quota_problems(small.dataset, "val", asked) == []
    assert pedspec.verify(small.dataset).ok


def test_kitti_boxes_points_and_pixels_agree(small):
    assert kitti_problems(small.dataset) == []


def test_everyone_planned_is_labelled_and_nobody_is_in_two_splits(small):
    people = [
        (frame.split, one) for frame in pedspec.open_dataset(small.dataset).frames() for one in frame.labels.people
    ]
    assert len(people) == small.result.pedestrians
    for _, person in people:
        seen = person.sightings["front"]
        assert not seen.ignore
        assert seen.visibility >= 0.15
        assert seen.box[3] - seen.box[1] >= 12
        assert 5 <= person.distance_m <= 25
    train, val = ({one.identity.seed for split, one in people if split == name} for name in ("train", "val"))
    assert not train & val


def test_second_compile_runs_nothing(small, warm_cache):
    assert ran(pedspec.compile(small.spec, small.dataset)) == {}


def test_export_change_runs_no_sensor(small, warm_cache, tmp_path):
    assert ran(pedspec.compile(small.spec, tmp_path / "out", overrides=["exports=[yolo]"])) == {"export": 7}


def test_more_frames_run_only_the_new_ones_as_the_plan_foretells(small, warm_cache, tmp_path):
    more = ["splits.train.frames=7"]
    foretold = pedspec.plan(small.spec, overrides=more).stages
    result = pedspec.compile(small.spec, tmp_path / "out", overrides=more, jobs=1)
    assert result.stages == foretold
    assert [result.stages[stage].run for stage in ("scene", "camera", "lidar", "labels")] == [2, 2, 2, 2]
    old, new = hashes(small.dataset / "frames"), hashes(tmp_path / "out" / "frames")
    assert old.items() < new.items()


def test_lidar_noise_change_renders_no_image(small, warm_cache, tmp_path):
    result = pedspec.compile(small.spec, tmp_path / "out", overrides=["rig.lidars.top.noise=0.06"], jobs=1)
    assert ran(result) == {"lidar": 7, "labels": 7, "export": 7}
    assert kitti_problems(tmp_path / "out") == []


def test_light_and_weather_that_nobody_dresses_for_move_nobody(small, warm_cache, tmp_path):
    dark = [
        f"scenarios.{index}.{key}" for index in (0, 1) for key in ("time={night: 100%}", "weather={overcast: 100%}")
    ]
    result = pedspec.compile(small.spec, tmp_path / "out", overrides=dark, jobs=1)
    assert ran(result).keys() == {"camera", "lidar", "labels", "export"}
    assert hashes(tmp_path / "out" / "yolo" / "labels") == hashes(small.dataset / "yolo" / "labels") != {}
    assert kitti_problems(tmp_path / "out") == []


def test_killed_compile_resumes_to_the_same_bytes_with_other_jobs(small, tmp_path):
    cache, output = new_cache(tmp_path / "cache"), tmp_path / "out"
    command = [sys.executable, "-m", "pedspec", "compile", small.spec, "-o", output, "--jobs", "1", "--json"]
    with subprocess.Popen(command, env=with_cache(cache)) as first:
        while first.poll() is None and sum(path.name.isalnum() for path in cache.glob("results/camera/*/*")) < 2:
            time.sleep(0.01)
        first.kill()
    assert CliRunner().invoke(main, ["verify", str(output)]).exit_code == 1
    stages = json.loads(subprocess.check_output(command, env=with_cache(cache)))["stages"]
    assert stages["camera"]["cached"] >= 2
    assert stages["camera"]["cached"] + stages["camera"]["run"] == 7
    assert hashes(output) == hashes(small.dataset)


def test_every_camera_labels_whom_it_sees(small, warm_cache, tmp_path):
    cameras = [
        "rig.cameras.twin={size: [620, 188], fov: 81, position: [0, 0, 1.65]}",
        "rig.cameras.rear={size: [64, 64], fov: 60, position: [0, 0, 1.65], rotation: {yaw: 180}}",
    ]
    result = pedspec.compile(small.spec, tmp_path / "out", overrides=cameras, jobs=1)
    assert ran(result) == {"scene": 7, "camera": 21, "lidar": 7, "labels": 7, "export": 7}
    people = [person for frame in pedspec.open_dataset(tmp_path / "out").frames() for person in frame.labels.people]
    assert {person.primary_camera for person in people} == {"front", "rear"}
    for person in people:
        assert person.sightings.get("front") == person.sightings.get("twin")


def test_lidar_alone_labels_everyone_whatever_the_dropout(small, warm_cache, tmp_path):
    rig = "rig: {lidars: {top: {model: hdl64e, position: [0, 0, 1.73], dropout: 90%}}}"
    spec = tmp_path / "lidar.yaml"
    spec.write_text(small.spec.read_text().partition("rig:")[0] + rig)
    result = pedspec.compile(spec, tmp_path / "out", jobs=1)
    frames = pedspec.open_dataset(tmp_path / "out").frames()
    points = [person.lidar_points["top"] for frame in frames for person in frame.labels.people]
    assert len(points) == result.pedestrians
    assert min(points) >= 5


def test_scenario_that_cannot_fit_names_the_setting_and_keeps_the_last_version(small, warm_cache, tmp_path):
    output = shutil.copytree(small.dataset, tmp_path / "out")
    crowded = ["scenarios.0.pedestrians=18", "scenarios.0.distance=[5, 5.2]"]
    with pytest.raises(InputError, match=r"(?s)spec\.yaml:13:.*`pedestrians`"):
        pedspec.compile(small.spec, output, overrides=crowded, jobs=1)
    assert hashes(output) == hashes(small.dataset)


def test_preview_of_compiled_frames_is_a_picture(small, warm_cache, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("preview.png").write_text("the user's own")
    result = CliRunner().invoke(main, ["preview", str(small.spec), "--frames", "2", "--jobs", "1"])
    assert (result.exit_code, result.stdout) == (0, "preview-2.png\n")
    assert Path("preview.png").read_text() == "the user's own"
    assert np.fromfile("preview-2.png", np.uint8)[1:4].tobytes() == b"PNG"


def test_one_override_needs_no_list(small):
    assert pedspec.load_spec(small.spec, "seed=12").seed == 12


def test_plan_imports_nothing_heavy(small):
    heavy = "{'torch', 'numba', 'moderngl', 'cv2', 'scipy', 'sklearn', 'anny'}"
    script = f"import sys, pedspec.cli.plan as p; p.plan(sys.argv[1]); print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script, small.spec], env=with_cache(small.cache)) == b"[]\n"


def test_doctor_names_the_device_of_each_backend(small, warm_cache):
    result = CliRunner().invoke(main, ["doctor", "--json"])
    notes = {backend["name"]: backend["note"] for backend in json.loads(result.stdout)["backends"]}
    assert result.exit_code == 0, notes
    assert notes["raster"] == small.result.devices["camera"]


def test_doctor_calls_a_backend_without_its_extra_neither_ok_nor_a_fault(monkeypatch):
    absent = replace(registry.backends()["painted"], requires=("no_such_module",), extra="faces")
    monkeypatch.setattr(registry, "backends", lambda: {"painted": absent})
    result = CliRunner().invoke(main, ["doctor"])
    assert result.exit_code == 0
    assert result.stdout.splitlines()[-1].split()[:5] == ["-", "texture", "painted", "needs", "no_such_module."]


@pytest.mark.parametrize("command", ["compile", "preview", "doctor"])
def test_cache_that_cannot_be_written_names_its_variable(small, tmp_path, command):
    arguments = [] if command == "doctor" else [str(small.spec), "-o", str(tmp_path / "out.png")]
    result = CliRunner().invoke(main, [command, *arguments], env={"PEDSPEC_CACHE": str(small.spec / "cache")})
    assert result.exit_code == 2
    assert "Set PEDSPEC_CACHE" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_tilde_is_the_home_folder_and_an_empty_output_is_refused(small, warm_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    shutil.copy(small.spec, tmp_path / "spec.yaml")
    assert pedspec.compile("~/spec.yaml", "~/out").output == pedspec.open_dataset("~/out").root == tmp_path / "out"
    assert pedspec.verify("~/out").ok
    assert pedspec.init(output="~/new.yaml") == tmp_path / "new.yaml"
    with pytest.raises(PedspecError, match="empty"):
        pedspec.compile("~/spec.yaml", "")
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("scenario", "named"),
    [
        ("zones: between_cars, street: {parking: 0%}", "street.parking"),
        ("zones: crossing, distance: [5, 12], street: {crossing_distance: 30}", "street.crossing_distance"),
    ],
)
def test_zone_that_is_not_in_view_names_the_street_rule(small, warm_cache, tmp_path, scenario, named):
    overrides = [f"scenarios.0={{use: school_zone, pedestrians: [3, 6], riders: 0, {scenario}}}"]
    with pytest.raises(InputError, match=named):
        pedspec.compile(small.spec, tmp_path / "out", overrides=overrides, jobs=1)
