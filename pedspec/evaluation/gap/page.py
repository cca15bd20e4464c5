"""A gap as one page that needs no other file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pedspec.dataset.report.histogram import Histogram
from pedspec.dataset.report.pictures import page_jpeg
from pedspec.dataset.report.templating import template
from pedspec.evaluation.gap.distance import Difference, Summary
from pedspec.evaluation.gap.images.crops import Crop
from pedspec.evaluation.gap.measure import Measure
from pedspec.evaluation.gap.separability import Separability
from pedspec.words import plural

if TYPE_CHECKING:
    from pedspec.evaluation.gap.comparing import Evidence, Gap, Side

SENSORS = {"camera": "Camera", "lidar": "LiDAR"}
UNSURE = "? marks values from too few drives, clips or frames to tell a gap from chance"
_MARK = b"<title>pedspec gap: "
_SHOWN_CROPS = 24
_MOST_VALUES = 2000


@dataclass(frozen=True)
class Column:
    start: float
    stop: float | None
    marked: bool
    shares: tuple[float, float]  # of each side's values


def is_own_page(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _MARK in file.read(1000)


def typical(row: Difference, side: Summary) -> str:
    """A side's median, or its share of what is either so or not."""
    value = side.mean if row.yes_or_no else side.quartiles[1]
    figure = f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4) + 0:.3g}"
    return f"{figure}{'' if row.unit in ('', '%', '°') else ' '}{row.unit}"


def frames(side: Side) -> str:
    made, real = side.synthetic_frames, side.frames - side.synthetic_frames
    if made and real:
        return f"{made:,} synthetic and {plural(real, 'real frame')}"
    return plural(side.frames, "synthetic frame" if made else "real frame")


def class_counts(side: Side) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in side.labels.items() if count) or "none"


def gap_size(row: Difference) -> str:
    return "?" if row.size is None else f"{row.size:.2f}"


def auc_interval(score: Separability) -> str:
    return "{:.2f} to {:.2f}".format(*score.interval) if score.interval else "too few drives or clips for an interval"


def render_gap(result: Gap, evidence: Mapping[str, Evidence]) -> str:
    charts = {
        (sensor, a.name): _columns(a, b)
        for sensor, found in evidence.items()
        for a, b in found.measures
        if len(a.values) and len(b.values)
    }
    strips = [_strip(side) for found in evidence.values() for side in found.crops]
    page = template("gap.html", "pedspec.evaluation.gap")
    wording = {each.__name__: each for each in (typical, frames, class_counts, gap_size, auc_interval)}
    return page.render(result=result, charts=charts, strips=strips, titles=SENSORS, unsure=UNSURE, **wording)


def _columns(a: Measure, b: Measure) -> list[Column]:
    """Both sides in the same bars, whose range each has an equal say in."""
    shares = np.linspace(0.005, 1, _MOST_VALUES)
    pooled = np.concatenate([np.quantile(side.values, shares, method="inverted_cdf") for side in (a, b)])
    span = float(np.quantile(pooled, 0.98) - pooled.min()) or float(np.ptp(pooled)) or 1.0
    resolution = 1.0 if (pooled == np.round(pooled)).all() else max(10 ** np.floor(np.log10(span / 50)), 1e-5)
    histogram, origin = Histogram(a.name, a.unit, resolution), np.floor(min(pooled.min(), 0) / resolution / 1e4) * 1e4
    # It counts up from zero, so values below that are lifted by a round number of its steps.
    for value in (pooled - origin * resolution).tolist():
        histogram.add(value)
    bars = histogram.bars()
    starts = np.round([bar.start + origin * resolution for bar in bars], 6) + 0
    first, second = (
        np.bincount(np.searchsorted(starts[1:], side.values + 1e-9, "right"), minlength=len(bars)) / len(side.values)
        for side in (a, b)
    )
    return [
        Column(start, bar.stop and round(start + bar.stop - bar.start, 6), bar.marked, (one, other))
        for bar, start, one, other in zip(bars, starts.tolist(), first.tolist(), second.tolist(), strict=True)
    ]


def _strip(crops: Sequence[Crop]) -> bytes:
    """Evenly from the smallest to the largest."""
    ordered = sorted(crops, key=lambda crop: crop.height_px)
    shown = np.linspace(0, len(ordered) - 1, _SHOWN_CROPS).round().astype(int)
    pixels = [ordered[index].pixels for index in np.unique(shown)]
    return page_jpeg(np.hstack(pixels))
