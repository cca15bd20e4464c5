"""`pedspec gap`."""

from collections import defaultdict
from collections.abc import Iterator

import click

from pedspec.cli.options import echo_json, json_option, sample_seed_option
from pedspec.evaluation.gap.comparing import Gap, SensorGap, gap
from pedspec.evaluation.gap.page import SENSORS, UNSURE, auc_interval, class_counts, frames, gap_size, typical
from pedspec.evaluation.gap.separability import Separability
from pedspec.words import printable


@click.command("gap")
@click.argument("a", type=click.Path())
@click.argument("b", type=click.Path())
@click.option("--split-a", metavar="NAME", help="Use only this split of A.")
@click.option("--split-b", metavar="NAME", help="Use only this split of B.")
@click.option(
    "-o", "--report", metavar="FILE.html", type=click.Path(), help="Write a page with a plot of each measure."
)
@sample_seed_option
@json_option
def command(
    a: str, b: str, split_a: str | None, split_b: str | None, report: str | None, seed: int, as_json: bool
) -> None:
    """Rank the differences between two datasets, each with the spec key that moves it.

    A and B are each a compiled dataset, a real one (PATH, or FORMAT:PATH), or a spec's source (SPEC.yaml:NAME).
    """
    result = gap(a, b, splits=(split_a, split_b), seed=seed, report=report)
    for note in result.notes:
        click.echo(printable(note), err=True)
    if as_json:
        echo_json(result)
        return
    click.echo("\n".join(map(printable, _lines(result))))
    if not report:
        click.echo("\nAdd -o FILE.html for plots.", err=True)


def _lines(result: Gap) -> Iterator[str]:
    for letter, side in (("A", result.a), ("B", result.b)):
        yield f"{letter}: {side.name}, {frames(side)}. Labels: {class_counts(side)}"
    for found in (result.camera, result.lidar):
        yield ""
        if found.not_compared:
            labels = ". From the labels alone:" if found.differences else ""
            yield f"{SENSORS[found.sensor]}: not compared, since {found.not_compared}{labels}"
        else:
            halves = f"between halves of {result.real.upper()}: {_auc(found.halves)}"
            yield f"{SENSORS[found.sensor]}: AUC {_auc(found.auc)}; {halves}"
        yield from _ranking(found)


def _auc(score: Separability | None) -> str:
    if score is None:
        return "unknown, with too few pedestrians, drives or clips"
    return f"{score.auc:.2f} ({auc_interval(score)})"


def _ranking(found: SensorGap) -> Iterator[str]:
    rows = [
        ("-" if row.size == 0 else gap_size(row), row.name, typical(row, row.a), typical(row, row.b), row.key)
        for row in found.differences
    ]
    if rows:
        rows.insert(0, ("gap", "measure", "A", "B", "moved by"))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for size, name, a, b, key in rows:
            yield f"  {size:>4}  {name:<{widths[1]}}  {a:>{widths[2]}}  {b:>{widths[3]}}  {key}"
    if any(row.size is None for row in found.differences):
        yield f"  {UNSURE}"
    reasons = defaultdict(list)
    for name, reason in found.left_out.items():
        reasons[reason].append(name)
    yield from (f"  not compared ({reason}): {', '.join(names)}" for reason, names in reasons.items())
