import hashlib
import json
import shutil
import subprocess
import sys
import time
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pedspec
from pedspec.errors import InputError
from pedspec.formats.sources import files
from pedspec.spec.load import load_resolved
from pedspec.spec.mix import apportion
from tests import stand_ins
from tests.compiling import hashes


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """60 frames: `plain` tells nothing, `drives` has drives of 5, and `official` also has the last 20 as val."""
    folder = tmp_path_factory.mktemp("data")
    kinds = {"plain": {}, "drives": {"drive_length": 5}, "official": {"drive_length": 5, "val": 20}}
    return {name: stand_ins.kitti(folder / name, 60, sensors=["image_2"], **keys) for name, keys in kinds.items()}


def drives(names):
    return {int(name) // 5 for name in names.values()}


@pytest.mark.parametrize(
    ("kind", "split"),
    [
        ("plain", "official"),
        ("drives", "official"),
        ("official", "official"),
        ("official", "drive"),
        ("official", {"train": "50%", "val": "25%", "test": "25%"}),
    ],
)
def test_growing_one_split_only_appends_to_it(specs, data, kind, split):
    def drawn(**counts):
        splits = {name: {"mix": {"kitti": n}} for name, n in counts.items()}
        splits["test"] |= {"from": "val"} if kind == split == "official" else {}
        return specs.names(splits, {"kitti": {"path": data[kind], "split": split, "independent": kind == "plain"}})

    counts = {"train": 8, "val": 3, "test": 3}
    small = drawn(**counts)
    for grown in counts:
        large = drawn(**counts | {grown: counts[grown] * 2})
        assert len(large[grown]) == counts[grown] * 2
        assert small[grown].items() < large[grown].items()
        assert {**large, grown: None} == {**small, grown: None}
        groups = [set(names.values()) if kind == "plain" else drives(names) for names in large.values()]
        assert len(set().union(*groups)) == sum(map(len, groups))
        assert max(number for names in large.values() for number in names) < 10**6


@pytest.mark.parametrize("kind", ["plain", "drives", "official"])
def test_a_test_split_does_not_depend_on_the_training_mix(specs, data, tmp_path, kind):
    test = {"mix": {"kitti": 7}, "from": "val"}
    sources = {"kitti": {"path": data[kind], "independent": True}, "yolo": {"path": stand_ins.yolo(tmp_path / "yolo")}}
    mixes = ({"synthetic": 5}, {"kitti": "all"}, {"kitti": 3, "yolo": 2, "synthetic": 70_000})
    first, *others = (specs.names({"train": mix, "test": test}, sources)["test"] for mix in mixes)
    assert others == [first, first]


def test_the_seed_decides_and_a_source_may_have_its_own(specs, data):
    def drawn(seed):
        return specs.names({"train": {"kitti": 9}}, {"kitti": {"path": data["plain"]}}, seed=seed)

    assert drawn(1) != drawn(2)
    pinned = {"kitti": {"path": data["plain"], "seed": 2}}
    assert specs.names({"train": {"kitti": 9}}, pinned, seed=1) == drawn(2)


def test_an_official_split_holds_until_the_spec_asks_for_another(specs, data):
    source = {"path": data["official"]}
    names = specs.names({"train": {"kitti": "all"}, "val": {"kitti": "all"}}, {"kitti": source})
    assert [sorted(map(int, split.values())) for split in names.values()] == [list(range(40)), list(range(40, 60))]
    with pytest.raises(InputError, match="asks for 50 frames of kitti, which has 40 in its train split"):
        specs.names({"train": {"kitti": 50}}, {"kitti": source})
    with pytest.raises(InputError, match=r"no split night, only train \(40 frames\) and val"):
        specs.names({"night": {"kitti": 5}}, {"kitti": source})
    names = specs.names({"night": {"mix": {"kitti": 5}, "from": "val"}}, {"kitti": source})
    assert min(names["night"].values()) >= "000040"
    names = specs.names({"train": {"kitti": 50}, "val": {"kitti": 10}}, {"kitti": source | {"split": "drive"}})
    assert not drives(names["train"]) & drives(names["val"])
    with pytest.raises(InputError, match="needs the mapping/ folder"):
        specs.names({"train": {"kitti": 5}}, {"kitti": {"path": data["plain"], "split": "drive"}})


def test_a_drive_on_both_sides_of_an_official_split_is_held_out(specs, tmp_path):
    root = stand_ins.kitti(tmp_path / "kitti", 15, val=3, drive_length=5, sensors=["image_2"])
    names = specs.names({"train": {"kitti": "all"}, "val": {"kitti": 1}}, {"kitti": {"path": root}})
    assert drives(names["train"]) == {0, 1}


@pytest.mark.parametrize("copied", [False, True])
def test_two_sources_of_the_same_data_share_no_frame(specs, data, tmp_path, copied):
    other = shutil.copytree(data["plain"], tmp_path / "copy") if copied else data["plain"] / "training"
    sources = {"kitti": {"path": data["plain"]}, "again": {"format": "kitti", "path": other, "seed": 5}}
    with pytest.raises(InputError, match="nothing says which of its frames are of one drive"):
        specs.names({"train": {"kitti": 40}, "val": {"again": 20}}, sources)
    sources = {name: source | {"independent": True} for name, source in sources.items()}
    names = specs.names({"train": {"kitti": 40}, "val": {"again": 20}}, sources)
    assert len({*names["train"].values(), *names["val"].values()}) == 60
    with pytest.raises(InputError, match=r"asks for 41 frames .* has 60, and only 40 are left"):
        specs.names({"train": {"kitti": 41}, "val": {"again": 20}}, sources)


def test_a_renamed_copy_in_another_split_stops_the_compile(specs, tmp_path):
    root = stand_ins.yolo(tmp_path / "yolo", 2)
    stand_ins.put(root / "images/val/other.jpg", (root / "images/train/1.jpg").read_bytes())
    stand_ins.put(root / "labels/val/other.txt", "")
    with pytest.raises(InputError, match="images/train/1 in train and yolo images/val/other in val have the same"):
        specs.compile({"train": {"yolo": 2}, "val": {"yolo": 1}}, {"yolo": {"path": root}})


def test_filters_keep_what_they_name(specs, tmp_path):
    root = stand_ins.bdd100k(tmp_path / "bdd", 12)
    frames = specs.frames("bdd100k", root, filter={"time": ["night", "dusk"], "weather": "rain", "pedestrians": True})
    assert [frame.name for frame in frames] == [stand_ins.bdd_name(n) for n in (1, 5, 7, 11)]
    with pytest.raises(InputError, match="has 0 in its train split that pass its filter"):
        specs.frames("bdd100k", root, filter={"pedestrians": False})
    kitti = stand_ins.kitti(tmp_path / "kitti", 1)
    with pytest.raises(InputError, match="does not record the time"):
        specs.frames("kitti", kitti, filter={"time": "night"})
    assert [bool(frame.scans) for frame in specs.frames("kitti", kitti, sensors="camera")] == [False]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.integers(1, 40), min_size=1, max_size=3), st.integers(0, 10**7))
