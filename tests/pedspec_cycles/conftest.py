import pytest

from pedspec.backend import registry
from pedspec.backend.protocols import Setup
from pedspec_cycles import BACKEND
from pedspec_cycles.renderer import Renderer


@pytest.fixture(scope="package")
def renderer(tmp_path_factory):
    """One Blender for all these tests, which skip where there is none."""
    if registry.missing(BACKEND):
        pytest.skip("bpy is not installed, and PEDSPEC_BPY_PYTHON is not set")
    made = Renderer(Setup({"device": "cpu"}, tmp_path_factory.mktemp("cycles")))
    yield made
    made.close()
