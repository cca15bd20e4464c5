import json
import shutil

import pytest
from click.testing import CliRunner

from pedspec.cli import main
from tests.compiling import hashes


def compile_locked(spec, output, *arguments):
    return CliRunner().invoke(main, ["compile", str(spec), "-o", str(output), "--locked", *map(str, arguments)])


def test_the_same_inputs_compile_to_the_same_dataset(small, warm_cache, tmp_path):
    lock = shutil.copy(small.dataset / "pedspec.lock", tmp_path / "kept.lock")
    assert compile_locked(small.spec, tmp_path / "out", lock).exit_code == 0
    assert compile_locked(small.spec, tmp_path / "out").exit_code == 0
    assert hashes(tmp_path / "out") == hashes(small.dataset)


def test_a_changed_key_stops_the_compile_before_any_work(small, warm_cache, tmp_path):
    cached = hashes(warm_cache / "results")
    result = compile_locked(small.spec, tmp_path / "out", small.dataset, "--set", "population.quotas.age.old=20%")
    assert result.exit_code == 1
    assert "population.quotas.age.old: 13% → 20%" in result.stderr
    assert not (tmp_path / "out").exists()
    assert hashes(warm_cache / "results") == cached


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda lock: lock["backends"][0].update(version="0.0"), "backend painted: 0.0"),
        (lambda lock: lock.update(pedspec_version="0.0"), "pedspec: 0.0"),
        (lambda lock: lock["code"].update(lidar="old"), "lidar code: old"),
        (
            lambda lock: lock["inputs"].append({"name": "source a", "sha256": "1", "licence": "", "commercial": True}),
            "source a",
        ),
        (lambda lock: lock.clear(), "not a pedspec lock file"),
    ],
)
def test_any_other_input_that_differs_is_named(small, warm_cache, tmp_path, change, named):
    lock = json.loads((small.dataset / "pedspec.lock").read_text())
    change(lock)
    (tmp_path / "old.lock").write_text(json.dumps(lock))
    result = compile_locked(small.spec, tmp_path / "out", tmp_path / "old.lock")
    assert result.exit_code == 1
    assert named in result.stderr


def test_without_a_lock_nothing_is_compiled(small, warm_cache, tmp_path):
    result = compile_locked(small.spec, tmp_path / "out")
    assert (result.exit_code, (tmp_path / "out").exists()) == (1, False)
    assert "no lock file" in result.stderr
