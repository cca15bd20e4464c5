"""`pedspec textures check`."""

import json
from pathlib import Path
from typing import Any

import click

from pedspec_stylegan2 import api
from pedspec_stylegan2.commands import options


@click.command("check")
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--reference", type=options.PATH, help="Calibrate the gates on this folder of clean textures.")
@click.option(
    "--anomaly",
    type=click.Choice(["local", "small", "resnet50"]),
    default="small",
    show_default=True,
    help="The anomaly model to fit to the reference folder.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a verdict for every texture, as JSON.")
def command(folder: Path, reference: Path | None, anomaly: Any, as_json: bool) -> None:
    """Run the five gates over the textures in DIR. The exit status is 1 if any texture fails."""
    verdicts = api.check(folder, reference, anomaly)
    failed = {name: verdict for name, verdict in verdicts.items() if not verdict["ok"]}
    if as_json:
        click.echo(json.dumps(verdicts, indent=2))
    else:
        for name, verdict in failed.items():
            click.echo(verdict.get("error") or f"{name}: {', '.join(verdict['failed'])}")
        click.echo(f"{len(verdicts) - len(failed):,} of {len(verdicts):,} textures pass.")
    if failed:
        raise click.exceptions.Exit(1)
