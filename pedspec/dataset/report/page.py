"""`report.html`: one page that needs no other file, and is as small for a million frames as for ten."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import yaml
from threadpoolctl import threadpool_limits

from pedspec import __version__
from pedspec.backend.protocols import Reject
from pedspec.dataset.lock import Provenance
from pedspec.dataset.quotas import QuotaCount
from pedspec.dataset.report.overlay import label_colours
from pedspec.dataset.report.pictures import page_jpeg
from pedspec.dataset.report.sheet import TILE_WIDTH_PX, Tile, tile_of
from pedspec.dataset.report.survey import Survey
from pedspec.dataset.report.templating import template
from pedspec.model.classes import CLASSES
from pedspec.model.frame import Frame
from pedspec.model.spec import ATTRIBUTES, SYNTHETIC, Spec
from pedspec.spec.appearances import appearance_values

MOST_REJECTS = 24
MOST_REASONS = 12
MOST_INPUTS = 100
_DRAWN_AT_ONCE = 3  # frames, each of which is whole in memory meanwhile
_CROSSED = (("age", "sex"), ("age", "beard"), ("skin_tone", "sex"), ("skin_tone", "age"))


@dataclass(frozen=True)
class Rejects:
    count: int
    reasons: list[tuple[str, int]]  # the commonest first
    shown: list[tuple[str, Reject]]


def render_report(spec: Spec, provenance: Provenance, survey: Survey, locate: Callable[[str], Path]) -> str:
    """`locate` finds a file of the dataset by its path."""
    # The scans' products are too thin to share among threads, which would only spin.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(_DRAWN_AT_ONCE) as pool:
        pictures = list(pool.map(_drawn, survey.samples(locate)))
    counts = list(survey.quotas.counts())
    return template("report.html").render(
        spec=spec,
        resolved=yaml.safe_dump(
            dict(spec.resolved), sort_keys=False, default_flow_style=None, allow_unicode=True, width=110
        ),
        version=__version__,
        pictures=pictures,
        label_colours=label_colours(bool(spec.sources)),
        splits=survey.splits,
        identities=sum(len(split.identities) for split in survey.splits.values()),
        settings=_settings(survey),
        quotas=_by_group(counts),
        missed=[count for count in counts if not count.met],
        attributes=ATTRIBUTES,
        appearances={
            attribute: {value: counted[value] for value in values}
            for attribute, values in appearance_values().items()
            if (counted := survey.appearances.get(attribute))
        },
        cross_tables={pair: _cross_table(survey, pair) for pair in _CROSSED},
        classes={name: survey.classes[name] for name in CLASSES if name in survey.classes},
        histograms=survey.histograms,
        backends=provenance.backends,
        # Those that restrict use come first, so that the limit never hides one behind those that do not.
        inputs=sorted(provenance.inputs, key=lambda record: record.commercial),
        most_inputs=MOST_INPUTS,
        rejects=_rejects(provenance.rejects),
    )


def _by_group(counts: Iterable[QuotaCount]) -> dict[str, list[QuotaCount]]:
    return {group: list(rows) for group, rows in itertools.groupby(counts, lambda count: count.group)}


def _settings(survey: Survey) -> dict[str, list[str]]:
    """The values that each setting takes in any split."""
    values: dict[str, set[str]] = defaultdict(set)
    for split in survey.splits.values():
        for name, counts in split.settings.items():
            values[name] |= counts.keys()
    return {name: sorted(found) for name, found in values.items() if found != {SYNTHETIC}}


def _drawn(frame: Frame) -> tuple[Tile, bytes]:
    tile = tile_of(frame, TILE_WIDTH_PX)
    return tile, page_jpeg(tile.picture)


def _cross_table(survey: Survey, pair: tuple[str, str]) -> Counter[tuple[str, str]]:
    row, column = (list(ATTRIBUTES).index(attribute) for attribute in pair)
    cells: Counter[tuple[str, str]] = Counter()
    for kind, count in survey.kinds.items():
        cells[kind[row], kind[column]] += count
    return cells


def _rejects(rejects: Iterable[tuple[str, Reject]]) -> Rejects:
    count, shown = 0, []
    reasons: Counter[str] = Counter()
    for identity, reject in rejects:
        count += 1
        reasons.update(reject.reasons)
        if count <= MOST_REJECTS:
            shown.append((identity, reject))
    return Rejects(count, reasons.most_common(MOST_REASONS), shown)
