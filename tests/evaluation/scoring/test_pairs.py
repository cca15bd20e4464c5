import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

import pedspec
from pedspec.cli import main
from pedspec.model.frame import Variant
from tests import known_frames as known

BASES = 8


def copy(base, code, tone, hide_first=False):
    people = []
    for seat, one in enumerate(base.labels.people):
        sightings = {name: replace(seen, ignore=hide_first and not seat) for name, seen in one.sightings.items()}
        identity = replace(one.identity, id=f"{one.identity.id}+{tone}", skin_tone=tone)
        people.append(replace(one, identity=identity, counterpart=one.identity.id, sightings=sightings))
    labels = replace(base.labels, objects=tuple(reversed(people)))
    return replace(base, number=code * 10**7 + base.number, variant=Variant(base.id, "skin_tone", tone), labels=labels)


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """Everyone is found at 0.9; but when dark at 0.7, and in two frames not at all. One dark person is not labelled."""
    folder, bases = tmp_path_factory.mktemp("pairs"), known.frames(BASES, 0)
    frames = [*bases, *(copy(base, 11, "light") for base in bases)]
    frames += [copy(base, 15, "dark", hide_first=base.number == 7) for base in bases]
    results = [
        {"image_id": frame.number, "category_id": 1, "score": 0.7 if one.identity.skin_tone == "dark" else 0.9}
        | {"bbox": [left, top, right - left, bottom - top]}
        for frame in frames
        if frame.number not in (150_000_000, 150_000_001)
        for one in frame.labels.people
        for left, top, right, bottom in [one.sightings["front"].box]
    ]
    (folder / "results.json").write_text(json.dumps(results))
    return known.write(folder / "out", frames, exports=("coco",)), folder / "results.json"


def test_each_person_is_compared_with_themselves(scored):
    pairs = {pair.values: pair for pair in pedspec.evaluate(scored[0], "train", scored[1]).pairs}
    assert list(pairs) == [("light", "tan"), ("light", "dark"), ("tan", "dark")]
    same, worse = pairs["light", "tan"], pairs["light", "dark"]
    # Where eight frames agree, up to 37% of frames may still differ.
    assert (same.pairs, same.recall_interval) == (16, pytest.approx((-0.37, 0.37), abs=0.005))
    assert (worse.pairs, worse.frames, worse.found_only) == (15, BASES, (4, 0))
    assert (worse.recall_difference, worse.score_difference) == pytest.approx((-4 / 15, 0.7 * 11 / 15 - 0.9))
    assert worse.recall_interval[0] < -0.45 < 0 < worse.recall_interval[1], "two bad frames in eight may be chance"


def test_copies_are_not_counted_as_people(scored):
    result = pedspec.evaluate(scored[0], "train", scored[1])
    assert (result.overall.count, result.overall.labels) == (2 * BASES, 6 * BASES - 1)


def test_recall_is_paired_at_the_operating_point(scored):
    assert pedspec.evaluate(scored[0], "train", scored[1], min_score=0.8).pairs[-1].recall == (1, 0)


def test_too_few_frames_get_a_difference_but_no_interval(scored, tmp_path):
    base = known.frame(0)
    root = known.write(tmp_path / "out", [base, copy(base, 15, "dark")], exports=("coco",))
    (tmp_path / "one.json").write_text(json.dumps(json.loads(scored[1].read_text())[:2]))
    (pair,) = pedspec.evaluate(root, "train", tmp_path / "one.json", report=tmp_path / "page.html").pairs
    assert (pair.recall_difference, pair.recall_interval, pair.score_interval) == (-1, None, None)
    assert "too few frames" in (tmp_path / "page.html").read_text("utf-8")


def test_the_text_the_json_and_the_page_all_give_the_difference(scored, tmp_path):
    command = ["evaluate", str(scored[0]), "--split", "train", "--predictions", str(scored[1])]
    text = CliRunner().invoke(main, [*command, "-o", str(tmp_path / "page.html")]).stdout
    assert "-0.267" in next(line for line in text.splitlines() if "light to dark" in line)
    assert "-26.7" in (tmp_path / "page.html").read_text("utf-8")
    assert json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)["pairs"][1]["found_only"] == [4, 0]
