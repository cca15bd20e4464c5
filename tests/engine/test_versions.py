import shutil
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

import pedspec
from pedspec.engine.keys.code import module_file, reachable
from pedspec.engine.keys.versions import stage_files

PACKAGE = Path(pedspec.__file__).parent


def test_a_stage_holds_every_module_that_a_parser_finds_it_to_import():
    graph = grimp.build_graph("pedspec", exclude_type_checking_imports=True, cache_dir=None)
    file_of = {module: module_file(module, {"pedspec": PACKAGE}) for module in graph.modules}
    stages = stage_files()
    hubs = set.intersection(*stages.values()) | {PACKAGE / "__init__.py"}
    for stage, files in stages.items():
        for module in (module for module, file in file_of.items() if file in files - hubs):
            missed = {file_of[other] for other in graph.find_modules_directly_imported_by(module)} - files
            assert not missed, f"{module}, in the {stage} stage"


def test_every_data_file_of_the_simulation_belongs_to_a_stage_before_the_export():
    hashed = set().union(*(files for stage, files in stage_files().items() if stage != "export"))
    parts = ("assets", "people", "scene", "sensors", "layout")
    data = {path for part in parts for path in (PACKAGE / part).rglob("*.*") if path.suffix not in (".py", ".pyc")}
    assert data and data <= hashed


@pytest.mark.parametrize(
    "line",
    [
        "import os, kit.parts.b as b",
        "from kit.parts import (\n    a,\n    b,\n)",
        "def late():\n    from .b import thing",
        "from . import b",
        "from ..parts.b import thing",
        "import_module('kit.parts.b')",
    ],
)
def test_every_way_to_import_is_followed_and_on_to_the_data(tmp_path, line):
    files = {"a.py": line, "b.py": "table('sizes')", "c.py": "", "sizes.yaml": "", "other.yaml": ""}
    files["a.py"] += "\nif TYPE_CHECKING:\n    from kit.parts import c\n"
    (tmp_path / "parts").mkdir()
    for name, text in files.items():
        (tmp_path / "parts" / name).write_text(text)
    assert {path.name for path in reachable([tmp_path / "parts/a.py"], {"kit": tmp_path})} == {
        "a.py",
        "b.py",
        "sizes.yaml",
    }


def test_an_edit_reruns_the_stages_that_use_the_file_though_no_list_names_it(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "pedspec")
    for importer, name in (("sensors/lidar.py", "new_for_lidar"), ("worker/tasks.py", "new_for_tasks")):
        with (copy / importer).open("a") as file:
            file.write(f"from pedspec.{name} import thing\n")

    def versions(**edits):
        for name, text in edits.items():
            (copy / f"{name}.py").write_text(text)
        script = (
            "from pedspec.engine.keys import versions as v; print({s: v._core_version(s) for s in v.stage_files()})"
        )
        return eval(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))

    first = versions(new_for_lidar="", new_for_tasks="")
    second, third = versions(new_for_lidar="1"), versions(new_for_tasks="1")
    assert {stage for stage in first if first[stage] != second[stage]} == {"lidar", "labels", "export"}
    assert all(second[stage] != third[stage] for stage in first)
