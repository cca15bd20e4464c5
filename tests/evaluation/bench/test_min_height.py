from dataclasses import replace

from pedspec.backend.detectors import Detection
from pedspec.evaluation.scoring.ground_truth import GroundTruth
from pedspec.evaluation.scoring.metrics import Evaluator
from tests import known_frames as known


def test_a_short_pedestrian_is_neither_missed_nor_a_false_positive():
    frame = known.frame(0)
    boxes = {
        "short": (10.0, 10.0, 25.0, 49.5),
        "tall": (100.0, 10.0, 115.0, 50.0),
        "nobody": (200.0, 10.0, 205.0, 20.0),
    }
    people = tuple(
        replace(person, sightings={"front": replace(person.sightings["front"], box=box)})
        for person, box in zip(frame.labels.people, boxes.values(), strict=False)
    )
    ground_truth = GroundTruth([replace(frame, labels=replace(frame.labels, objects=people))], "2d", min_height_px=40)

    def ap50(*surest_first):
        found = [Detection(frame.id, 1 - place / 10, boxes[name]) for place, name in enumerate(surest_first)]
        return round(Evaluator(ground_truth, ground_truth.from_backend(found)).matches.ap50, 2)

    assert (ap50("tall"), ap50("short", "tall"), ap50("short"), ap50("nobody", "tall")) == (1, 1, 0, 0.5)


def test_a_test_sets_min_height_is_scored_again_but_not_predicted_again(folder):
    done = folder.bench("rows.more=null", "tests.tall={mix: {kitti: all}, min_height: 4000}")
    scores = done.results.rows["few"].scores
    assert scores["street"].overall.count > 0
    assert "nothing to score" in scores["tall"].not_scored
    assert folder.plan("rows.more=null", "tests.street.min_height=1").stages["predict"].run == 0
    assert folder.plan("rows.more=null", "tests.street.min_height=1").stages["score"].run == 1
