import subprocess
import sys

import pytest

import pedspec
from pedspec.engine.costs.estimate import Estimator
from pedspec.engine.costs.totals import Cost, CostTotals
from pedspec.engine.costs.workload import task_bytes, task_seconds

STAGES = ("texture", "asset", "scene", "camera", "lidar", "labels")
OTHER = ["rig.cameras.front.size=[1920, 1080]", "rig.lidars.top.model=vlp16", "scenarios.0.pedestrians=12"]


def size(root):
    return sum({path.stat().st_ino: path.stat().st_size for path in root.rglob("*") if path.is_file()}.values())


def test_disk_is_foretold_by_a_machine_that_has_compiled_nothing(small, tmp_path, monkeypatch):
    monkeypatch.setenv("PEDSPEC_CACHE", str(tmp_path))
    forecast = pedspec.plan(small.spec)
    assert forecast.cache_bytes == pytest.approx(size(small.cache / "results"), rel=0.3)
    assert forecast.dataset_bytes == pytest.approx(size(small.dataset), rel=0.3)


def test_shared_faces_are_counted_once_and_another_spec_s_disk_is_foretold(small, warm_cache, tmp_path):
    other = [
        "population.textures.faces=1",
        "rig.cameras.front.size=[300, 200]",
        "render.format=jpeg",
        "splits.val=null",
    ]
    forecast, before = pedspec.plan(small.spec, overrides=other), size(warm_cache / "results")
    result = pedspec.compile(small.spec, tmp_path / "out", overrides=other, jobs=1)
    assert forecast.stages == result.stages
    assert result.stages["texture"].cached == 0
    assert pedspec.plan(small.spec, overrides=other).stages["texture"].run == 0
    assert forecast.cache_bytes == pytest.approx(size(warm_cache / "results") - before, rel=0.3)
    assert forecast.dataset_bytes == pytest.approx(size(tmp_path / "out"), rel=0.3)


def totals(spec, tasks, slowness, first_s=0):
    made = CostTotals()
    for stage in STAGES:
        seconds, size = (sum(terms.values()) for terms in (task_seconds(spec, stage, tasks), task_bytes(spec, stage)))
        made.add(Cost(stage, seconds * slowness + first_s * (task == 0), round(size * 2)) for task in range(tasks))
    return made


def test_a_slower_machine_and_larger_results_carry_over_to_another_spec_but_a_slow_first_task_does_not(small, tmp_path):
    spec, other = pedspec.load_spec(small.spec), pedspec.load_spec(small.spec, OTHER)
    tasks, usual = dict.fromkeys([*STAGES, "export"], 5000), Estimator(tmp_path, other)
    Estimator(tmp_path, spec).learn(totals(spec, 2000, slowness=3, first_s=500), jobs=1, local=True)
    taught = Estimator(tmp_path, other)
    assert taught.seconds(tasks, 1) / usual.seconds(tasks, 1) == pytest.approx(3, rel=0.05)
    assert taught.cache_bytes(tasks) / usual.cache_bytes(tasks) == pytest.approx(2, rel=0.1)


def test_a_cluster_s_times_are_not_taken_for_this_machine_s(small, tmp_path):
    spec, tasks = pedspec.load_spec(small.spec), dict.fromkeys(STAGES, 5000)
    usual = Estimator(tmp_path, spec).seconds(tasks, 1)
    Estimator(tmp_path, spec).learn(totals(spec, 100, slowness=3), jobs=1, local=False)
    assert Estimator(tmp_path, spec).seconds(tasks, 1) == usual


def test_jobs_help_only_up_to_the_cores_and_to_what_the_driver_can_export(small, tmp_path, monkeypatch):
    estimator = Estimator(tmp_path, pedspec.load_spec(small.spec))
    tasks = dict.fromkeys(("scene", "camera", "lidar", "labels", "export"), 100_000)
    monkeypatch.setattr("loky.cpu_count", lambda: 4)
    one, four, eight = (estimator.seconds(tasks, jobs) for jobs in (1, 4, 8))
    assert 3 < one / four <= 4
    assert eight >= four
    monkeypatch.setattr("loky.cpu_count", lambda: 1000)
    assert estimator.seconds(tasks, 1000) == pytest.approx(estimator.seconds({"export": 100_000}, 1000), rel=0.05)


def test_plan_runs_in_the_light_install(small):
    absent = "sys.modules.update(dict.fromkeys(['loky', 'filelock', 'PIL', 'cv2', 'scipy', 'safetensors']))"
    script = f"import sys; {absent}; from pedspec.cli import main; main(['plan', sys.argv[1]])"
    assert b"The dataset takes" in subprocess.check_output([sys.executable, "-c", script, small.spec])
