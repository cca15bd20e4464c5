import json
import math
from fractions import Fraction
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

import pedspec
from pedspec.backend.declaration import Backend
from pedspec.model.spec import ATTRIBUTES, LabelRules
from pedspec.spec import limits
from pedspec.spec.layers import PRESETS, presets
from pedspec.spec.load import load_resolved, load_spec

SPECS = sorted((Path(__file__).parents[2] / "specs").glob("*.yaml"))
RICH = """\
pedspec: 1
name: no
splits:
  night-2: {mix: {synthetic: 7}, scenarios: [crosswalk, crosswalk], quotas: {beard: 1/9}}
  train: {frames: 12}
population: {quotas: {age: {very young: 37%, old: 0.13}, skin_tone: [tan, dark]}}
scenarios:
  - {use: school_zone, share: 1/3, time: dusk, street: {lanes: 2}}
  - {use: parked_cars, empty: 10 %, quotas: {age: {very_young: 60%}}}
rig:
  cameras: {wide: {fov: 100, rotation: {pitch: 3}}, left: {rotation: {yaw: 60}}}
  lidars: {a: {model: vlp16, range: 60}, b: {elevations: [2, -10, -4]}}
render: {format: jpeg}
"""


def ages(spec):
    return spec.splits[0].quotas["age"]


def test_defaults_give_kittis_rig_and_every_export(load):
    spec = load()
    (camera,), (lidar,) = spec.rig.cameras, spec.rig.lidars
    assert (camera.name, camera.size_px, camera.mount.position_m) == ("front", (1242, 375), (-0.003, 0.06, 1.65))
    assert math.degrees(2 * math.atan(621 / camera.focal_px[0])) == pytest.approx(81.43, abs=0.01)
    assert (lidar.name, len(lidar.elevations_deg), lidar.mount.position_m) == ("top", 64, (-0.272, 0.003, 1.725))
    assert (spec.exports, spec.labels) == (("coco", "yolo", "kitti"), LabelRules())
    assert {name: tuple(shares) for name, shares in spec.splits[0].quotas.items()} == ATTRIBUTES


@pytest.mark.parametrize(("model", "table"), [("VLP-16", "VLP16db"), ("hdl32e", "32db")])
def test_beam_angles_are_those_of_velodynes_tables(load, samples, model, table):
    lasers = yaml.safe_load((samples / "calibration" / "velodyne" / f"{table}.yaml").read_text())["lasers"]
    real = sorted(math.degrees(laser["vert_correction"]) for laser in lasers)
    assert load("", f"rig.lidars.top.model={model}").rig.lidars[0].elevations_deg == pytest.approx(real, abs=0.02)


@pytest.mark.parametrize(
    "quota",
    ["very_young: 30%", "very young: 30 %", "Very-Young: 0.3", "very_young: '3/10'", "very_young: .30000000000000004"],
)
def test_spellings_of_a_share_are_one_value_and_the_rest_keeps_its_proportions(load, quota):
    assert list(ages(load(f"population: {{quotas: {{age: {{{quota}}}}}}}")).values()) == [
        Fraction(part, 60) for part in (18, 7, 28, 7)
    ]


@pytest.mark.parametrize("name", ["no", "1.10", "2026-01-01", "010", "1:30"])
def test_a_name_stays_as_typed(load, name):
    assert load(f"name: {name}").name == name


@pytest.mark.parametrize("beard", ["20%", "0.2", "{yes: 20%}", "{true: 20%, false: 80%}", "{'no': 0.8}"])
def test_beard_is_a_share_of_all_pedestrians(load, beard):
    assert load(f"population: {{quotas: {{beard: {beard}}}}}").splits[0].quotas["beard"]["yes"] == Fraction(1, 5)


def test_default_beards_follow_the_other_quotas(load):
    split = load("scenarios: [{use: crosswalk, quotas: {age: very_young}}]").splits[0]
    assert (split.quotas["beard"]["yes"], split.scenarios[0].quotas["beard"]["yes"]) == (Fraction(3, 32), 0)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n")])
def test_a_file_saved_on_windows_is_the_same_spec(write, tmp_path, encoding, newline):
    (tmp_path / "windows.yaml").write_text(RICH, encoding=encoding, newline=newline)
    assert load_spec(tmp_path / "windows.yaml") == load_spec(write(RICH, whole=True))


def test_a_spec_pasted_from_a_web_page_is_the_same_spec(write):
    pasted = write(RICH.replace(" ", "\xa0"), "pasted.yaml", whole=True)
    assert load_spec(pasted) == load_spec(write(RICH, whole=True))


def test_resolved_spec_stands_alone_and_loads_to_an_equal_spec(write, tmp_path):
    spec = load_spec(write(RICH, whole=True))
    text = yaml.safe_dump(spec.resolved, sort_keys=False)
    assert load_spec(write(text, "elsewhere/again.yaml", whole=True)) == spec
    assert load_resolved(json.loads(json.dumps(spec.resolved))) == spec
    assert str(tmp_path) not in text and "use:" not in text
    assert [(split.name, split.frames) for split in spec.splits] == [("train", 12), ("night-2", 7)]
    assert [scenario.name for scenario in spec.splits[1].scenarios] == ["crosswalk", "crosswalk-2"]
    assert [lidar.range_m[1] for lidar in spec.rig.lidars] == [60, 120]
    assert spec.rig.primary.name == "wide"


