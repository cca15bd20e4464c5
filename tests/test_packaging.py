import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from pedspec.backend.extras import install_hint

PROJECT = Path(__file__).parents[1]
PRESETS = """
import pedspec
from pedspec.spec.layers import PRESETS, presets
print(PRESETS)
for name in presets("benchmark"):
    print(*pedspec.validate(name), end="")
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(PROJECT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return folder / "site"


def files(root):
    return {path.relative_to(root) for path in root.rglob("*") if path.is_file() and "__pycache__" not in path.parts}


def test_the_wheel_holds_every_file_of_every_package_and_nothing_else(installed):
    expected = files(PROJECT / "backends") | {Path("pedspec", name) for name in files(PROJECT / "pedspec")}
    expected |= {Path("pedspec/presets/specs", name) for name in files(PROJECT / "specs")}
    assert {name for name in files(installed) if not name.parts[0].endswith(".dist-info")} == expected
    assert {".glsl", ".html", ".safetensors", ".typed", ".yaml"} <= {name.suffix for name in expected}


def test_the_wheel_names_and_carries_the_licence_of_its_agpl_part(installed):
    (wheel,) = metadata.distributions(path=[str(installed)])
    assert wheel.metadata["License-Expression"] == "Apache-2.0 AND AGPL-3.0-only"
    texts = [wheel.read_text(f"licenses/{name}") for name in wheel.metadata.get_all("License-File")]
    assert [text.split()[:2] for text in texts] == [["Apache", "License"], ["GNU", "AFFERO"]]


def test_every_benchmark_preset_loads_from_the_wheel(installed):
    environment = os.environ | {"PYTHONPATH": str(installed)}
    found = subprocess.check_output([sys.executable, "-c", PRESETS], cwd=installed, env=environment, text=True)
    assert found == f"{installed / 'pedspec/presets'}\n"


def test_an_extra_is_installed_by_the_names_of_its_packages():
    for extra, packages in tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ].items():
        assert all(re.match(r"[\w-]+", package)[0] in install_hint(extra, []) for package in packages)


def test_nothing_tells_a_user_to_fetch_pedspec_from_an_index():
    """Its name there may be anybody's. `pedspec[extra] @ URL` names its source."""
    by_name = re.compile(r"""(?:pip|uv tool|pipx) install (?:-\S+ )*['"]?pedspec(?![\w./-])(?!(?:\[\S*\])? @ )""")
    texts = [PROJECT / "README.md", *PROJECT.glob("docs/**/*.md")]
    texts += [path for part in ("pedspec", "backends", "examples") for path in (PROJECT / part).rglob("*")]
    readable = (path for path in texts if path.suffix in (".md", ".py", ".html", ".yaml", ".sh", ".sbatch"))
    assert [path for path in readable if by_name.search(path.read_text("utf-8"))] == []
