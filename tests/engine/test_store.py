import pytest

from pedspec.engine.cache.store import Address, Store

ADDRESS = Address("scene", "bucket", "abc")


def test_result_comes_back_as_it_was_put(tmp_path):
    store = Store(tmp_path)
    assert store.get(ADDRESS) is None
    store.put(ADDRESS, b"result")
    assert (store.get(ADDRESS), store.keys("scene", "bucket")) == (b"result", {"abc"})


@pytest.mark.parametrize("damage", [lambda entry: b"", lambda entry: entry[:-1], lambda entry: entry[:-1] + b"?"])
def test_damaged_entry_counts_as_missing(tmp_path, damage):
    store = Store(tmp_path)
    store.put(ADDRESS, b"result")
    [path] = tmp_path.rglob("abc")
    path.write_bytes(damage(path.read_bytes()))
    assert store.get(ADDRESS) is None
    assert not store.has(ADDRESS)
