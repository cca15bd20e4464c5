import pytest

from tests import known_frames as known


@pytest.fixture(autouse=True)
def small_reports(monkeypatch):
    """Drawing the report's pictures is most of the time that a tiny dataset takes."""
    monkeypatch.setattr("pedspec.dataset.report.page.TILE_WIDTH_PX", 120)


@pytest.fixture
def root(tmp_path):
    return known.write(tmp_path / "out")