def test_shares_are_met_and_no_count_falls_as_frames_grow(weights, total):
    shares = {str(name): Fraction(weight, sum(weights)) for name, weight in enumerate(weights)}
    counts, more = apportion(shares, total), apportion(shares, total + 1)
    assert sum(counts.values()) == total
    assert all(abs(counts[name] - share * total) < 1 and more[name] >= counts[name] for name, share in shares.items())


@pytest.mark.parametrize(
    "split",
    [
        {"frames": 800, "mix": {"synthetic": "25%", "KITTI": 0.75}},
        {"frames": 800, "mix": {"kitti": "75%"}},
        {"frames": 800, "mix": {"kitti": 600}},
        {"mix": {"kitti": 600, "synthetic": 200}},
    ],
)
def test_a_mix_validates_without_its_data(specs, split):
    path = specs.write({"train": split}, {"kitti": {"path": "${NOT_SET_ANYWHERE}", "split": {"train": 1}}})
    spec = pedspec.load_spec(path)
    assert (spec.splits[0].frames, spec.splits[0].real, spec.labels.box) == (200, {"kitti": 600}, "amodal")
    assert load_resolved(spec.resolved, path) == spec
    assert pedspec.load_spec(path, ["labels.box=visible"]).labels.box == "visible"
    with pytest.raises(InputError, match="NOT_SET_ANYWHERE is not set"):
        pedspec.plan(path)


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("splits.train.mix={kiti: 5}", "Did you mean kitti?"),
        ("splits.train.mix={kitti: 50%}", "needs `frames`"),
        ("splits.train={frames: 9, mix: {kitti: 50%, synthetic: 4}}", "both counts and shares"),
        ("splits.train={frames: 9, mix: {kitti: 70%, synthetic: 40%}}", "add up to 110%"),
        ("splits.train={frames: 9, mix: {kitti: all}}", "Remove `frames`"),
        ("splits.train.mix.kitti=0", "has no frames"),
        ("splits.train.mix.kitti=2.5", "a count or a share"),
        ("sources.mine={path: here}", "needs `format`"),
        ("sources.synthetic={format: coco, path: here}", "cannot be called"),
        ("sources.kitti.split=random", "Use official, drive"),
        ("sources.kitti.split={train: 80%}", "add up to 80%"),
        ("sources.kitti.classes.Car=keep", "motorcycle, rider, ignore or drop"),
    ],
)
def test_a_wrong_mix_gets_one_message(specs, override, words):
    (problem,) = pedspec.validate(specs.write({"train": {"kitti": 5}}, {"kitti": {"path": "here"}}), [override])
    assert words in str(problem)


