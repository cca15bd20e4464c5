"""`pedspec.evaluate`: a user's predictions, scored on a split of a dataset."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pedspec.backend.paths import user_path, write_text
from pedspec.dataset.read import open_dataset
from pedspec.evaluation.scoring.boxes import Space
from pedspec.evaluation.scoring.classes import PredictedClasses
from pedspec.evaluation.scoring.detections import read_predictions, to_detections
from pedspec.evaluation.scoring.false_positives import CAUSES, FalsePositive, false_positives, ignored_detections
from pedspec.evaluation.scoring.ground_truth import Dimensions, GroundTruth, SampleDetection
from pedspec.evaluation.scoring.image_names import pictures_of
from pedspec.evaluation.scoring.kitti import KittiScore
from pedspec.evaluation.scoring.metrics import Evaluator, SliceScore, kitti_tables
from pedspec.evaluation.scoring.misses import Miss, worst_misses
from pedspec.evaluation.scoring.page import render_evaluation
from pedspec.evaluation.scoring.pairs import PairedDifference, paired_differences
from pedspec.evaluation.scoring.predictions import Predictions
from pedspec.evaluation.scoring.requirements import Verdict, parse_requirement
from pedspec.model.classes import PEDESTRIAN
from pedspec.words import listing

_MOST_FALSE_SHOWN = 12


@dataclass(frozen=True)
class ClassScores:
    detections: int
    ap50: float
    ap: float  # over overlaps from 0.5 to 0.95
    false_positives: int  # among the detections that count toward recall
    false_positives_on: dict[str, int]  # the same, by each of `CAUSES`
    confused_with: dict[str, int]  # those on another class, by that class
    ignored_on: dict[str, int]  # detections that are neither right nor wrong, by what they fell on
    overall: SliceScore
    slices: dict[str, dict[str, SliceScore]]  # by attribute and value
    kitti: dict[Space, dict[str, KittiScore]]  # by space and level
    worst_false_positives: tuple[FalsePositive, ...]  # the surest first


@dataclass(frozen=True)
class Evaluation(ClassScores):
    """Its own scores are the pedestrians'."""

    boxes: Dimensions
    images: int  # or scans
    classes: dict[str, ClassScores]  # each that the split has labels of
    requirements: tuple[Verdict, ...]
    misses: tuple[Miss, ...]  # the worst first
    notes: tuple[str, ...]
    pairs: tuple[PairedDifference, ...] = ()  # where the split has variants

    @property
    def ok(self) -> bool:
        return all(verdict.met for verdict in self.requirements)


def evaluate(
    dataset: str | os.PathLike[str],
    split: str,
    predictions: str | os.PathLike[str],
    *,
    category: str | Sequence[str] | None = None,
    boxes: Dimensions | None = None,
    min_score: float = -math.inf,
    require: Sequence[str] = (),
    report: str | os.PathLike[str] | None = None,
) -> Evaluation:
    """Score COCO results, a nuScenes submission, or a folder of KITTI or YOLO text, by class and by slice.

    The predictions' classes are those of their format's export. `category` names others: "person" is the pedestrians',
    and "2=car" the cars'. `boxes` is "2d" by default wherever both sides have 2D boxes.
    Recall counts predictions that score `min_score` or more. `report` is a page to write, with the worst misses.
    """
    requirements = [parse_requirement(text) for text in require]
    opened = open_dataset(dataset)
    frames = list(opened.frames(split))
    readings = read_predictions(user_path(predictions))
    given = readings[0]
    pictures = pictures_of(given, frames)
    has_3d = any(row.box3d for row in given.rows) and any(frame.rig.lidars for frame in frames)
    has_2d = any(frame.rig.cameras for frame in frames) and (not has_3d or any(max(r.numbers) > 0 for r in given.rows))
    boxes = boxes or ("2d" if has_2d and given.format != "nuScenes" else "3d")
    pedestrians = GroundTruth(frames, boxes, every_camera=given.format != "KITTI")
    classes = PredictedClasses(given, [category] if isinstance(category, str) else category or (), frames)
    found, given = to_detections(pedestrians, readings, pictures, classes)
    evaluators = {
        each.category: Evaluator(each, each.detections(found), min_score)
        for each in pedestrians.of_classes(classes.groups)
    }
    scores = {name: _scores(evaluator) for name, evaluator in evaluators.items()}
    if has_3d and boxes == "2d":
        scans = GroundTruth(frames, "3d")
        found3d, _ = to_detections(scans, readings, pictures, classes)
        for each in scans.of_classes(own.ground_truth.categories for own in evaluators.values()):
            scores[each.category].kitti.update(kitti_tables(each, each.detections(found3d)))
    evaluator = evaluators[PEDESTRIAN]
    result = Evaluation(
        **vars(scores[PEDESTRIAN]),
        boxes=boxes,
        images=len(pedestrians.samples),
        classes=scores,
        requirements=tuple(each.judge(evaluators.get(each.category)) for each in requirements),
        misses=worst_misses(evaluator),
        notes=(*classes.notes, *_notes(given, found, evaluators)),
        pairs=paired_differences(evaluator),
    )
    if report is not None:
        write_text(user_path(report), render_evaluation(f"{opened.lock.spec.get('name')}: {split}", result, evaluator))
    return result


