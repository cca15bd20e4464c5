import json
from pathlib import Path

import pytest

import pedspec
from pedspec.backend import registry
from tests import stand_ins
from tests.compiling import new_cache

BASE = """\
benchmark: 1
data:
  sources:
    kitti: {path: kitti, split: {train: 50%, test: 50%}}
detector: {backend: flat}
rows:
  few: {mix: {kitti: 8}}
  more: {mix: {kitti: 20}, detector: {skill: 0.95}}
tests:
  street: {mix: {kitti: all}}
"""


class Folder:
    """A benchmark on a stand-in for KITTI of 60 frames in 30 drives, with a cache of its own."""

    def __init__(self, root):
        self.root, self.file, self.out = root, root / "bench.yaml", root / "out"
        stand_ins.kitti(root / "kitti", 60, drive_length=2)
        self.file.write_text(BASE)

    def bench(self, *overrides, **options):
        return pedspec.bench(self.file, self.out, overrides=overrides, **{"jobs": 1} | options)

    def plan(self, *overrides, **options):
        return pedspec.plan_benchmark(self.file, overrides=overrides, **options)

    def model(self, row, seed=0):
        return json.loads((self.out / f"weights/{row}.seed{seed}.json").read_text())


@pytest.fixture
def detectors(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    import fake_detector

    found = registry.backends() | {each.name: each for each in (fake_detector.FLAT, fake_detector.SOLID)}
    monkeypatch.setattr(registry, "_scan", lambda: (found, {}))


@pytest.fixture
def folder(tmp_path, monkeypatch, detectors):
    monkeypatch.setenv("PEDSPEC_CACHE", str(new_cache(tmp_path / "bench-cache")))
    return Folder(tmp_path)
