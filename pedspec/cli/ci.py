"""`pedspec ci`, which the pre-commit hook and the GitHub Action run."""

from typing import BinaryIO

import click

from pedspec.cli import validate
from pedspec.spec.repository import find_files


@click.command("ci")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--base", metavar="REVISION", help="Also write each spec's diff against this git revision, as Markdown.")
@click.option("--summary", type=click.File("ab"), default="-", help="The file that the diff is appended to.")
@click.option("--format", "style", type=click.Choice(["text", "github"]), default="text", help="Of the problems.")
@click.pass_context
def command(ctx: click.Context, paths: tuple[str, ...], base: str | None, summary: BinaryIO, style: str) -> None:
    """Validate a git repository's specs and benchmarks: those under PATHs, and those that use a file under them.

    A spec that differs from its base is no failure. Only a wrong one is.
    """
    found = find_files(paths)
    specs = [*found.specs, *found.benchmarks]
    if base:
        from pedspec.engine.changes.review import review  # the hook has no time to load the planner

        summary.write(review(paths, base).encode())
        summary.flush()
    if specs:
        ctx.invoke(validate.command, specs=tuple(map(str, specs)), overrides=(), style=style)
    click.echo("No specs found.", err=True)
