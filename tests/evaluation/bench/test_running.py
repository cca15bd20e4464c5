import csv
import json
import shutil

import pytest
from click.testing import CliRunner

import pedspec
from pedspec.cli import main
from pedspec.errors import InputError, PedspecError
from tests import stand_ins
from tests.compiling import hashes


def tasks(result):
    return [(result.stages[stage].run, result.stages[stage].cached) for stage in ("train", "predict", "score")]


def test_only_what_changed_runs_again_and_plan_says_so(folder):
    def run(*overrides):
        planned, done = folder.plan(*overrides), folder.bench(*overrides)
        assert tasks(planned) == tasks(done)
        return done

    assert tasks(run()) == [(2, 0)] * 3
    first = hashes(folder.out)
    again = run()
    assert tasks(again) == [(0, 2)] * 3
    assert "export" not in again.stages
    assert hashes(folder.out) == first

    row = "rows.most.mix.kitti=24"
    assert tasks(run(row, "name=renamed")) == [(1, 2)] * 3
    stand_ins.coco(folder.root / "coco")
    test = ("data.sources.coco.path=" + str(folder.root / "coco"), "tests.other={mix: {coco: all}, from: train}")
    assert tasks(run(row, *test)) == [(0, 3), (3, 3), (3, 3)]

    used = min(set(folder.model("most")["names"]) - set(folder.model("more")["names"]))
    stand_ins.put(folder.root / f"kitti/training/image_2/{used}.png", stand_ins.picture(999))
    assert tasks(folder.plan(row))[0] == (1, 2)


def test_a_detector_of_several_classes_is_scored_in_each(folder):
    for file in folder.root.glob("kitti/training/label_2/*.txt"):
        file.write_text(file.read_text() + "Truck 0 0 0 1 1 9 9 2 2 6 -9 1.6 30 0\n")
    rows = folder.bench("data.labels.vehicles=true", "rows.more.detector={skill: 2, every_class: true}").results.rows
    few, more = (rows[name].scores["street"] for name in ("few", "more"))
    assert (few.classes, more.classes["truck"].ap50.value, more.classes["truck"].count) == ({}, pytest.approx(1), 30)
    assert "class=truck" in (folder.out / "results.csv").read_text(encoding="utf-8-sig")
    assert "By class" in (folder.out / "report.html").read_text(encoding="utf-8")


def test_a_matrix_has_seeds_controls_fine_tuning_and_both_kinds_of_box(folder):
    done = folder.bench(
        "seeds=[0, 1, 2]",
        "rows.long={mix: {kitti: 8}, same_steps_as: more, detector: {skill: 0.51}}",
        "rows.tuned={mix: {kitti: 4}, start: more, detector: {skill: 0.05}}",
        "rows.scans={mix: {kitti: 4}, detector: {backend: solid, skill: 2}}",
        jobs=3,
    )
    scores = {name: row.scores["street"] for name, row in done.results.rows.items()}
    verdicts = {name: score.overall.difference and score.overall.difference.verdict for name, score in scores.items()}
    assert verdicts == {"few": None, "more": "gain", "long": "within interval", "tuned": "loss", "scans": None}
    assert (scores["scans"].overall.ap50.value, set(scores["scans"].kitti)) == (1, {"bev", "3d"})
    assert (scores["few"].overall.count, scores["few"].resampled) == (30, "drives")
    assert folder.model("long")["steps"] == 4 * 20 // 4
    assert folder.model("tuned", 2)["start"] == folder.model("more", 2)
    assert folder.model("few")["threads"] == [3, "3"]
    assert folder.model("tuned")["datasets"] == 2, "only the mix in training and the test set are on disk"
    assert not list((folder.root / "bench-cache/benchmarks/scratch").iterdir())


def test_no_row_trains_on_a_frame_or_drive_of_any_test_set(folder):
    shutil.copytree(folder.root / "kitti", folder.root / "copy")
    folder.bench(
        "data.sources.kitti.split=drive",
        "tests.street.mix.kitti=5",
        f"tests.second={{mix: {{kitti: 4}}, data: {{sources: {{kitti: {{seed: 9, path: {folder.root}/copy}}}}}}}}",
        "rows.few.data.seed=4",
        "rows.more.mix.kitti=all",
    )
    everything = folder.model("more")
    assert everything["splits"] == ["train"]
    # Five frames touch three drives and four touch two, unless the two test sets share some.
    assert 50 <= len(everything["names"]) <= 54
    assert len(everything["names"]) == 2 * len(everything["drives"])
    assert set(folder.model("few")["names"]) <= set(everything["names"])


