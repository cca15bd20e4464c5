import os
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path
from unittest.mock import Mock

import pytest
import yaml
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import pedspec
from pedspec.cli import main
from pedspec.spec import tree
from pedspec.spec.repository import find_files, git

PROJECT = Path(__file__).parents[2]
SPEC = "pedspec: 1\nsplits: {train: {frames: 10}}\n"
FILES = {
    "specs/layer.yaml": "pedspec: 1\nscenarios: [my_street.yaml]\n",
    "specs/my_street.yaml": "use: school_zone\npedestrians: 3\n",
    "specs/école 1.yaml": "\ufeffextends: layer.yaml\r\nsplits: {train: {frames: 10}}\r\n",
    "specs/plain.yml": SPEC + "sources: {kitti: {path: /data/kitti}}\n",
    "specs/old.yaml": SPEC,
    ".yamllint.yaml": "extends: default\n",
}


def commit(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).unlink() if text is None else Path(name).write_text(text)
    git("add", "--all")
    git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "specs")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    (tmp_path / "team").mkdir()
    monkeypatch.chdir(tmp_path / "team")
    git("init", "--initial-branch=main")
    commit(FILES)
    return tmp_path / "team"


def names(*paths):
    return [path.name for path in find_files(paths).specs]


def test_specs_are_told_from_layers_scenarios_and_other_yaml(repository):
    assert names() == ["old.yaml", "plain.yml", "école 1.yaml"]
    assert names("specs", ":!*.yml") == ["old.yaml", "école 1.yaml"]
    assert names(".yamllint.yaml") == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_wrong_spec_that_powershell_saved_is_not_passed_over(repository, newline):
    Path("specs/old.yaml").write_text(SPEC + "sead: 1\n", "utf-16", newline=newline)
    result = CliRunner().invoke(main, ["ci"])
    assert result.exit_code == 1
    assert "specs/old.yaml:3:1" in result.stdout


def test_a_changed_scenario_checks_the_specs_that_use_it(repository):
    Path("specs/my_street.yaml").write_text("use: school_zone\npedestrains: 3\n")
    result = CliRunner().invoke(main, ["ci", "--", "specs/my_street.yaml"])
    assert result.exit_code == 1
    assert "specs/my_street.yaml:2:1" in result.stdout
    assert "plain" not in result.stdout


def test_benchmarks_are_told_from_their_layers_and_from_other_programs_files(repository):
    commit(
        {
            "bench/common.yaml": "benchmark: 1\ndata: data.yaml\ndetector: {backend: second}\n",
            "bench/data.yaml": "pedspec: 1\nscenarios: [crosswalk]\n",
            "bench/own.yaml": "extends: common.yaml\nrows: {a: {frames: 9}}\ntests: {b: {frames: 9}}\n",
            "bench/preset.yaml": "extends: smoke  # as it is\n",
            "bench/other.yaml": "extends: smoke.yaml\n",
            ".gitlab-ci.yml": "benchmark:\n  script: make\n",
        }
    )
    assert find_files(["bench", ".gitlab-ci.yml"]) == ([], [Path("bench/own.yaml"), Path("bench/preset.yaml")])
    Path("bench/data.yaml").write_text("pedspec: 1\nscenarios: [crosswlak]\n")
    result = CliRunner().invoke(main, ["ci", "bench/data.yaml"])
    assert result.exit_code == 1
    assert "bench/data.yaml:2:13" in result.stdout and "bench/own.yaml: 1 problem" in result.stdout


def test_a_light_install_is_asked_for_no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setitem(sys.modules, "ultralytics", None)
    assert pedspec.validate("smoke") == ()


@pytest.mark.parametrize("head", ["pedspec: 1", "extends: smoke"])
def test_validate_reads_each_file_once(tmp_path, monkeypatch, head):
    (tmp_path / "base.yaml").write_text(SPEC if head in SPEC else head)
    (tmp_path / "own.yaml").write_text("extends: base.yaml")
    monkeypatch.setattr(tree, "read_source", reading := Mock(wraps=tree.read_source))
    assert pedspec.validate(tmp_path / "own.yaml") == ()
    read = [call.args[0].name for call in reading.call_args_list]
    assert (read.count("own.yaml"), read.count("base.yaml")) == (1, 1)


