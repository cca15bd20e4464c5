from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

from pedspec.backend import registry
from pedspec.backend.declaration import Backend
from pedspec.backend.protocols import Setup
from pedspec.errors import PedspecError


@pytest.fixture
def third_parties(monkeypatch):
    targets = {"gone": "not_installed:BACKEND", "odd": "math:pi", "raster": "pedspec_raster:BACKEND"}
    entries = [EntryPoint(name, target, registry.GROUP) for name, target in targets.items()]
    monkeypatch.setattr(registry, "entries", lambda group: entries if group == registry.GROUP else [])
    monkeypatch.setattr(registry, "_scan_formats", registry._scan_formats.__wrapped__)
    monkeypatch.setattr(registry, "_scan", registry._scan.__wrapped__)


def test_a_broken_entry_point_leaves_the_others_working(third_parties):
    assert list(registry.backends()) == ["raster"]
    assert list(registry.broken()) == ["gone", "odd"]
    with pytest.raises(PedspecError, match="not_installed"):
        registry.find("camera", "gone")


def test_a_backend_is_found_only_as_its_own_kind():
    assert registry.find("camera", "raster").name == "raster"
    with pytest.raises(PedspecError, match=r"no texture backend 'raster' .*painted"):
        registry.find("texture", "raster")


def test_the_factory_gets_the_setup_unless_a_module_is_missing():
    setup = Setup({"size": 1}, Path())
    assert registry.create(Backend("a", "rays", "1", "copy:copy", "MIT", requires=("json.tool",)), setup) == setup
    with pytest.raises(PedspecError, match=r"needs not_installed\. Install what provides"):
        registry.create(Backend("a", "rays", "1", "copy:copy", "MIT", requires=("not_installed",), extra="more"), setup)
