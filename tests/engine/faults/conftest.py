import shutil

import pytest

import pedspec
from tests import known_frames as known
from tests.compiling import workspace
from tests.known_frames import contents

# As small as can be, with a result of every kind.
SPEC = """\
pedspec: 1
splits:
  train: {frames: 5}
  val: {frames: 2, clips: {length: 2, speed: 2}}
  test: {frames: 1, variants: {skin_tone: dark}, quotas: {skin_tone: {light: 100%}}}
population:
  identities: 2
  textures: {backend: painted}
scenarios:
  - {use: school_zone, pedestrians: 1, distance: [4, 10], time: day, weather: overcast, riders: 0}
rig:
  cameras: {front: {size: [96, 64], fov: 60, position: [0, 0, 1.65]}}
  lidars: {top: {elevations: [-10, -7, -4], columns: 200, position: [0, 0, 1.73]}}
exports: [coco, yolo, kitti, depth]
"""


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """`SPEC`, compiled once: its `spec`, `cache` and `dataset`, and the dataset's `contents`."""
    with workspace(tmp_path_factory.mktemp("undisturbed"), SPEC) as made:
        pedspec.compile(made.spec, made.dataset, jobs=1)
    made.contents = contents(made.dataset)
    return made


@pytest.fixture
def spec(undisturbed):
    return undisturbed.spec


@pytest.fixture
def cache(undisturbed, tmp_path, monkeypatch):
    """This test's own copy of the full cache, as PEDSPEC_CACHE."""
    cache = shutil.copytree(undisturbed.cache, tmp_path / "cache", symlinks=True)
    monkeypatch.setenv("PEDSPEC_CACHE", str(cache))
    return cache


@pytest.fixture(scope="session")
def previous(tmp_path_factory):
    """An earlier version of the dataset: some of its files are to be replaced, and some removed."""
    return known.write(tmp_path_factory.mktemp("previous") / "dataset", exports=("coco", "yolo", "bdd100k"))


@pytest.fixture
def output(previous, tmp_path):
    """A directory that holds the previous version."""
    return shutil.copytree(previous, tmp_path / "out")
