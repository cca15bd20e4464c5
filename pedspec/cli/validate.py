"""`pedspec validate`."""

import json

import click

from pedspec.cli import describe
from pedspec.cli.options import files_or_benchmarks
from pedspec.errors import InputError, PedspecError
from pedspec.evaluation.bench.validation import validate
from pedspec.model.location import Location, Source
from pedspec.spec.diagnostics import Diagnostic
from pedspec.words import plural


@click.command("validate")
@click.argument(
    "specs",
    metavar="SPEC...",
    nargs=-1,
    required=True,
    type=click.Path(readable=False),
    shell_complete=files_or_benchmarks,
)
@click.option("--set", "overrides", metavar="KEY.PATH=VALUE", multiple=True, help="Override a key of each spec.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="`github` prints annotations for GitHub Actions.",
)
@click.pass_context
def command(ctx: click.Context, specs: tuple[str, ...], overrides: tuple[str, ...], style: str) -> None:
    """Check specs or benchmarks, and report every problem with its file and line."""
    status, found = 0, list[Diagnostic]()
    for path in specs:
        try:
            diagnostics = validate(path, overrides)
            status = max(status, InputError.exit_status if diagnostics else 0)
        except OSError as error:
            click.echo(describe(error), err=True)
            status = PedspecError.exit_status
            if style != "text":
                found.append(Diagnostic(Location(Source(path)), f"cannot read the file: {error.strerror}"))
            continue
        new = [diagnostic for diagnostic in diagnostics if diagnostic not in found]  # specs may extend the same file
        found += new
        if style == "text":
            click.echo("".join(f"{diagnostic}\n\n" for diagnostic in new) + _verdict(path, len(diagnostics)))
    if style == "json":
        click.echo(json.dumps({"ok": not found, "diagnostics": [item.as_dict() for item in found]}, indent=2))
    elif style == "github":
        click.echo("".join(map(_annotation, found)), nl=False)
    ctx.exit(status)


def _verdict(path: str, problems: int) -> str:
    verdict = plural(problems, "problem") if problems else "ok"
    return f"{click.format_filename(path)}: {verdict}"


def _annotation(diagnostic: Diagnostic) -> str:
    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(char):02X}" if char in f"%\r\n{special}" else char for char in text)

    where, text = diagnostic.where, f"{diagnostic.message}\n{diagnostic.hint}".strip()
    return f"::error file={escaped(where.source.name, ':,')},line={where.line},col={where.column}::{escaped(text)}\n"
