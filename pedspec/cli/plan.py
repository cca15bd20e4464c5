"""`pedspec plan`."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import groupby
from typing import Any

import click
from rich.filesize import decimal

from pedspec.cli.options import echo_json, jobs_option, json_option, set_option, spec_argument
from pedspec.planner.mix import Draw, notes
from pedspec.planner.plan import SplitPlan
from pedspec.planner.tables import QuotaRow
from pedspec.run.forecast import Forecast, plan


@click.command("plan")
@spec_argument
@set_option
@jobs_option
@json_option
@click.option("--graph", is_flag=True, help="Print the task graph, in Graphviz's language.")
def command(spec: str, overrides: tuple[str, ...], jobs: int | None, as_json: bool, graph: bool) -> None:
    """Show a spec's quotas and tasks, what is cached, and the time and disk that it needs."""
    if as_json and graph:
        raise click.UsageError("--json holds the graph too. Give one of --json and --graph.")
    forecast = plan(spec, overrides=overrides, jobs=jobs)
    if graph:
        click.echo(forecast.graph.dot(), nl=False)
    elif as_json:
        echo_json(_fields(forecast))
    else:
        click.echo("\n".join(_lines(forecast)))


def _fields(forecast: Forecast) -> dict[str, Any]:
    planned = forecast.plan
    return {
        "name": planned.spec.name,
        "splits": {
            split.name: {
                "frames": split.frames,
                "pedestrians": split.pedestrians,
                "identities": len(split.identities),
                "identities_added": split.grown,
            }
            for split in planned.splits
        },
        "real": [
            {key: getattr(draw, key) for key in ("split", "source", "part", "offered", "pedestrians")}
            | {"frames": len(draw.records)}
            for draw in forecast.draws
        ],
        "sources": {
            index.source.name: {"parts": index.parts, "classes": index.classes(), "notes": index.reader.notes}
            for index in (draw.index for draw in forecast.draws)
        },
        **{table: getattr(planned, table) for table in ("quotas", "blend", "cross", "conditions")},
        "stages": forecast.stages,
        "graph": [{"id": node.id, "tasks": len(node.tasks), "needs": node.needs} for node in forecast.graph.nodes],
        "estimate": {key: getattr(forecast, key) for key in ("jobs", "seconds", "cache_bytes", "dataset_bytes")},
    }


def _lines(forecast: Forecast) -> Iterator[str]:
    planned = forecast.plan
    for split in planned.splits:
        draws = [draw for draw in forecast.draws if draw.split == split.name]
        if draws:
            yield from _mix(split, draws)
        if not split.frames:
            continue
        grown = f" ({split.grown:,} added to the pool, for frames that needed their kind)" if split.grown else ""
        yield click.style(f"{split.name}: {split.frames:,} {'synthetic ' * bool(draws)}frames", bold=True) + (
            f", {split.pedestrians:,} pedestrians, {len(split.identities):,} identities{grown}"
        )
        quotas = [row for row in planned.quotas if row.split == split.name]
        yield from _table("pedestrians", quotas)
        if any(row.group for row in quotas):
            yield from _table("all pedestrians, blended", (row for row in planned.blend if row.split == split.name))
        yield from _table("frames", (row for row in planned.conditions if row.split == split.name))
        yield ""
    if forecast.draws:
        yield from (*notes(forecast.draws), "")
    yield f"{'stage':<8}{'to run':>11}{'cached':>11}  after"
    nodes = {node.id: node for node in forecast.graph.nodes}
    for stage, count in forecast.stages.items():
        needs = dict.fromkeys(
            nodes[need].stage for node in nodes.values() if node.stage == stage for need in node.needs
        )
        yield f"{stage:<8}{count.run:>11,}{count.cached:>11,}  {', '.join(needs)}".rstrip()
    yield ""
    yield (
        f"About {timedelta(seconds=forecast.seconds)} with {forecast.jobs} jobs. "
        f"The dataset takes {decimal(forecast.dataset_bytes)}, and the cache {decimal(forecast.cache_bytes)} more."
    )


def _mix(split: SplitPlan, draws: Sequence[Draw]) -> Iterator[str]:
    yield click.style(f"{split.name}: {sum(len(draw.records) for draw in draws):,} real frames", bold=True)
    for draw in draws:
        part = f" in its {draw.part} split" if draw.part else ""
        yield f"  {draw.source}: {len(draw.records):,} of {draw.offered:,}{part}, {draw.pedestrians:,} pedestrians"
    yield ""


def _table(title: str, rows: Iterable[QuotaRow]) -> Iterator[str]:
    for group, members in groupby(rows, lambda row: row.group):
        yield f"  {title} in {group}" if group else f"  {title}"
        for attribute, values in groupby(members, lambda row: row.attribute):
            yield f"    {attribute:<10} {_counts(list(values))}"


def _counts(rows: Sequence[QuotaRow]) -> str:
    return ", ".join(f"{row.value} {row.planned:,} ({float(row.asked) * 100:.3g}%)" for row in rows if row.asked)
