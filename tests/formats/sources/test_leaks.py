import io
import shutil

import numpy as np
import pytest
from PIL import Image

import pedspec
from pedspec.errors import InputError
from pedspec.planner.mix import draw_real, notes
from pedspec.planner.plan import make_plan
from tests import stand_ins
from tests.made_up import streets

BOTH = {"train": {"it": "all"}, "val": {"it": "all"}}


def yolo(root, pictures, same_box=False):
    """`pictures` has each file's bytes, by its path under images/."""
    stand_ins.put(root / "data.yaml", "names: [person]")
    for n, (path, data) in enumerate(pictures.items()):
        stand_ins.put(root / "images" / path, data)
        row = f"0 0.5 0.5 0.2 {0.3 if same_box else 0.3 + n / 100}"
        stand_ins.put((root / "labels" / path).with_suffix(".txt"), row)
    return {"format": "yolo", "path": root}


def photographs(root, names, first=0):
    return yolo(root, {f"{name}.jpg": stand_ins.picture(n, "JPEG") for n, name in enumerate(names, first)})


def drawn(specs, splits, sources, **others):
    names = specs.names(splits, sources, **others)
    return {split: sorted(name.removeprefix("images/") for name in own.values()) for split, own in names.items()}


@pytest.mark.parametrize("split", ["official", {"train": "50%", "val": "50%"}])
def test_copies_of_a_photograph_stay_in_one_split(specs, tmp_path, split):
    copies = [("train", 0), ("train", 1), ("train", 2), ("train", 2), ("val", 2), ("val", 3)]
    names = [f"{part}/street{n}_jpg.rf.{place:032x}" for place, (part, n) in enumerate(copies)]
    found = drawn(specs, BOTH, {"it": photographs(tmp_path / "data", names) | {"split": split}})
    train, val = ({name.split("/")[1][:7] for name in found[part]} for part in ("train", "val"))
    assert (len(train | val), train & val) == (4, set())


def test_a_video_in_both_parts_is_held_out_and_the_plan_says_so(specs, tmp_path):
    source = photographs(tmp_path / "data", ["train/video1_01", "train/video1_02", "train/video2_01", "val/video1_03"])
    assert drawn(specs, BOTH, {"it": source}) == {"train": ["train/video2_01"], "val": ["val/video1_03"]}
    assert "train leaves out 2 frames" in notes(draw_real(pedspec.load_spec(specs.write(BOTH, {"it": source}))))[-1]
    assert len(drawn(specs, BOTH, {"it": source | {"independent": True}})["train"]) == 3


def test_videos_that_only_share_a_number_are_different_videos(specs, tmp_path):
    names = ["train/video1/01", "train/video1/02", "val/video1/01"]
    pictures = {f"{name}.png": stand_ins.picture(n, size=(96, 64 + n)) for n, name in enumerate(names)}
    assert drawn(specs, BOTH, {"it": yolo(tmp_path / "anew", pictures)})["train"] == names[:2]
    sources = {"a": photographs(tmp_path / "a", ["video1_01"]), "b": photographs(tmp_path / "b", ["video1_02"], 5)}
    assert drawn(specs, {"train": {"a": 1}, "val": {"b": 1}}, sources) == {"train": ["video1_01"], "val": ["video1_02"]}


def test_a_video_is_kept_whole_across_a_copy_of_its_dataset(specs, tmp_path):
    sources = {"a": photographs(tmp_path / "a", [f"video{n // 2}_{n}" for n in range(4)])}
    sources["b"] = {"format": "yolo", "path": shutil.copytree(tmp_path / "a", tmp_path / "b")}
    found = drawn(specs, {"train": {"a": "all"}, "val": {"b": 1}}, sources)
    assert [name[:6] == found["val"][0][:6] for name in found["train"]] == [False, False]


@pytest.mark.parametrize("same_box", [False, True])
def test_different_frames_of_one_name_and_size_are_all_drawn(specs, tmp_path, same_box):
    names = ["train/day/1", "train/night/1", "val/1"]
    pictures = {f"{name}.bmp": stand_ins.picture(n, "BMP") for n, name in enumerate(names)}
    found = drawn(specs, BOTH, {"it": yolo(tmp_path / "data", pictures, same_box)})
    assert found == {"train": names[:2], "val": names[2:]}


@pytest.mark.parametrize("copy", ["the same bytes", "as a JPEG", "at half the size"])
def test_a_duplicate_in_two_parts_is_held_out(specs, tmp_path, copy):
    coarse = np.random.default_rng(0).integers(0, 255, (4, 6, 3), np.uint8)
    street, original, other = Image.fromarray(coarse).resize((384, 256)), io.BytesIO(), io.BytesIO()
    street.save(original, "PNG")
    suffix, kind = ("jpg", "JPEG") if copy == "as a JPEG" else ("png", "PNG")
    street.reduce(2 if copy == "at half the size" else 1).save(other, kind)
    pictures = {"train/1.png": original.getvalue(), "train/2.png": stand_ins.picture(1)}
    source = yolo(tmp_path / "data", pictures | {f"val/1.{suffix}": other.getvalue()}, copy != "the same bytes")
    assert drawn(specs, BOTH, {"it": source}) == {"train": ["train/2"], "val": ["val/1"]}


