"""An evaluation as one page that needs no other file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pedspec.report.pictures import page_jpeg
from pedspec.report.templating import template
from pedspec.scoring.misses import picture

if TYPE_CHECKING:
    from pedspec.scoring.evaluate import Evaluation
    from pedspec.scoring.metrics import Evaluator


def render_evaluation(title: str, result: Evaluation, evaluator: Evaluator) -> str:
    misses = [(miss, page_jpeg(picture(evaluator, miss))) for miss in result.misses]
    page = template("evaluation.html", "pedspec.scoring")
    return page.render(title=title, result=result, misses=misses, resampled=evaluator.ground_truth.group_kind)
