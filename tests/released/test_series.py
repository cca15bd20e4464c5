"""Datasets that commit 3c59d32 wrote: one with a clip, a copy, vehicles and two cameras, and one from a photograph."""

import json
import subprocess
from collections import Counter

import pytest

import pedspec
from tests.compiling import hashes, new_cache


@pytest.fixture
def released(request, tmp_path, monkeypatch):
    subprocess.run(["tar", "xf", request.path.with_name("series.tar.xz"), "-C", tmp_path], check=True)
    monkeypatch.setenv("PEDSPEC_CACHE", str(new_cache(tmp_path / "cache")))
    return tmp_path


def test_they_verify_and_their_specs_validate(released):
    assert [pedspec.verify(released / name).problems for name in ("dataset", "mixed")] == [(), ()]
    assert [pedspec.validate(released / name) for name in ("spec.yaml", "mix.yaml")] == [(), ()]


@pytest.mark.parametrize("split", ["train", "test"])
def test_every_box_that_it_exported_reads_back(released, split):
    coco = json.loads((released / f"dataset/coco/{split}.json").read_text())
    images = {image["id"]: (image["frame"], image["camera"]) for image in coco["images"]}
    names = {category["id"]: category["name"] for category in coco["categories"]}
    exported = Counter(
        (*images[each["image_id"]], names[each["category_id"]], *each["bbox"][:2], bool(each["iscrowd"]))
        for each in coco["annotations"]
    )
    read = Counter(
        (frame.id, camera, category, *seen.box[:2], seen.ignore)
        for frame in pedspec.open_dataset(released / "dataset", split)
        for category, label in (
            *(("pedestrian", one) for one in frame.labels.people),
            *((one.category, one) for one in frame.labels.vehicles),
        )
        for camera, seen in label.sightings.items()
    )
    assert read == exported and len(read) > 30


def test_its_clip_its_copy_and_its_ignore_region_read_back(released):
    first, second, base, copy = pedspec.open_dataset(released / "dataset")
    assert (second.clip.id, second.labels.people[0].track) == (first.id, first.labels.people[0].track)
    assert (copy.variant.base, copy.labels.people[0].counterpart) == (base.id, base.labels.people[0].identity.id)
    assert (first.images["left"].shape, first.scans["top"].shape[1]) == ((32, 32, 3), 4)
    [photograph] = pedspec.open_dataset(released / "mixed")
    assert [(region.name, region.box) for region in photograph.labels.ignored] == [("rider", (40, 12, 56, 36))]


def test_compiling_over_it_equals_a_fresh_compile(released):
    pedspec.compile(released / "spec.yaml", released / "dataset", jobs=1)
    pedspec.compile(released / "spec.yaml", released / "fresh")
    assert hashes(released / "dataset") == hashes(released / "fresh")
