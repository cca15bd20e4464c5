import json
from dataclasses import replace

import pedspec
from pedspec.model.frame import ClipFrame
from pedspec.model.labels import IgnoreRegion
from pedspec.model.spec import Rig
from tests import known_frames as known

KINDS = {"Cyclist": "rider", "Person_sitting": "sitting", "crowd": "crowd"}
REGIONS = tuple(IgnoreRegion(name, "front", (1, 2, 11, 22), kind=kind) for name, kind in KINDS.items())


def test_boxes_have_inclusive_corners_and_ignored_people_the_scorers_names(tmp_path):
    rig = Rig((known.camera(), known.camera("side", yaw_deg=10)), ())
    frame = known.frame(0, rig=rig)
    frame = replace(
        frame, conditions={"time": "dusk", "weather": "rain"}, labels=replace(frame.labels, ignored=REGIONS)
    )
    root = known.write(tmp_path / "out", [frame], rig=rig, exports=("bdd100k",)) / "bdd100k"
    front, side = json.loads((root / "labels/det_20/det_train.json").read_text())
    assert front["attributes"] == {"scene": "undefined", "weather": "rainy", "timeofday": "dawn/dusk"}
    assert [label["category"] for label in front["labels"]] == ["pedestrian"] * 2 + ["rider"] + ["other person"] * 2
    assert [label["category"] for label in side["labels"]] == ["other person", "pedestrian"]
    assert front["labels"][2]["box2d"] == {"x1": 1, "y1": 2, "x2": 10, "y2": 21}
    assert (root / "images/100k/train" / side["name"]).read_bytes() == frame.images["side"].read()


def test_the_export_reads_back_as_a_source_with_the_same_boxes(tmp_path, monkeypatch):
    monkeypatch.setenv("PEDSPEC_CACHE", str(tmp_path / "cache"))
    frames = known.frames(val=0)
    known.write(tmp_path / "first", frames, exports=("bdd100k",))
    spec = tmp_path / "spec.yaml"
    spec.write_text("pedspec: 1\nsplits: {train: {mix: {bdd100k: all}}}\nsources: {bdd100k: {path: first/bdd100k}}")
    pedspec.compile(spec, tmp_path / "second", jobs=1)

    def boxes(frame):
        return [person.sightings["front"].box for person in frame.labels.people], frame.conditions

    read = {frame.name: boxes(frame) for frame in pedspec.open_dataset(tmp_path / "second").frames()}
    assert read == {frame.id: boxes(frame) for frame in frames}


def test_track_ids_stay_small_in_the_last_clips_of_the_largest_dataset(tmp_path):
    def moment(start, step):
        frame = known.frame(start + step)
        people = [replace(one, track=start * 10_000 + seat) for seat, one in enumerate(frame.labels.people, 1)]
        labels = replace(frame.labels, objects=tuple(people[step:]))
        return replace(frame, labels=labels, clip=ClipFrame(str(start), step, step / 10))

    starts = (99_099_996, 99_099_998)
    root = known.write(
        tmp_path / "out", [moment(start, step) for start in starts for step in (0, 1)], exports=("bdd100k",)
    )
    videos = [json.loads((root / f"bdd100k/labels/box_track_20/train/{start}.json").read_text()) for start in starts]
    ids = [[label["id"] for label in image["labels"]] for video in videos for image in video]
    assert ids == [["1", "2"], ["2"], ["3", "4"], ["4"]]
    assert videos[1][1]["labels"][0]["attributes"]["track"] == "990999980002"
