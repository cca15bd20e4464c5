"""An evaluation as one page that needs no other file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pedspec.dataset.report.pictures import page_jpeg
from pedspec.dataset.report.templating import template
from pedspec.evaluation.scoring.false_positives import CAUSES
from pedspec.evaluation.scoring.misses import false_picture, picture

if TYPE_CHECKING:
    from pedspec.evaluation.scoring.evaluate import Evaluation
    from pedspec.evaluation.scoring.metrics import Evaluator


def render_evaluation(title: str, result: Evaluation, evaluator: Evaluator) -> str:
    misses = [(miss, page_jpeg(picture(evaluator, miss))) for miss in result.misses]
    false = [(one, page_jpeg(false_picture(evaluator, one))) for one in result.worst_false_positives]
    page = template("evaluation.html", "pedspec.evaluation.scoring")
    return page.render(
        title=title,
        result=result,
        misses=misses,
        false_positives=false,
        causes=CAUSES,
        resampled=evaluator.ground_truth.group_kind,
    )
