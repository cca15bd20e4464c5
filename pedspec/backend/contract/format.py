"""What a format promises: a light declaration, the same files for the same frames, and that they read back."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

from pedspec.backend import registry
from pedspec.backend.codecs import decode_image
from pedspec.backend.contract.base import require_light
from pedspec.backend.contract.blocks import write_blocks
from pedspec.backend.declaration import Format
from pedspec.dataset.read import open_dataset
from pedspec.dataset.verify import verify
from pedspec.formats.sources.files import SourceFiles, open_hash_cache
from pedspec.formats.sources.index import read_index
from pedspec.model.frame import Frame
from pedspec.spec.sources import plain_source

_FRAMES = {"train": 3, "val": 2}


class FormatContract:
    """A subclass whose name starts with `Test` names its `format`."""

    format: ClassVar[Format]

    @pytest.fixture
    def written(self, tmp_path: Path) -> Path:
        if not self.format.writer:
            pytest.skip(f"{self.format.name} has no writer")
        return write_blocks(tmp_path / "dataset", _FRAMES, [self.format.name])

    def test_it_is_installed_under_its_name_and_imports_nothing_heavy(self) -> None:
        name = self.format.name
        assert registry.formats().get(name) == self.format, f"no entry point gives this {name}: {registry.broken()}"
        require_light(registry.format_entry(name))

    def test_the_same_frames_give_the_same_files(self, written: Path, tmp_path: Path) -> None:
        assert verify(written).ok and any((written / self.format.name).iterdir())
        again = write_blocks(tmp_path / "again", _FRAMES, [self.format.name])
        assert open_dataset(again).lock == open_dataset(written).lock, "look for a clock, a path or a set's order"

    def test_what_is_written_reads_back(self, written: Path, tmp_path: Path) -> None:
        if not self.format.reader:
            pytest.skip(f"{self.format.name} has no reader")
        index = read_index(plain_source("written", self.format.name, written / self.format.name))
        with open_hash_cache(tmp_path / "hashes") as hashes:
            files = SourceFiles(index.root, hashes)
            found = _by_picture(filter(None, (index.reader.frame(record, files) for record in index.records)))
        for picture, frame in _by_picture(open_dataset(written).frames()).items():
            assert picture in found, f"the picture of frame {frame.id} does not come back"
            for kind, tolerance in (("2d", 0.05), ("3d", 0.02)):  # in pixels, and in metres
                if kind in self.format.boxes:
                    np.testing.assert_allclose(_boxes(found[picture], kind), _boxes(frame, kind), atol=tolerance)


def _by_picture(frames: Iterable[Frame]) -> dict[bytes, Frame]:
    return {decode_image(image).tobytes(): frame for frame in frames for image in frame.images.values()}


def _boxes(frame: Frame, kind: str) -> list[tuple[float, ...]]:
    """Of a 3D box, its size, since each format has an origin of its own."""
    if kind == "3d":
        return sorted(person.box3d.size_m for person in frame.labels.people if person.box3d)
    return sorted(seen.box for person in frame.labels.people for seen in person.sightings.values())
