import shutil

import cv2
import numpy as np
import pytest

import pedspec
from pedspec.dataset.lock import read_lock
from pedspec.engine.keys.versions import stage_versions
from pedspec.planner.validation import validate
from pedspec.spec.load import load_resolved, load_spec
from tests.compiling import SMALL_SPEC
from tests.importing import png, write_box, write_kick


@pytest.fixture
def spec(tmp_path):
    folder = tmp_path / "here"
    folder.mkdir()
    write_box(folder / "car.gltf", np.array([1.8, 1.4, 4.2]))
    write_kick(folder / "kick.bvh")
    cv2.imwrite(str(folder / "sky.hdr"), np.ones((16, 32, 3), np.float32))

    def write(*assets):
        (folder / "spec.yaml").write_text(SMALL_SPEC + "assets:\n" + "".join(f"  {line}\n" for line in assets))
        return folder / "spec.yaml"

    return write


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{path: car.gltf}", "needs `kind`"),
        ("{path: kick.bvh}", "needs `activity`"),
        ("{path: car.gltf, kind: body, sex: male}", "needs `look`"),
        ("{path: car.gltf, kind: hair}", "a .gltf file cannot be hair"),
        ("{path: gone.exr}", "there is no file"),
        ("{path: car.fbx}", "not a file that can be imported"),
        ("{path: 'https://assets.invalid/a.exr'}", "cannot be a URL"),
        ("{path: sky.hdr, up: z}", "`up` does not apply to kind hdri"),
        ("{path: sky.hdr, scale: 0}", "scale must be over 0"),
        ("{path: sky.hdr, share: 60%}", "the shares of a and b add up to 110%"),
    ],
)
def test_a_wrong_entry_gets_one_message_at_its_line(spec, entry, message):
    (problem,) = validate(spec("a: {path: sky.hdr, share: 50%}", f"b: {entry}"))
    assert message in problem.message and problem.where.line == SMALL_SPEC.count("\n") + 3


def test_a_lock_s_spec_loads_where_the_assets_are_not(spec):
    path = spec("car: {path: car.gltf, kind: prop}", "kick: {path: kick.bvh, activity: standing, bones: {head: Head}}")
    loaded = load_spec(path)
    shutil.rmtree(path.parent)
    assert load_resolved(loaded.resolved, path).assets == loaded.assets


def test_keys_follow_an_asset_s_content_and_not_its_place_or_terms(spec, tmp_path):
    def changed(path):
        return {stage for stage, version in stage_versions(load_spec(path)).items() if version != before[stage]}

    lines = ["car: {path: car.gltf, kind: vehicle}", "sky: {path: sky.hdr}"]
    before = stage_versions(load_spec(path := spec(*lines)))
    assert not changed(shutil.copytree(path.parent, tmp_path / "there") / "spec.yaml")
    assert not changed(spec(lines[0], "sky: {path: sky.hdr, licence: CC0-1.0}"))
    assert changed(spec(lines[0], "sky: {path: sky.hdr, scale: 2}")) == {"camera"}
    (path.parent / "paint job.png").write_bytes(png([[(1, 2, 3)]]))
    assert changed(spec(*lines)) == {"scene"}


def test_an_imported_vehicle_is_in_the_picture_the_classes_and_the_lock(spec, warm_cache, tmp_path):
    path = spec("car: {path: car.gltf, kind: vehicle, licence: Mine, commercial: true}")
    settings = [
        "splits.train.frames=1",
        "splits.val.frames=1",
        "scenarios=[{use: parked_cars, riders: 0}]",
        "exports=[coco, semantic]",
    ]
    pedspec.compile(path, tmp_path / "out", overrides=settings, jobs=1)
    (record,) = read_lock(tmp_path / "out")[0].inputs
    assert (record.name, record.licence, record.commercial) == ("vehicle car", "Mine", True)
    assert record.sha256[:12] in (tmp_path / "out/report.html").read_text()
    pictures, classes = (
        np.vstack([cv2.imread(str(file)) for file in sorted((tmp_path / "out").glob(pattern))]).astype(int)
        for pattern in ("frames/**/*.png", "semantic/**/*.png")
    )
    green = pictures[..., 1] > pictures[..., [0, 2]].max(axis=2) + 70
    assert green.sum() > 2000 and (classes[green, 0] == 8).mean() > 0.95
