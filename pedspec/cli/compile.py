"""`pedspec compile`."""

from typing import Any

import click

from pedspec.backend.extensions import set_option, spec_argument
from pedspec.backend.progress import show_progress
from pedspec.cli.options import address_option, echo_json, executor_option, jobs_option, json_option
from pedspec.engine.compiling import compile
from pedspec.words import plural


@click.command("compile")
@spec_argument
@click.option(
    "-o", "--output", metavar="DIR", type=click.Path(), help="A new or empty directory, or a pedspec dataset."
)
@set_option
@jobs_option
@executor_option
@address_option
@click.option("--shard", metavar="I/N", help="Put one of N parts of the work in the cache, and write no dataset.")
@click.option(
    "--locked",
    metavar="[LOCKFILE]",
    type=click.Path(),
    is_flag=False,
    flag_value="",
    help="Stop before any work if an input differs from this lock file. Default: the output's own.",
)
@json_option
def command(locked: str | None, as_json: bool, **arguments: Any) -> None:
    """Make the dataset that a spec describes. Only what the cache lacks is run."""
    with show_progress() as progress:
        result = compile(**arguments, locked=locked or locked is not None, progress=progress)
    if as_json:
        echo_json(result)
        return
    for stage, count in result.stages.items():
        device = f"  on {result.devices[stage]}" if stage in result.devices else ""
        click.echo(f"{stage:<8}{count.run:>9,} run{count.cached:>9,} cached{device}")
    for note in result.notes:
        click.echo(note)
    made = f"{plural(result.frames, 'frame')} with {plural(result.pedestrians, 'pedestrian')}"
    click.echo(f"{made} in {result.seconds:,.1f} s.")
    if (shard := arguments["shard"]) is None:
        click.echo(f"Open {click.format_filename(result.output / 'report.html')}")
    else:
        click.echo(f"Shard {shard} is in the cache. When all are, compile without --shard to write the dataset.")
