"""`pedspec bench`."""

from collections.abc import Iterator
from typing import Any

import click

from pedspec.backend.extensions import set_option
from pedspec.backend.progress import show_progress
from pedspec.cli.options import (
    address_option,
    echo_json,
    executor_option,
    files_or_benchmarks,
    jobs_option,
    json_option,
    scale_option,
)
from pedspec.errors import InputError
from pedspec.evaluation.bench.api import bench
from pedspec.evaluation.bench.output import REPORT
from pedspec.evaluation.bench.results import Results, Score
from pedspec.evaluation.bootstrap import Interval
from pedspec.spec.layers import presets
from pedspec.words import listing, printable


@click.command("bench", epilog=f"The presets are {listing(presets('benchmark'), 'and')}.")
@click.argument("benchmark", metavar="PRESET|FILE", shell_complete=files_or_benchmarks)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(),
    required=True,
    help="A new or empty directory, or earlier results.",
)
@scale_option
@set_option
@jobs_option
@executor_option
@address_option
@json_option
@click.pass_context
def command(ctx: click.Context, /, as_json: bool, **arguments: Any) -> None:
    """Train a detector on each mix, score it on every test set, and compare. Exits 1 if a training failed."""
    with show_progress() as progress:
        done = bench(**arguments, progress=progress)
    if as_json:
        echo_json(
            {"ok": done.ok, "output": done.output, "stages": done.stages, "seconds": done.seconds} | vars(done.results)
        )
    else:
        click.echo("\n".join([*_lines(done.results), *done.results.warnings, ""]))
        for stage, count in done.stages.items():
            click.echo(f"{stage:<8}{count.run:>9,} run{count.cached:>9,} cached")
        click.echo(f"Done in {done.seconds:,.1f} s. Open {click.format_filename(done.output / REPORT)}")
    ctx.exit(0 if done.ok else InputError.exit_status)


def _lines(results: Results) -> Iterator[str]:
    width = max(map(len, results.rows))
    for test in results.tests:
        yield click.style(f"AP50 on {test}", bold=True)
        for name, row in results.rows.items():
            yield f"  {name:<{width}}  {row.boxes.upper()}  {_score(row.scores[test], row.baseline)}"
        yield ""
    if licences := results.licences:
        yield click.style("The weights are subject to the terms of", bold=True)
        for licence, names in licences.items():
            yield printable(f"  {licence}") + (f" ({', '.join(names)})" if len(names) < len(results.rows) else "")
        yield ""


def _score(score: Score, baseline: str | None) -> str:
    published = "" if score.published is None else f"  published {score.published * 100:g}"
    if score.overall is None:
        return f"not scored: {score.not_scored}{published}"
    ap50, change = score.overall.ap50, score.overall.difference
    text = f"{ap50.value * 100:5.1f} {_span(ap50.interval, '.1f')}"
    if change:
        text += f"  {change.value * 100:+.1f} {_span(change.interval, '+.1f')} against {baseline}: {change.verdict}"
    return text + published


def _span(ends: Interval | None, style: str) -> str:
    return f"({ends[0] * 100:{style}} to {ends[1] * 100:{style}})" if ends else "(no interval)"