def test_the_action_annotates_and_summarises_from_a_shallow_checkout(repository, tmp_path):
    git("switch", "--create", "topic")
    commit(
        {
            "specs/my_street.yaml": "use: school_zone\npedestrians: 4\n",
            "specs/old.yaml": None,
            "specs/new.yaml": SPEC,
            "specs/$(wrong).yaml": SPEC + "sead: 1\n",
        }
    )
    git("clone", "--depth=1", repository.as_uri(), str(tmp_path / "checkout"))
    (tmp_path / "pedspec").mkdir()
    (tmp_path / "pedspec/bin").symlink_to(Path(sys.executable).parent)
    steps = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    environment = {
        "SPECS": "specs\n\n",
        "BASE": "main",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
    }
    command = ["bash", "-eo", "pipefail", "-c", steps[-1]["run"]]
    done = subprocess.run(
        command, cwd=tmp_path / "checkout", env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stdout.startswith("::error file=specs/$(wrong).yaml,line=3,col=1::unknown key 'sead'")
    summary = (tmp_path / "summary").read_text()
    for expected in (
        "scenarios.0.pedestrians",
        "10 of 10 synthetic frames",
        "Removed.",
        "New,",
        "Invalid",
        "1 spec unch",
    ):
        assert expected in summary


def test_each_step_of_the_action_lets_its_python_find_libpython(tmp_path):
    """This Python and this pedspec stop, with status 7, at the first call that could have loaded it."""
    (tmp_path / "python/lib").mkdir(parents=True)
    (tmp_path / "python/lib/libpython.so").touch()
    for program in (tmp_path / "python/bin/python", tmp_path / "pedspec/bin/pedspec"):
        program.parent.mkdir(parents=True)
        program.write_text('#!/bin/sh\ntest -f "${LD_LIBRARY_PATH%%:*}/libpython.so" && exit 7\n')
        program.chmod(0o755)
    for step in yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"][1:]:
        assert "python-path" in step["env"]["PYTHON"]
        environment = {"PYTHON": str(tmp_path / "python/bin/python"), "RUNNER_TEMP": str(tmp_path)}
        assert subprocess.run(["bash", "-ec", step["run"]], env=os.environ | environment).returncode == 7


def test_the_summary_calls_a_spec_invalid_whose_groups_have_no_room(repository):
    crowded = "scenarios: [{pedestrians: [1, 3]}]\npopulation: {quotas: {group: {in_group: 99%}}}\n"
    Path("specs/old.yaml").write_text(SPEC + crowded)
    result = CliRunner().invoke(main, ["ci", "specs/old.yaml", "--base", "main"])
    assert result.exit_code == 1
    assert "**Invalid: 1 problem.**" in result.stdout


def closure(name):
    needed = (Requirement(text) for text in metadata.requires(name) or ())
    own = (need.name for need in needed if not need.marker or need.marker.evaluate({"extra": ""}))
    return {canonicalize_name(name)}.union(*map(closure, own))


def test_the_light_installs_agree_with_the_full_one():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())
    assert set(project["dependency-groups"]["light"]) < set(project["project"]["dependencies"])
    (hook,) = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    option, *listed = hook["additional_dependencies"]
    packages = {name for name in listed if ";" not in name}
    assert option == "--no-deps"
    assert set().union(*map(closure, packages)) == packages


def test_the_hook_has_all_that_the_heaviest_validate_imports(tmp_path):
    spec = tmp_path / "spec.yaml"
    spec.write_text("{pedspec: 1, splits: {train: {frames: 20}}, population: {quotas: {group: {holding_hands: 10%}}}}")
    script = (
        "import sys; sys.modules['idna'] = None;"  # which jsonschema uses only if it is there
        "before = set(sys.modules); import pedspec, pedspec.cli.ci;"
        "assert not pedspec.validate(sys.argv[1]) + pedspec.validate('paper-2d'); print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, spec], text=True).split()
    (hook,) = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    known = metadata.packages_distributions()
    used = {canonicalize_name(name) for module in loaded for name in known.get(module, ())}
    assert "numpy" in used
    assert used - {"pedspec"} <= set(hook["additional_dependencies"])


def test_the_light_install_has_all_that_plan_diff_and_ci_import(repository):
    light = tomllib.loads((PROJECT / "pyproject.toml").read_text())["dependency-groups"]["light"]
    installed = {"pedspec"}.union(*(closure(Requirement(text).name) for text in light))
    known = metadata.packages_distributions()
    absent = [module for module, homes in known.items() if installed.isdisjoint(map(canonicalize_name, homes))]
    script = """if True:
        import sys
        sys.modules |= dict.fromkeys(set(sys.argv[1:]) - sys.stdlib_module_names)
        from pedspec.cli import main
        for line in ("plan specs/old.yaml", "diff specs/old.yaml specs/old.yaml --format html", "ci --base main"):
            assert not main(line.split(), standalone_mode=False), line
    """
    done = subprocess.run([sys.executable, "-c", script, *absent], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