@pytest.mark.parametrize("name", ["test", "night_test", "holdout"])
def test_a_test_split_draws_from_val_only_when_it_says_so(specs, tmp_path, name):
    sources = {"it": photographs(tmp_path / "data", ["train/a", "val/b"])}
    with pytest.raises(InputError, match=f"Give {name} `from: val`"):
        drawn(specs, {name: {"it": 1}}, sources)
    assert drawn(specs, {name: {"mix": {"it": 1}, "from": "val"}}, sources) == {name: ["val/b"]}


def test_kitti_without_its_drives_serves_splits_of_two_roles_only_from_two_lists(specs, tmp_path):
    bare = {"format": "kitti", "path": stand_ins.kitti(tmp_path / "bare", sensors=["image_2"])}
    listed = {"format": "kitti", "path": stand_ins.kitti(tmp_path / "listed", val=2, sensors=["image_2"])}
    splits = {"train": {"it": 2}, "val": {"it": 1}}
    for refused in (splits, {"it": bare}), (splits | {"test": {"mix": {"it": 1}, "from": "val"}}, {"it": listed}):
        with pytest.raises(InputError, match=r"mapping/ folder.*`independent: true`"):
            drawn(specs, *refused)
    for source in (listed, bare | {"independent": True}):
        assert [len(names) for names in drawn(specs, splits, {"it": source}).values()] == [2, 1]
    compiled = {"format": "pedspec", "path": specs.compile({"train": {"it": 6}}, {"it": bare}).output, "split": "drive"}
    with pytest.raises(InputError, match="nothing says which of its frames are of one drive"):
        drawn(specs, splits, {"it": compiled})


def people(specs, splits, sources, **others):
    """By split, the seeds of everyone in its real and synthetic frames."""
    plan = make_plan(spec := pedspec.load_spec(specs.write(splits, sources, **others)))
    found = {split.name: {person.seed for person in split.identities} for split in plan.splits}
    for draw in draw_real(spec):
        found[draw.split] |= {person.identity.seed for record in draw.records for person in record.labels.people}
    return found


@pytest.mark.parametrize("nested", [False, True])
def test_a_compiled_split_is_not_held_out_beside_synthetic_frames_of_its_seed(specs, small, nested):
    old, seed = {"format": "pedspec", "path": small.dataset}, pedspec.load_spec(small.spec).seed
    if nested:
        old["path"] = specs.compile({"train": {"old": "all"}}, {"old": old}, seed=seed + 5).output
    splits = {"train": {"synthetic": 3}, "val": {"mix": {"old": 2}, "from": "train"}}
    with pytest.raises(InputError, match=f"`seed: {seed + 1}`"):
        people(specs, splits, {"old": old}, seed=seed)
    found = people(specs, splits, {"old": old}, seed=seed + 1)
    assert found["val"] and not found["train"] & found["val"]


@pytest.mark.parametrize("split", ["official", "drive", {"train": "70%", "val": "30%"}])
def test_a_new_split_of_a_compiled_dataset_keeps_its_people_apart(specs, small, split):
    old = {"format": "pedspec", "path": small.dataset, "split": split}
    found = people(specs, {"train": {"old": "all"}, "val": {"old": 1}}, {"old": old})
    assert found["train"] and found["val"] and not found["train"] & found["val"]


def test_one_split_of_a_compiled_dataset_is_not_divided(specs, small):
    splits = {name: {"mix": {"old": 1}, "from": "train"} for name in ("train", "val")}
    with pytest.raises(InputError, match="cannot be divided"):
        people(specs, splits, {"old": {"format": "pedspec", "path": small.dataset}})


def test_frames_that_a_layer_was_fitted_to_are_not_held_out(specs, tmp_path):
    def held_out(count, layer=None, path=tmp_path / "data"):
        extends = {"extends": layer} if layer else {}
        return specs.names({"val": {"it": count}}, {"it": {"format": "coco", "path": path}}, **extends)["val"]

    pedspec.fit(streets(tmp_path / "data", split="all"), tmp_path / "whole.yaml")
    with pytest.raises(InputError, match=r"draws 20 frames of it that a layer .* `pedspec fit SPEC.yaml:it"):
        held_out(20, "whole.yaml", shutil.copytree(tmp_path / "data", tmp_path / "moved"))
    assert pedspec.fit(f"{tmp_path}/spec.yaml:it", tmp_path / "rest.yaml").frames == 60
    assert held_out(20, "rest.yaml") == held_out(20)
    with pytest.raises(InputError, match="draws 1 frame of it"):
        held_out(21, "rest.yaml")
    assert len(held_out(20, "whole.yaml", streets(tmp_path / "unrelated", seed=1, split="all"))) == 20