def test_a_plan_of_every_format_loads_nothing_heavy(specs, tmp_path):
    formats = ("kitti", "bdd100k", "a2d2", "coco", "yolo")
    sources = {name: {"path": getattr(stand_ins, name)(tmp_path / name, 1)} for name in formats}
    code = "import sys, pedspec; print(len(pedspec.plan(sys.argv[1]).draws), *sys.modules)"
    command = [sys.executable, "-c", code, specs.write({"train": dict.fromkeys(sources, 1)}, sources)]
    draws, *modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert (draws, {"cv2", "torch", "pycocotools"} & set(modules)) == ("5", set())


def test_only_a_changed_file_is_hashed_again_and_it_changes_the_dataset(specs, tmp_path, monkeypatch):
    root, examined, examine = stand_ins.kitti(tmp_path / "kitti", 2), [], files._examine
    monkeypatch.setattr(files, "_examine", lambda file, *rest: examined.append(file) or examine(file, *rest))
    time.sleep(0.05)

    def compiled():
        examined.clear()
        result = specs.compile({"train": {"kitti": 2}}, {"kitti": {"path": root}})
        return len(examined), result.stages["export"].run, pedspec.open_dataset(result.output).lock.inputs[0].sha256

    listed = "".join(f"{sha256}  {path}\n" for path, sha256 in sorted(hashes(root).items()))
    assert compiled() == (8, 2, first := hashlib.sha256(listed.encode()).hexdigest())
    assert compiled() == (0, 0, first)
    stand_ins.put(root / "training/image_2/000001.png", stand_ins.picture(99))
    again = compiled()
    assert again[:2] == (1, 2) and again[2] != first
    assert stand_ins.picture(99) in [path.read_bytes() for path in tmp_path.glob("out/frames/train/*/*.png")]


def test_a_changed_list_of_classes_changes_the_dataset(specs, tmp_path):
    root, lefts = stand_ins.yolo(tmp_path / "yolo", 1), []
    for names in ("[car, person, rider]", "[car, rider, person]"):
        stand_ins.put(root / "data.yaml", f"names: {names}")
        (frame,) = pedspec.open_dataset(specs.compile({"train": {"yolo": 1}}, {"yolo": {"path": root}}).output).frames()
        lefts.append(frame.labels.people[0].sightings["front"].box[0])
    assert lefts == pytest.approx([stand_ins.box(0)[0], stand_ins.RIDER[0]])


def test_real_frames_join_synthetic_ones_and_have_no_quotas(small, warm_cache, tmp_path):
    root = stand_ins.kitti(tmp_path / "kitti")
    overrides = [f"sources.kitti.path={root}", "splits.train={mix: {synthetic: 5, kitti: 3}}", "labels.box=visible"]
    result = pedspec.compile(small.spec, tmp_path / "out", overrides=overrides)
    assert (result.frames, result.pedestrians) == (10, small.result.pedestrians + 3)
    assert pedspec.verify(result.output).quotas == pedspec.verify(small.dataset).quotas
    images = json.loads((result.output / "coco/train.json").read_text())["images"]
    assert [(image["id"], image["source"]) for image in images[4:6]] == [(4, "synthetic"), (50_000, "kitti")]


def test_plan_counts_the_pngs_that_kitti_makes_of_jpegs(specs, tmp_path):
    sources = {"it": {"format": "bdd100k", "path": stand_ins.bdd100k(tmp_path / "bdd")}}
    spec = specs.write({"train": {"it": 6}}, sources)
    without, with_kitti = (pedspec.plan(spec, overrides=[f"exports=[{name}]"]) for name in ("coco", "kitti"))
    assert with_kitti.dataset_bytes - without.dataset_bytes == pytest.approx(6 * 96 * 64 * 1.1, abs=2)
