"""`pedspec diff`."""

import click

from pedspec.cli.options import echo_json
from pedspec.dataset.diff.text import as_markdown, as_text
from pedspec.engine.changes.api import diff


@click.command("diff")
@click.argument("before", metavar="A", type=click.Path(exists=True))
@click.argument("after", metavar="B", type=click.Path(exists=True))
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "markdown", "html"]),
    default="text",
    help="`markdown` fits a pull request; `html` shows frames side by side.",
)
@click.pass_context
def command(ctx: click.Context, before: str, after: str, style: str) -> None:
    """Show what changes from A to B, and why. Each is a spec, a dataset or a lock file.

    Exit status: 0 they are the same, 1 they differ, 2 one cannot be read.
    """
    difference = diff(before, after)
    if style == "json":
        echo_json(difference)
    elif style == "html":
        from pedspec.dataset.diff.page import as_html  # the other formats need no templates

        click.echo(as_html(difference).encode())
    else:
        click.echo((as_text if style == "text" else as_markdown)(difference).encode(), nl=False)
    ctx.exit(int(difference.changed))