def test_a_renamed_copy_of_a_test_picture_stops_the_run(folder):
    stand_ins.coco(folder.root / "coco")
    stand_ins.yolo(folder.root / "yolo")
    shutil.copy(folder.root / "coco/train2017/000000000003.jpg", folder.root / "yolo/images/train/5.jpg")
    with pytest.raises(InputError, match="more would train on the same image or scan as test set street"):
        folder.bench(
            *(f"data.sources.{name}.path={folder.root / name}" for name in ("coco", "yolo")),
            "rows.more.mix={yolo: all}",
            "tests.street={mix: {coco: all}, from: train}",
        )
    assert not folder.out.exists()


def test_a_person_of_a_test_set_is_never_trained_on(folder, small):
    folder.file.write_text(
        f"benchmark: 1\ndetector: {{backend: flat}}\n"
        f"data: {{extends: {small.spec}, sources: {{old: {{format: pedspec, path: {small.dataset}}}}}}}\n"
        "rows: {again: {frames: 5}}\ntests: {seen: {mix: {old: all}, from: train}}\n"
    )
    with pytest.raises(InputError, match="again would train on the same person as test set seen"):
        folder.bench()


def test_an_ordinary_spec_gives_its_splits_and_shares_the_frames_of_its_compile(detectors, small, warm_cache, tmp_path):
    file = tmp_path / "bench.yaml"
    file.write_text(
        f"benchmark: 1\ndata: {small.spec}\ndetector: {{backend: flat}}\nrows: {{all: }}\ntests: {{val: }}\n"
    )
    done = pedspec.bench(file, tmp_path / "out", jobs=1)
    assert (done.stages["camera"].run, done.stages["camera"].cached) == (0, 7)
    assert {"age", "skin_tone", "distance"} <= set(done.results.rows["all"].scores["val"].slices)


def test_weights_carry_the_terms_of_their_trainer_their_frames_and_what_they_started_from(folder):
    stand_ins.coco(folder.root / "coco")
    changes = [
        f"data.sources.own={{format: coco, path: {folder.root / 'coco'}, licence: CC0, commercial: true}}",
        "rows.more.mix={own: 2}",
        "rows.tuned={mix: {own: 2}, start: few}",
        "tests.street.mix.kitti=2",
    ]
    command = ["bench", str(folder.file), "-o", str(folder.out), "--jobs=1", *(f"--set={each}" for each in changes)]
    printed = CliRunner().invoke(main, command).output
    assert "not cleared for commercial use (few, tuned)" in printed
    rows = json.loads((folder.out / "results.json").read_text())["rows"]
    cleared = {name: {each["of"]: each["commercial"] for each in row["licences"]} for name, row in rows.items()}
    assert cleared["more"] == {"the flat backend": True, "source own": True}
    assert cleared["tuned"] == cleared["more"] | {"source kitti": False}
    assert "(no interval) against few: too few frames" in printed
    assert "CC BY-NC-SA 3.0" in (folder.out / "report.html").read_text()


def test_a_diverged_run_is_marked_failed_and_the_rest_go_on(folder):
    changes = ["rows.few.detector.fault=diverge", "rows.tuned={mix: {kitti: 4}, start: few}"]
    arguments = ["bench", str(folder.file), "-o", str(folder.out), "--json", *(f"--set={each}" for each in changes)]
    result = CliRunner().invoke(main, arguments)
    rows = json.loads(result.stdout)["rows"]
    assert result.exit_code == 1
    assert [row["runs"][0]["status"] for row in rows.values()] == ["failed", "trained", "failed"]
    assert rows["few"]["runs"][0]["failure"] == "diverged: the loss is NaN"
    assert rows["more"]["scores"]["street"]["overall"]["difference"] is None
    assert "the loss is NaN" in (folder.out / "report.html").read_text()
    assert tasks(folder.plan(*changes)) == tasks(folder.bench(*changes)) == [(0, 2), (0, 1), (0, 1)]


