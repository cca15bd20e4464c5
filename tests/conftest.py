import gc
import os
import shutil
from contextlib import suppress
from pathlib import Path

import numpy  # noqa: F401
import PIL.Image
import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers
from threadpoolctl import threadpool_limits

import pedspec
from pedspec.engine.tasks.backends import share_props
from tests.compiling import SMALL_SPEC, new_cache, workspace

settings.register_profile("repeatable", derandomize=True, deadline=None)
settings.load_profile("repeatable")

# As in a worker. Threads change a product's last bits, and with them a pixel of what a test builds in this process.
threadpool_limits(1, "blas")

# The tests fill the cores themselves, and each worker takes seconds to start. A test that needs several asks for them.
os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")

PILLOW_OPEN = PIL.Image.open
# torch's optimisers import it, and that crashes once any test has loaded Mesa, whose LLVM is another version.
with suppress(ImportError):
    import triton  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """For the tests that choose no cache, so that none reads or writes the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PEDSPEC_CACHE", str(cache := new_cache(tmp_path_factory.mktemp("session") / "cache")))
        share_props(cache)
        yield


@pytest.fixture(scope="session")
def samples():
    """The folder of real sample data, which is not part of the repository."""
    folder = os.environ.get("PEDSPEC_SAMPLES")
    if not folder:
        pytest.skip("PEDSPEC_SAMPLES is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """`SMALL_SPEC`, compiled once: its `spec`, `cache`, `dataset` and `result`. Tests must not change them."""
    with workspace(tmp_path_factory.mktemp("small"), SMALL_SPEC) as made:
        made.result = pedspec.compile(made.spec, made.dataset, jobs=2)
    return made


@pytest.fixture
def warm_cache(small, tmp_path, monkeypatch):
    """This test's own copy of the cache in which `small` was compiled, as PEDSPEC_CACHE."""
    cache = shutil.copytree(small.cache, tmp_path / "cache", symlinks=True)
    monkeypatch.setenv("PEDSPEC_CACHE", str(cache))
    return cache


@pytest.fixture(scope="session", autouse=True)
def repeatable_examples():
    """Hypothesis draws constants from whichever of our modules are loaded, so its examples would follow the order of
    the tests and every edit of the source. No setting turns that off. Its own list of awkward values stays in use.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield


@pytest.fixture(scope="session", autouse=True)
def libraries_out_of_collections():
    """Every full collection of garbage would search all that the tests' modules have imported, torch among it."""
    gc.freeze()


@pytest.fixture(autouse=True)
def pillows_own_open(monkeypatch):
    """Importing Ultralytics replaces it for the whole process, and the replacement installs packages on a bad image."""
    monkeypatch.setattr(PIL.Image, "open", PILLOW_OPEN)


def pytest_addoption(parser):
    parser.addoption("--gpu", action="store_true", help="Run tests/gpu, which needs a CUDA GPU and its OpenGL driver.")
