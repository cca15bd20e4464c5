import pytest

from pedspec.backend import registry
from pedspec.planner.validation import validate
from pedspec.spec.load import load_spec

MINIMAL = "pedspec: 1\nsplits: {train: {frames: 10}}\n"


@pytest.fixture
def write(tmp_path):
    """Writes a file; a spec gets the two lines that every spec needs, unless it is `whole`."""

    def write(text, name="spec.yaml", whole=False):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text if whole else MINIMAL + text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def load(write):
    return lambda text="", *overrides: load_spec(write(text), overrides)


@pytest.fixture
def problems(write):
    return lambda text="", *overrides: validate(write(text), overrides)


@pytest.fixture
def install(monkeypatch):
    def install(backend):
        found = registry.backends() | {backend.name: backend}
        monkeypatch.setattr(registry, "_scan", lambda: (found, {}))

    return install
