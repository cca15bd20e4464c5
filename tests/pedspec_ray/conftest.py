import os
import shutil

import pytest

from pedspec.model.stages import FRAME_STAGES
from tests.clusters import TOKEN


@pytest.fixture(autouse=True)
def no_ray_of_the_users(monkeypatch):
    for name in [name for name in os.environ if name.startswith("RAY_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("RAY_AUTH_TOKEN", TOKEN)


@pytest.fixture
def people_only(warm_cache):
    """A cache that holds `small`'s faces and figures, and none of its frames."""
    for stage in FRAME_STAGES:
        shutil.rmtree(warm_cache / "results" / stage, ignore_errors=True)
    return warm_cache
