import json

import pytest
from click.testing import CliRunner

import pedspec
from pedspec.cli import main
from pedspec.errors import PedspecError
from pedspec.evaluation.gap.comparing import _SENSORS
from pedspec.evaluation.gap.sides import open_sample
from pedspec.spec.schema import base_schema
from tests import known_frames as known
from tests.dataset.diff.test_datasets import write
from tests.known_classes import street
from tests.made_up import streets, write_coco
from tests.stand_ins import yolo


def rule_of(key):
    schema = rule = base_schema()
    for name in key.split("."):
        while "$ref" in rule:
            rule = schema["$defs"][rule["$ref"].rpartition("/")[2]]
        rule = (rule.get("items") or rule["additionalProperties"]) if name == "*" else rule["properties"][name]
    return rule


def test_every_measure_names_a_key_of_the_schema(small):
    sample = open_sample(small.dataset)
    keys = {measure.key for each in _SENSORS.values() for measure, _ in each.gather([sample] * 2, 0).measures}
    assert len(keys) > 20
    assert all(map(rule_of, keys - {""}))


def test_a_dataset_has_no_gap_to_itself(small):
    result = pedspec.gap(small.dataset, small.dataset)
    rows = (*result.camera.differences, *result.lidar.differences)
    assert result.camera.differences and result.lidar.differences
    assert {row.distance for row in rows} == {0}


def test_each_class_that_both_sides_label_is_compared(tmp_path):
    near, far = (write(tmp_path / str(m), [street(n, m) for n in range(20)], exports=()) for m in (8, 16))
    result = pedspec.gap(near, far, report=tmp_path / "gap.html")
    rows = {row.name: row for row in (*result.camera.differences, *result.lidar.differences)}
    assert [rows[f"car: {name}"].distance for name in ("distance", "box height", "3D box length")] == [1, 1, 0]
    assert (result.a.labels["cyclist"], result.a.labels["bus"], "bus: distance" in rows) == (20, 0, False)
    plain = pedspec.gap(near, write(tmp_path / "plain", known.frames(), exports=()))
    assert any(note.startswith("only 8 labels car, van and cyclist") for note in plain.notes)


def test_the_one_thing_that_differs_is_ranked_first(tmp_path):
    result = pedspec.gap(streets(tmp_path / "a"), streets(tmp_path / "b", seed=1, horizon_px=450))
    first, *rest = result.camera.differences
    assert (first.name, first.key) == ("box position down", "rig.cameras.*.rotation.pitch")
    assert first.b.quartiles[1] - first.a.quartiles[1] == pytest.approx(100 * 120 / 720, abs=1)
    assert first.size > 0.7 and max(row.size for row in rest) < 0.05
    assert result.camera.auc is None
    assert result.camera.not_compared == "neither side has images"


def test_a_sensor_that_one_side_lacks_is_not_compared(small, tmp_path):
    arguments = ["gap", str(small.dataset), str(streets(tmp_path / "photos"))]
    assert "LiDAR: not compared, since only dataset has scans" in CliRunner().invoke(main, arguments).stdout
    result = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)
    assert (result["real"], result["lidar"]["differences"], result["lidar"]["auc"]) == ("b", [], None)


def test_the_page_escapes_names_and_replaces_only_itself(tmp_path):
    sides, page = (streets(tmp_path / "<i>a"), streets(tmp_path / "b", seed=1)), tmp_path / "gap.html"
    pedspec.gap(*sides, report=page)
    text = page.read_text()
    assert "&lt;i&gt;a" in text and "<i>" not in text and "scenarios.*.distance" in text
    pedspec.gap(*sides, report=page)
    assert page.read_text() == text
    page.write_text("mine")
    with pytest.raises(PedspecError, match="not a page that `gap` wrote"):
        pedspec.gap(*sides, report=page)
    assert page.read_text() == "mine"


def test_synthetic_frames_are_counted_as_such_in_a_mix_and_in_its_export(small, tmp_path):
    sources = {"old": {"format": "pedspec", "path": str(small.dataset)}, "yolo": {"path": str(yolo(tmp_path / "yolo"))}}
    spec = {"pedspec": 1, "sources": sources, "splits": {"train": {"mix": {"old": 2, "yolo": 3}}}, "exports": ["coco"]}
    (tmp_path / "spec.yaml").write_text(json.dumps(spec))
    mix = pedspec.compile(tmp_path / "spec.yaml", tmp_path / "mix").output
    people = sum(len(frame.labels.people) for frame in pedspec.open_dataset(mix))
    lines = CliRunner().invoke(main, ["gap", str(mix), f"coco:{mix}/coco/train.json"]).stdout.splitlines()
    expected = f"2 synthetic and 3 real frames. Labels: pedestrian {people}"
    assert [line.partition(", ")[2] for line in lines[:2]] == [expected] * 2


def test_a_side_of_few_drives_is_described_but_no_gap_is_claimed(tmp_path):
    frames = [[[100 + n, 100, 20, 50 + n]] for n in range(30)]
    few, page = write_coco(tmp_path / "few", frames, drive=lambda n: f"drive{n % 3}"), tmp_path / "gap.html"
    output = CliRunner().invoke(main, ["gap", str(few), str(streets(tmp_path / "b")), "-o", str(page)]).stdout
    assert "   ?  box height" in output
    assert all("? marks values from too few drives" in text for text in (output, page.read_text()))
