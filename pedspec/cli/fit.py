"""`pedspec fit`."""

import click

from pedspec.cli.options import echo_json, json_option, sample_seed_option
from pedspec.evaluation.gap.fitting import fit
from pedspec.evaluation.gap.layer import flow
from pedspec.words import printable

_VALUE_COLUMNS = 60


@click.command("fit")
@click.argument("source", type=click.Path())
@click.option(
    "-o",
    "--output",
    metavar="FILE.yaml",
    type=click.Path(),
    help="The file to write, which must be new. Default: print it.",
)
@click.option("--split", metavar="NAME", help="Read this split, in place of the training frames.")
@sample_seed_option
@json_option
def command(source: str, output: str | None, split: str | None, seed: int, as_json: bool) -> None:
    """Write a layer for `extends` that makes synthetic frames like a source's.

    SOURCE is a real dataset (PATH, or FORMAT:PATH), a spec's source (SPEC.yaml:NAME), or a compiled dataset.
    """
    result = fit(source, output, split=split, seed=seed)
    for note in result.notes:
        click.echo(printable(f"{result.source}: {note}"), err=True)
    if as_json:
        echo_json(result)
    elif result.path is None:
        click.echo(result.layer, nl=False)
    else:
        width = max(len(finding.key) for finding in result.findings)
        for finding in result.findings:
            value = flow(finding.value)
            value = value if len(value) <= _VALUE_COLUMNS else f"{value[: _VALUE_COLUMNS - 3]}..."
            said = value if finding.fitted else f"left at its default: {finding.note}"
            click.echo(printable(f"{finding.key:<{width}}  {said}"))
        advice = f"Next: add `extends: {flow(str(result.path))}` to your spec, and remove any rig that it names."
        click.echo(printable(advice), err=True)
