"""`pedspec.evaluate`: a user's predictions, scored on a split of a dataset."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pedspec.backend.paths import user_path, write_text
from pedspec.dataset.read import open_dataset
from pedspec.evaluation.scoring.boxes import Space
from pedspec.evaluation.scoring.coco import FALSE
from pedspec.evaluation.scoring.detections import read_predictions, to_detections
from pedspec.evaluation.scoring.ground_truth import Dimensions, GroundTruth
from pedspec.evaluation.scoring.image_names import pictures_of
from pedspec.evaluation.scoring.kitti import KittiScore
from pedspec.evaluation.scoring.metrics import Evaluator, SliceScore, kitti_tables
from pedspec.evaluation.scoring.misses import Miss, worst_misses
from pedspec.evaluation.scoring.page import render_evaluation
from pedspec.evaluation.scoring.pairs import PairedDifference, paired_differences
from pedspec.evaluation.scoring.predictions import Predictions
from pedspec.evaluation.scoring.requirements import Verdict, parse_requirement


@dataclass(frozen=True)
class Evaluation:
    boxes: Dimensions
    images: int  # or scans
    detections: int
    ap50: float
    ap: float  # over overlaps from 0.5 to 0.95
    false_positives: int  # among the detections that count toward recall
    overall: SliceScore
    slices: dict[str, dict[str, SliceScore]]  # by attribute and value
    kitti: dict[Space, dict[str, KittiScore]]  # by space and level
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
    category: str | None = None,
    boxes: Dimensions | None = None,
    min_score: float = -math.inf,
    require: Sequence[str] = (),
    report: str | os.PathLike[str] | None = None,
) -> Evaluation:
    """Score COCO results, a nuScenes submission, or a folder of KITTI or YOLO text, overall and by slice.

    `category` is the predictions' class for pedestrians. `boxes` is "2d" by default wherever both sides have 2D boxes.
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
    ground_truth = GroundTruth(frames, boxes, every_camera=given.format != "KITTI")
    detections, given = to_detections(ground_truth, readings, pictures, category)
    evaluator = Evaluator(ground_truth, detections, min_score)
    metrics, matches = evaluator.metrics(), evaluator.matches
    if has_3d and boxes == "2d":
        scans = GroundTruth(frames, "3d")
        detections3d, _ = to_detections(scans, readings, pictures, category)
        metrics.kitti.update(kitti_tables(scans, detections3d))
    result = Evaluation(
        boxes=boxes,
        images=len(ground_truth.samples),
        detections=int((detections.wanted & detections.has(boxes)).sum()),
        ap50=matches.ap50,
        ap=matches.ap,
        false_positives=int(((matches.truth == FALSE) & (matches.score >= min_score)).sum()),
        overall=metrics.overall.summary(),
        slices={name: {value: each.summary() for value, each in by.items()} for name, by in metrics.slices.items()},
        kitti=metrics.kitti,
        requirements=tuple(requirement.judge(evaluator) for requirement in requirements),
        misses=worst_misses(evaluator),
        notes=tuple(_notes(given, evaluator)),
        pairs=paired_differences(evaluator),
    )
    if report is not None:
        write_text(user_path(report), render_evaluation(f"{opened.lock.spec.get('name')}: {split}", result, evaluator))
    return result


def _notes(given: Predictions, evaluator: Evaluator) -> Iterator[str]:
    ground_truth, detections = evaluator.ground_truth, evaluator.detections
    if not given.rows:
        yield f"{given.path.name} holds no predictions."
    elif given.rows[0].score is None:
        yield "The predictions have no scores, so precision follows their order. Ultralytics needs save_conf=True."
    if given.columns:
        yield f"The rows were read as {given.columns}."
    if others := int((~detections.wanted).sum()):
        yield f"{others:,} predictions of other classes were left out."
    if unseen := len(given.rows) - len(detections):
        yield f"{unseen:,} predictions were left out, where no sensor of this kind labels anyone."
    if given.rows and (silent := len(ground_truth.samples) - len(set(detections.image.tolist()))):
        unit = "images" if ground_truth.dimensions == "2d" else "scans"
        yield f"{silent:,} of {len(ground_truth.samples):,} {unit} have no prediction."
    if not ground_truth.effective_groups(ground_truth.counted):
        yield f"There are no intervals, since the people are in too few independent {ground_truth.group_kind}."
    if given.rows and not evaluator.matches.ap50:
        yield "No prediction overlaps a pedestrian by half. Are they for these images, at their full size?"
