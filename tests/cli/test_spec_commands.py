import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from pedspec.cli import main

WRONG = "pedspec: 1\nsplits: {train: {frames: 1}}\npopulation: {quotas: {age: {old: 70%, young: 40%}}}\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_init_writes_a_valid_spec_and_never_overwrites(run):
    assert run("init", "crosswalk").stdout == "crosswalk.yaml\n"
    assert run("validate", "crosswalk.yaml").exit_code == 0
    Path("crosswalk.yaml").write_text("mine")
    again = run("init", "crosswalk")
    assert (again.exit_code, Path("crosswalk.yaml").read_text()) == (2, "mine")
    assert "exists already" in again.stderr
    assert "school_zone" in run("init", "nowhere").stderr


def test_a_misspelt_command_gets_a_suggestion(run):
    result = run("complie", "spec.yaml")
    assert result.exit_code == 2
    assert "Did you mean compile?" in result.stderr


def test_validate_reports_in_each_format(run):
    Path("a,b.yaml").write_text(WRONG)
    text, as_json, github = (run("validate", "a,b.yaml", "--format", style) for style in ("text", "json", "github"))
    assert (text.exit_code, as_json.exit_code, github.exit_code) == (1, 1, 1)
    assert text.stdout.startswith("a,b.yaml:3:28: age shares add up to 110%\n")
    (problem,) = json.loads(as_json.stdout)["diagnostics"]
    assert (problem["file"], problem["line"], problem["column"]) == ("a,b.yaml", 3, 28)
    assert github.stdout.startswith("::error file=a%2Cb.yaml,line=3,col=28::age shares add up to 110%25%0ALower")
    assert run("validate", "a,b.yaml", "--set", "population.quotas.age.old=10%").exit_code == 0


def test_a_missing_spec_exits_2_and_the_others_are_still_checked(run):
    Path("wrong.yaml").write_text(WRONG)
    result = run("validate", "gone.yaml", "wrong.yaml")
    assert (result.exit_code, result.stderr) == (2, "gone.yaml: No such file or directory\n")
    assert "110%" in result.stdout


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "Interrupted.\n"),
        (OSError(28, "No space left", "a.yaml"), 2, "a.yaml: No space left\n"),
    ],
)
def test_an_interruption_or_a_full_disk_is_one_line(run, monkeypatch, error, status, message):
    def fail(*arguments):
        raise error

    monkeypatch.setattr("pedspec.cli.init.init", fail)
    result = run("init")
    assert (result.exit_code, result.stderr) == (status, message)


def test_validate_runs_without_any_heavy_package(run):
    run("init")
    heavy = ["numpy", "torch", "numba", "moderngl", "anny", "cv2", "rich", "jinja2", "msgspec", "scipy"]
    code = f"import sys; sys.modules.update(dict.fromkeys({heavy})); from pedspec.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", code, "validate", "school_zone.yaml"], capture_output=True, text=True
    )
    assert result.stdout == "school_zone.yaml: ok\n", result.stderr
