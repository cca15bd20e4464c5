import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pedspec.backend.codecs import encode_image
from pedspec.backend.protocols import Reject
from pedspec.dataset.lock import Provenance
from pedspec.dataset.report.histogram import Histogram
from pedspec.dataset.report.overlay import palette
from pedspec.dataset.report.sheet import contact_sheet, tile_of
from pedspec.dataset.report.survey import SAMPLES, Survey
from pedspec.model.dataset import BackendRecord, InputRecord
from pedspec.model.frame import Blob
from pedspec.model.spec import Rig
from tests import known_frames as known
from tests.known_classes import street

MARKUP = "<script>alert(1)</script>"


def report(tmp_path, frames, **options):
    return (known.write(tmp_path / "out", frames, **options) / "report.html").read_text(encoding="utf-8")


def words(page):
    return " ".join(re.sub(r"<[^>]*>", " ", page).split())


def test_users_text_stays_text_and_the_page_loads_nothing(tmp_path):
    provenance = Provenance(
        [BackendRecord(*[MARKUP] * 5)], [InputRecord(*[f'">{MARKUP}'] * 3, True)], [(MARKUP, Reject((MARKUP,), b""))]
    )
    page = report(tmp_path, [known.frame(0, scenario=MARKUP)], provenance=provenance, name=MARKUP)
    assert "<script" not in page
    assert "<h1>&lt;script&gt;" in page
    assert set(re.findall(r'(?:src|href)="(\w*)', page)) == {"data"}


def test_the_report_gives_quotas_asked_and_delivered(tmp_path):
    text = words(report(tmp_path, [known.frame(0, ages=["adult"] * 3)]))
    assert "2 missed" in text
    assert "adult 50.0% 1.5 100.0% 3" in text


def test_a_restricted_input_and_rejects_are_shown_in_bounded_space(tmp_path):
    inputs = [InputRecord(f"face {number}", "0" * 64, "CC0", True) for number in range(500)]
    inputs.append(InputRecord("FFHQ-UV", "0" * 64, "CC BY-NC-SA 4.0", False))
    rejects = (("train-0001", Reject(("blurred",), b"x" * 1000)) for _ in range(5000))
    page = report(tmp_path, [known.frame(0)], provenance=Provenance((), inputs, rejects))
    assert "Not for commercial use, by the terms of FFHQ-UV." in page
    assert "blurred 5,000" in words(page)
    assert len(page) < 150_000


def test_a_dataset_with_nobody_in_it_has_a_report(tmp_path):
    assert "0 labelled pedestrians" in words(report(tmp_path, [known.frame(0, ages=[])]))


def test_the_sample_is_small_and_shows_a_rare_setting():
    survey, frame = Survey([]), known.frame(0)
    for number in range(300):
        survey.add(replace(frame, number=number, scenario="rare" if number == 123 else "usual"))
    scenarios = [frame.scenario for frame in survey.samples(Path)]
    assert (len(scenarios), scenarios.count("rare")) == (SAMPLES, 1)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(0, 5000), min_size=1, max_size=200))
def test_bars_hold_what_their_edges_say(centimetres):
    values = np.array(centimetres) / 100
    histogram = Histogram("", "m", 0.01)
    for value in values:
        histogram.add(value)
    bars = histogram.bars()
    assert len(bars) <= 25
    assert sum(bar.count for bar in bars) == len(values)
    assert [bar.count for bar in bars] == [
        ((values >= bar.start) & (values < (bar.stop or np.inf))).sum() for bar in bars
    ]
    assert histogram.quantile(0.5) == pytest.approx(np.quantile(values, 0.5, method="inverted_cdf"))


def test_a_box_is_drawn_just_outside_the_person():
    frame = known.frame(0, ages=["adult"])
    tile = tile_of(frame, 640, points=False)
    rows, columns = np.nonzero((tile.picture == palette()["age"]["adult"]).all(axis=2))
    drawn = [columns.min() + 1, rows.min() + 1, columns.max(), rows.max()]
    assert drawn == [2 * edge for edge in frame.labels.people[0].sightings["front"].box]


def test_points_are_drawn_on_the_person_from_a_turned_lidar():
    frame = known.frame(0, rig=Rig((known.camera(),), (known.lidar(yaw_deg=90, pitch_deg=20),)), ages=["adult"])
    tile = tile_of(frame, 432)  # the picture at its own size, and the view from above
    left, top, right, bottom = map(int, frame.labels.people[0].sightings["front"].box)
    bare = tile_of(frame, 320, points=False)
    rows, columns = np.nonzero((tile.picture[:, :320] != bare.picture).any(axis=2))
    assert len(rows) > known.POINTS * 0.8
    assert left <= columns.min() <= columns.max() < right
    assert top <= rows.min() <= rows.max() < bottom


def test_from_above_forward_is_up_and_left_is_left():
    tile = tile_of(known.frame(0, rig=Rig((), (known.lidar(),)), ages=["adult", "young", "young", "old"]), 600)
    right, left = (
        np.argwhere(np.abs(tile.picture - np.array(palette()["age"][age])).sum(axis=2) < 120).mean(axis=0)
        for age in ("adult", "old")
    )
    assert left[1] < 300 < right[1]
    assert max(left[0], right[0]) < 200


def test_a_frames_cameras_are_shown_together_as_they_lie_around_the_vehicle():
    yaws = {"front": 0, "back": 180, "back_right": -110, "front_left": 55, "back_left": 110, "front_right": -55}
    frame = known.frame(0, rig=Rig(tuple(known.camera(name, yaw_deg=yaw) for name, yaw in yaws.items()), ()), ages=[])
    greys = dict(zip(yaws, range(40, 250, 40), strict=True))
    width, height = frame.rig.primary.size_px
    plain = {name: encode_image(np.full((height, width, 3), grey, np.uint8), ".png") for name, grey in greys.items()}
    frame = replace(frame, images={name: Blob(name, ".png", lambda data=data: data) for name, data in plain.items()})
    picture = tile_of(frame, 600).picture
    cameras = picture[:, : -len(picture)]  # the view from above is a square at the right
    found = cameras[len(cameras) // 4 :: len(cameras) // 2, cameras.shape[1] // 6 :: cameras.shape[1] // 3, 0]
    rows = [["front_left", "front", "front_right"], ["back_left", "back", "back_right"]]
    assert found.tolist() == [[greys[name] for name in row] for row in rows]


def test_a_frame_with_several_cameras_takes_two_columns_of_a_sheet():
    rig = Rig((known.camera(), known.camera("left", yaw_deg=15)), ())
    two, three = (contact_sheet(known.frames(count, 0, rig=rig), columns=4, tile_width_px=200) for count in (2, 3))
    assert two.shape[1] == three.shape[1] > 800
    assert 100 < len(three) - len(two) < 150


def test_classes_are_counted_with_the_frames_that_do_not_label_them(tmp_path):
    page = words(report(tmp_path, [street(0), street(3), known.frame(4)], exports=()))
    assert "pedestrian 4 " in page and "car 2 1 of 3 frames do not label it 8.5 " in page
