import sys

from hypothesis import given
from hypothesis import strategies as st


def examples():
    drawn = []

    @given(st.floats(0, 1000), st.integers(0, 10**6), st.text())
    def draw(length, count, name):
        drawn.append((length, count, name))

    draw()
    return drawn


def test_property_tests_draw_the_same_examples_whatever_has_been_imported(tmp_path_factory, monkeypatch):
    before, folder = examples(), tmp_path_factory.mktemp("modules")
    (folder / "many_constants.py").write_text(f"VALUES = {[(n + 0.25, 1000 + n, f'name {n}') for n in range(300)]}")
    monkeypatch.syspath_prepend(folder)
    __import__("many_constants")
    assert examples() == before
    del sys.modules["many_constants"]
