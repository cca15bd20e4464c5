import pytest

from pedspec.planner.plan import make_plan
from pedspec.spec.load import load_spec


@pytest.fixture
def plan(tmp_path):
    path = tmp_path / "spec.yaml"
    path.write_text("pedspec: 1\nsplits: {train: {frames: 300}, val: {frames: 3}}\n")
    return lambda *overrides: make_plan(load_spec(path, overrides))
