"""`results.csv`: a line for each row, test set and slice."""

import csv
import io
import re
from collections.abc import Iterator

from pedspec.evaluation.bench.results import Results, Score, SliceResult
from pedspec.evaluation.bench.statistics import Estimate

_MEASURES = ("ap50", "recall", "miss_rate", "ap50_all_points", "difference")
_COLUMNS = (
    *("row", "title", "boxes", "training_frames", "scale", "test", "slice", "seeds", "pedestrians"),
    *(f"{measure}{end}" for measure in _MEASURES for end in ("", "_low", "_high")),
    *("baseline", "verdict", "ap", "published_ap50", "not_scored"),
)
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_TEXT = re.compile(r"\s*[=+\-@\t\r].*|[\d\s.,:/%-]+(e[+-]?\d+)?|true|false", re.IGNORECASE | re.DOTALL)

Line = dict[str, str | float | None]


def render_table(results: Results) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS)
    writer.writeheader()
    writer.writerows({column: _cell(value) for column, value in line.items()} for line in _lines(results))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for a local code page


def _lines(results: Results) -> Iterator[Line]:
    for name, row in results.rows.items():
        frames = sum(filter(None, row.frames.values()))
        about: Line = {"row": name, "title": row.title, "boxes": row.boxes, "training_frames": frames}
        for test, score in row.scores.items():
            where: Line = {"scale": results.scale, "test": test, "seeds": len(score.ap50_by_seed)}
            yield from (about | where | {"baseline": row.baseline} | line for line in _slices(score))


def _slices(score: Score) -> Iterator[Line]:
    whole: Line = {"slice": "all", "ap": score.ap, "published_ap50": score.published, "not_scored": score.not_scored}
    yield whole | (_measures(score.overall) if score.overall else {})
    for name, values in (score.slices | {"class": score.classes}).items():
        yield from (_measures(result) | {"slice": f"{name}={value}"} for value, result in values.items())


def _measures(result: SliceResult) -> Line:
    line: Line = {"pedestrians": result.count, "verdict": result.difference.verdict if result.difference else ""}
    for measure in _MEASURES:
        found: Estimate | None = getattr(result, measure)
        if found:
            low, high = found.interval or (None, None)
            line |= {measure: found.value, f"{measure}_low": low, f"{measure}_high": high}
    return line


def _cell(value: str | float | None) -> str | float | None:
    if isinstance(value, str):
        return f"'{value}" if _NOT_TEXT.fullmatch(value) else value
    return round(value, 6) if isinstance(value, float) else value
