import importlib
import sys

import pytest

from pedspec_numba.caching import checked_cache

DAMAGE = {
    "cut short": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "zeroed": lambda data: bytes(len(data)),
    "one bit": lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:],
}


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Load a small kernel as a new worker would, and say whether Numba had to compile it."""
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    (tmp_path / "kernels.py").write_text("import numba\n@numba.njit(cache=True)\ndef twice(x):\n    return 2 * x\n")
    monkeypatch.syspath_prepend(tmp_path)

    def load():
        twice = importlib.reload(importlib.import_module("kernels")).twice
        with checked_cache(twice.stats.cache_path):
            assert twice(21) == 42
        return bool(twice.stats.cache_misses)

    yield load
    del sys.modules["kernels"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_rebuilt_and_then_used(compiles, tmp_path, suffix, damage):
    assert compiles()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert compiles()
    assert not compiles()
