"""A benchmark made smaller, for a trial."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from pedspec.errors import InputError
from pedspec.evaluation.bench.model import Benchmark, Row, frame_count
from pedspec.model.spec import SYNTHETIC, BackendChoice, Spec
from pedspec.spec.mix import apportion

_LENGTHS = ("epochs", "steps", "min_warmup", "close_mosaic", "tiles")  # the options that count training's work
_WIDTH_STEP = 0.125  # so that layers keep whole multiples of a few channels
_FEWEST_IDENTITIES = 10  # so that a trial does not learn one or two people by heart
_FEWEST_TEST_FRAMES = 20  # of each source, so that a trial is likely to have a pedestrian to score


def shrunk(count: int, scale: float, floor: int = 1) -> int:
    """A count under the floor stays as it is."""
    return max(round(count * scale), min(count, floor))


def shrunk_frames(count: int, scale: float, split: str) -> int:
    return shrunk(count, scale, 1 if split == "train" else _FEWEST_TEST_FRAMES)


def scaled(benchmark: Benchmark, scale: float) -> Benchmark:
    if not 0 < scale <= 1:
        raise InputError(f"the scale must be over 0 and at most 1, not {scale}.")
    if scale == 1:
        return benchmark
    rows: dict[str, Row] = {}
    for row in benchmark.rows:
        size = frame_count(rows[row.same_size_as].spec) if row.same_size_as else None
        # Weights that the user gave fit one width alone, and so does whatever is fine-tuned from them.
        given = _starts_from_file(row, rows)
        detector = BackendChoice(row.detector.backend, _options(row.detector.options, scale, keep_width=given))
        rows[row.name] = replace(row, spec=_spec(row.spec, scale, size), detector=detector)
    tests = tuple(replace(test, spec=_spec(test.spec, scale, None)) for test in benchmark.tests)
    return replace(benchmark, rows=tuple(rows.values()), tests=tests, scale=scale)


def _starts_from_file(row: Row, rows: Mapping[str, Row]) -> bool:
    return _starts_from_file(rows[row.start], rows) if row.start else bool(row.detector.options.get("weights"))


def _spec(spec: Spec, scale: float, size: int | None) -> Spec:
    """A source that is taken whole is shrunk when it is drawn."""
    (split,) = spec.splits
    counts = {name: count for name, count in {SYNTHETIC: split.frames, **split.real}.items() if count}
    if size:
        counts = apportion({name: Fraction(count, sum(counts.values())) for name, count in counts.items()}, size)
    else:
        counts = {name: shrunk_frames(count, scale, split.name) for name, count in counts.items()}
    real = {name: counts.get(name, count) for name, count in split.real.items()}
    return replace(
        spec,
        splits=(replace(split, frames=counts.get(SYNTHETIC, 0), real=real),),
        identities=shrunk(spec.identities, scale, _FEWEST_IDENTITIES),
    )


def _options(options: Mapping[str, Any], scale: float, keep_width: bool) -> dict[str, Any]:
    smaller = {name: shrunk(options[name], scale) for name in _LENGTHS if name in options}
    if "width" in options and not keep_width:
        # A layer's work goes with the square of its width.
        steps = math.ceil(options["width"] * math.sqrt(scale) / _WIDTH_STEP)
        smaller["width"] = min(options["width"], steps * _WIDTH_STEP)
    return {**options, **smaller}