def test_key_order_changes_nothing(load):
    first = load("", "splits={b: {frames: 1}, a: {frames: 2}}", "population.quotas.age={old: 10%, young: 20%}")
    second = load("", "splits={a: {frames: 2}, b: {frames: 1}}", "population.quotas.age={young: 20%, old: 10%}")
    assert first.splits == second.splits
    assert json.dumps(first.resolved) == json.dumps(second.resolved)


def test_extends_merges_mappings_and_finds_paths_beside_each_file(write):
    write("use: crosswalk\npedestrians: 3\n", "base/mine.yaml", whole=True)
    write("scenarios: [mine.yaml]\nrig: kitti\npopulation: {quotas: {age: {very young: 30%}}}", "base/base.yaml")
    layer = """\
extends: base/base.yaml
splits: {train: null, val: {frames: 2}}
population: {quotas: {age: {very_young: 20%, old: 10%}}}
rig: {lidars: {top: {noise: 0.1}}}
"""
    spec = load_spec(write(layer, whole=True))
    (split,) = spec.splits
    assert (split.name, split.scenarios[0].name, split.scenarios[0].pedestrians) == ("val", "mine", (3, 3))
    assert (ages(spec)["very_young"], ages(spec)["old"]) == (Fraction(1, 5), Fraction(1, 10))
    assert (spec.rig.lidars[0].noise_m, len(spec.rig.cameras)) == (0.1, 1)


def test_paths_expand_variables_and_the_home_folder(write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PART", "base")
    write("seed: 5", "base/base.yaml")
    assert load_spec(write("extends: ~/${PART}/base.yaml", "other/spec.yaml", whole=True)).seed == 5


def test_set_reaches_into_presets_and_defaults(load):
    spec = load("rig: kitti", "rig.lidars.top.noise=0.05", "scenarios.0.pedestrians=10", "rig.cameras.front.size.0=640")
    assert (spec.rig.lidars[0].noise_m, spec.rig.cameras[0].size_px) == (0.05, (640, 375))
    assert spec.splits[0].scenarios[0].pedestrians == (10, 10)


def test_a_layer_that_gives_out_everything_replaces_the_shares_below(load):
    text = "population: {quotas: {age: {very_young: 30%}}}"
    assert ages(load(text, "population.quotas.age.old=100%"))["very_young"] == 0
    assert ages(load(text, "population.quotas.age.old=10%"))["very_young"] == Fraction(3, 10)


def test_what_a_scenario_entry_leaves_keeps_the_proportions_of_its_file(write, load):
    write("zones: {kerb: 75%, road: 25%}\nstreet: {lanes: 2, trees: 10%}", "mine.yaml", whole=True)
    scenario = load("scenarios: [{use: mine.yaml, zones: {crossing: 20%}, street: {trees: 1}}]").splits[0].scenarios[0]
    assert {zone: share * 5 for zone, share in scenario.zones.items() if share} == {"kerb": 3, "crossing": 1, "road": 1}
    assert (scenario.street["lanes"], scenario.street["trees"]) == ((2, 2), 1.0)


def test_anchors_and_merge_keys_work(load):
    left, right = load("rig: {cameras: {left: &c {fov: 60, noise: 0}, right: {<<: *c, noise: 2}}}").rig.cameras
    assert (right.focal_px, right.noise) == (left.focal_px, 2)


def test_default_exports_follow_the_rig(load):
    assert load("", "rig.cameras=null").exports == ("kitti",)
    assert load("", "rig.lidars=null").rig.lidars == ()


def test_backend_options_get_defaults_and_paths_leave_no_trace_of_the_machine(install, load, tmp_path):
    options = {"mix": {"$ref": "#/$defs/share", "default": "5%"}, "model": {"type": "string", "format": "path"}}
    install(Backend("theirs", "texture", "1", "a:b", "MIT", options))
    spec = load("population: {textures: {backend: theirs, model: models/faces}}")
    assert spec.textures.options == {"mix": 0.05, "model": str(tmp_path.resolve() / "models" / "faces")}
    assert spec.resolved["population"]["textures"]["model"] == "models/faces"
    assert load_resolved(spec.resolved, tmp_path / "spec.yaml") == spec


def test_editors_schema_accepts_what_loads_and_refuses_a_typo(tmp_path):
    schema = pedspec.schema()
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    assert schema["$defs"]["scenarios"]["maxItems"] == limits.SCENARIOS
    for path in [*SPECS, *(pedspec.init(name, tmp_path) for name in presets("scenario"))]:
        validator.validate(yaml.safe_load(path.read_text()))
        validator.validate(load_spec(path).resolved)
    for name in presets("scenario"):
        scenario = yaml.safe_load((PRESETS / "scenarios" / f"{name}.yaml").read_text())
        validator.validate({"extends": "base.yaml", "scenarios": [scenario]})
    assert not validator.is_valid({"extends": "base.yaml", "population": {"quota": {}}})