def test_a_crash_in_prediction_is_a_failure_and_the_rest_go_on(folder):
    done = folder.bench("rows.few.detector.fault=crash")
    assert not done.ok
    assert "RuntimeError: out of memory" in done.results.warnings[-1]
    assert done.results.rows["more"].scores["street"].overall.ap50.value > 0.8


def test_an_interrupted_training_resumes_from_its_last_epoch(folder):
    dying = "rows.few.detector.fault=die once"
    assert [run.status for row in folder.bench(dying).results.rows.values() for run in row.runs] == [
        "failed",
        "trained",
    ]
    assert folder.plan(dying).graph[0].epochs_done == 2
    done = folder.bench(dying)
    assert folder.model("few")["first_epoch"] == 2
    assert done.results.rows["few"].runs[0].losses == (1, 1 / 2, 1 / 3, 1 / 4)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (["data.sources.bdd100k.path=${NO_SUCH_ROOT}", "tests.late.mix.bdd100k=all"], "NO_SUCH_ROOT is not set"),
        (["rows.more.mix.kitti=50"], "asks for 50 frames of kitti, which has 30"),
        (["rows.more.detector.fault=refuse"], "bench.yaml:8:3: more: this model does not exist"),
        (["rows.more.detector.backend=solid", "data.sources.kitti.sensors=camera"], "LiDAR scans, and finds none in"),
    ],
)
def test_what_the_last_row_lacks_is_reported_before_any_training(folder, changes, words):
    with pytest.raises(InputError, match="Nothing was trained") as raised:
        folder.bench(*changes)
    assert words in str(raised.value)
    assert not (folder.root / "bench-cache/results").exists()
    assert not folder.out.exists()


def test_a_test_set_without_pedestrians_is_not_scored_and_users_text_stays_text(folder):
    done = folder.bench(
        "tests.empty={mix: {kitti: 2}, data: {sources: {kitti: {classes: {Pedestrian: drop, Van: pedestrian}}}}}",
        "rows.few.title='=HYPERLINK(\"x\") <script>'",
        "rows.more={mix: {kitti: 20}, title: 1-2, published: {street: 27.95}, detector: {skill: 0.95}}",
        scale=0.5,
    )
    assert done.ok
    assert done.results.rows["few"].scores["empty"].not_scored == "it has no pedestrian"
    assert done.results.rows["more"].scores["street"].overall.difference.verdict == "higher, one seed"
    with (folder.out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = {(line["row"], line["test"], line["slice"]): line for line in csv.DictReader(file)}
    assert [lines[row, "street", "all"]["title"] for row in ("few", "more")] == ['\'=HYPERLINK("x") <script>', "'1-2"]
    assert lines["more", "street", "all"]["published_ap50"] == "0.2795"
    page = (folder.out / "report.html").read_text()
    assert "<script>" not in page
    assert all(words in page for words in ("trial at scale 0.5", "There is one seed", "27.95", "it has no pedestrian"))


def test_the_users_own_files_are_never_touched(folder):
    stand_ins.put(folder.out / "results.json", {"mine": 1})
    with pytest.raises(PedspecError, match="is not a benchmark's results"):
        folder.bench()
    with pytest.raises(PedspecError, match="overlaps source kitti"):
        pedspec.bench(folder.file, folder.root / "kitti/out")
    (folder.out / "results.json").unlink()
    folder.bench()
    stand_ins.put(folder.out / "weights/new.seed0.json", "mine")
    with pytest.raises(PedspecError, match=r"new\.seed0\.json is not pedspec's"):
        folder.bench("rows.new.mix.kitti=3")
    folder.bench("rows.more=null")
    assert sorted(path.name for path in (folder.out / "weights").iterdir()) == ["few.seed0.json", "new.seed0.json"]


def test_paths_may_start_at_home(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder.root))
    monkeypatch.chdir(folder.root)
    assert pedspec.validate("~/bench.yaml") == ()
    assert pedspec.bench("~/bench.yaml", "~/out", overrides=["rows.more=null"], jobs=1).output == folder.out
    assert (folder.out / "results.json").is_file()
