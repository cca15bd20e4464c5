"""`pedspec blend`."""

from typing import Any

import click

from pedspec.backend.extensions import set_option, spec_argument


@click.command("blend")
@spec_argument
@click.option("-o", "--output", type=click.Path(dir_okay=False), required=True, help="A new .blend file.")
@click.option("--frame", type=click.IntRange(0), default=0, show_default=True, help="Its number in the split.")
@click.option("--split", help="Default: the first.")
@set_option
def command(**arguments: Any) -> None:
    """Save one frame as a Blender file: street, people, light and cameras."""
    # `pedspec --help` loads this module, also in the light install.
    from pedspec.backend.progress import show_progress
    from pedspec_cycles.api import blend

    with show_progress() as progress:
        path = blend(**arguments, progress=progress)
    click.echo(click.format_filename(path))
