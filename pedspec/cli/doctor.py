"""`pedspec doctor`."""

import click
from rich.filesize import decimal

from pedspec.cli.options import echo_json, json_option
from pedspec.engine.doctor import doctor
from pedspec.words import plural


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Start each backend, and say which device it takes or what it lacks."""
    health = doctor()
    if as_json:
        echo_json({"ok": health.ok, **vars(health)})
    else:
        click.echo(f"pedspec {health.pedspec} on Python {health.python}, with {plural(health.jobs, 'core')}")
        click.echo(f"cache: {click.format_filename(health.cache)} ({decimal(health.free_bytes)} free)")
        for backend in health.backends:
            state = "FAILS" if not backend.ok else "ok" if backend.installed else "-"
            click.echo(f"{state:<6}{backend.kind:<9}{backend.name:<11}{backend.note}")
            if backend.warning:
                click.echo(f"{'':<6}{backend.warning}")
    if not health.ok:
        raise click.exceptions.Exit(1)
