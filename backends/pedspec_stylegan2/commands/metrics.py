"""`pedspec textures metrics`."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from pedspec_stylegan2 import api
from pedspec_stylegan2.commands import options
from pedspec_stylegan2.settings import MetricSettings

if TYPE_CHECKING:
    from pedspec_stylegan2.metrics.run import Metrics, Score


@options.from_settings(MetricSettings)
@click.command("metrics")
@click.argument("sources", metavar="[SOURCE]...", type=options.PATH, nargs=-1)
@click.option("--reference", metavar="DIR", type=options.PATH, required=True, help="The textures to compare with.")
@click.option("--overlay", type=options.PATH, help="A new .png: rendered heads with their landmarks drawn.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@options.device
def command(as_json: bool, **arguments: Any) -> None:
    """FID, KID, precision and recall with Inception and CLIP features, and 3D-FID and 3D-KID on rendered heads.

    Each SOURCE is a checkpoint, a model folder or a folder of textures; by default, the embedded generator.
    The two networks are downloaded from Hugging Face once.
    """
    found = api.metrics(**arguments)
    click.echo(json.dumps(asdict(found), indent=2) if as_json else _table(found))


def _table(found: Metrics) -> str:
    results = found.results
    rows = [["", *(f"[{number}]" for number in range(1, len(results) + 1))]]
    rows += [[name, *(_cell(name, result.scores[name]) for result in results)] for name in results[0].scores]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    lines.append("")
    for number, result in enumerate(results, 1):
        repeats = f", mean ± standard deviation of {result.repeats} repeats" * (result.repeats > 1)
        lines.append(f"[{number}] {result.source}: {result.samples:,} textures of {result.resolution} px{repeats}")
    lines.append(f"Against {found.reference}: {found.reference_samples:,} textures of {found.reference_resolution} px")
    return "\n".join([*lines, f"Features: {', '.join(found.weights.values())}", found.note])


def _cell(name: str, score: Score) -> str:
    digits = 4 if "KID" in name else 2
    return " ± ".join(f"{value:.{digits}f}" for value in (score.mean, score.spread) if value is not None)