def _scores(evaluator: Evaluator) -> ClassScores:
    metrics, matches, detections = evaluator.metrics(), evaluator.matches, evaluator.detections
    false = false_positives(evaluator)
    causes = Counter(one.cause for one in false)
    return ClassScores(
        detections=int((detections.wanted & detections.has(evaluator.ground_truth.dimensions)).sum()),
        ap50=matches.ap50,
        ap=matches.ap,
        false_positives=len(false),
        false_positives_on={cause: causes[cause] for cause in CAUSES},
        confused_with=dict(Counter(f"{one.on}" for one in false if one.cause == "other_class").most_common()),
        ignored_on=ignored_detections(evaluator),
        overall=metrics.overall.summary(),
        slices={name: {value: each.summary() for value, each in by.items()} for name, by in metrics.slices.items()},
        kitti=metrics.kitti,
        worst_false_positives=tuple(false[:_MOST_FALSE_SHOWN]),
    )


def _notes(given: Predictions, found: Sequence[SampleDetection], evaluators: Mapping[str, Evaluator]) -> Iterator[str]:
    evaluator = evaluators[PEDESTRIAN]
    ground_truth = evaluator.ground_truth
    if not given.rows:
        yield f"{given.path.name} holds no predictions."
    elif given.rows[0].score is None:
        yield "The predictions have no scores, so precision follows their order. Ultralytics needs save_conf=True."
    if given.columns:
        yield f"The rows were read as {given.columns}."
    if others := len(found) - sum(int(each.detections.wanted.sum()) for each in evaluators.values()):
        yield f"{others:,} predictions of other classes were left out."
    if unseen := len(given.rows) - len(found):
        yield f"{unseen:,} predictions were left out, where no sensor of this kind labels anyone."
    if given.rows and (silent := len(ground_truth.samples) - len({one.sample for one in found})):
        unit = "images" if ground_truth.dimensions == "2d" else "scans"
        yield f"{silent:,} of {len(ground_truth.samples):,} {unit} have no prediction."
    if not ground_truth.effective_groups(ground_truth.counted):
        yield f"There are no intervals, since the people are in too few independent {ground_truth.group_kind}."
    for name, each in evaluators.items():
        if len(each.ground_truth.categories) > 1:
            yield f"As in the {given.format} export, {name} stands for {listing(each.ground_truth.categories, 'and')}."
    if found and not evaluator.detections.wanted.any():
        yield "No prediction is of a pedestrian. If some are, name their class with --class."
    elif given.rows and not evaluator.matches.ap50:
        yield "No prediction overlaps a pedestrian by half. Are they for these images, at their full size?"
