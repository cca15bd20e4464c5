"""Run with `pytest` once this package is installed."""

import subprocess
import sys
from pathlib import Path

import pytest
from pedspec_face_folder import BACKEND

from pedspec.backend import registry
from pedspec.backend.contract.people import PEOPLE
from pedspec.backend.contract.texture import TextureContract
from pedspec.errors import InputError


class TestFolder(TextureContract):
    backend = BACKEND

    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def painted_folder(cls, tmp_path_factory: pytest.TempPathFactory) -> None:
        folder = tmp_path_factory.mktemp("faces")
        subprocess.run([sys.executable, "-m", "pedspec_painted", folder, "--count=240", "--size=128"], check=True)
        cls.options = {"path": str(folder), "size": 128}

    @pytest.mark.parametrize(
        ("row", "message"),
        [
            ("a.png,three,female,no", "labels.csv:2: cannot read"),
            ("a.png,30,female,no", "no face with age very_young"),
            ("a.png, 3, F, FALSE\r\n,,,", "a.png cannot be read"),
        ],
    )
    def test_what_is_wrong_with_a_folder_is_named(self, tmp_path: Path, row: str, message: str) -> None:
        (tmp_path / "labels.csv").write_text(f"File,Age,Sex,Beard\n{row}\n", "utf-8-sig")
        with pytest.raises(InputError, match=message):
            registry.create(BACKEND, self.setup_for(path=str(tmp_path))).faces(PEOPLE[:1])
