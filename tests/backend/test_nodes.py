from dataclasses import replace
from types import SimpleNamespace

import pytest

import pedspec
from pedspec.backend.nodes import check_node
from pedspec.engine.keys.context import context_for
from pedspec.engine.keys.versions import code_versions
from pedspec.engine.tasks.people import make_faces
from pedspec.errors import PedspecError

SPEC = """\
pedspec: 1
splits: {train: {frames: 1}}
population: {textures: {backend: painted}}
assets:
  bin: {kind: prop, path: bin.gltf, licence: CC0-1.0}
"""


@pytest.fixture
def driver(tmp_path, monkeypatch):
    """What a driver sends: its context, its code's versions and a file in its cache."""
    monkeypatch.setenv("PEDSPEC_CACHE", str(tmp_path))
    (tmp_path / "spec.yaml").write_text(SPEC)
    (tmp_path / "bin.gltf").write_text("{}")
    spec = pedspec.load_spec(tmp_path / "spec.yaml")
    sent = context_for(spec), code_versions(spec), tmp_path / "spec.yaml"
    check_node(*sent)
    return sent


def test_node_that_lacks_an_asset_or_has_another_is_refused(driver, tmp_path):
    (tmp_path / "bin.gltf").write_text("{ }")
    with pytest.raises(PedspecError, match=r"assets, models or libraries differ .*\(scene\)"):
        check_node(*driver)
    (tmp_path / "bin.gltf").unlink()
    with pytest.raises(PedspecError, match=r"there is no file .*bin\.gltf"):
        check_node(*driver)


def test_node_with_other_code_under_the_same_version_number_is_refused(driver):
    context, code, marker = driver
    with pytest.raises(PedspecError, match=r"other code \(lidar\)"):
        check_node(context, code | {"lidar": "edited"}, marker)


def test_worker_with_another_device_stores_no_pixels_under_this_ones_key(driver, monkeypatch):
    context = replace(driver[0], devices={"texture": "cuda"})
    monkeypatch.setattr("pedspec.engine.tasks.backends.backend", lambda *_: SimpleNamespace(device="cpu"))
    identity = pedspec.plan(driver[2]).plan.splits[0].identities[0]
    with pytest.raises(PedspecError, match=r"run on cuda, but a worker on .* has cpu"):
        make_faces(context, [identity])
    assert not context.store.has(context.texture(identity))
