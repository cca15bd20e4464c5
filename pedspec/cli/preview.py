"""`pedspec preview`."""

import itertools
from pathlib import Path
from typing import Any

import click

from pedspec.backend.codecs import encode_image
from pedspec.backend.extensions import set_option, spec_argument
from pedspec.backend.paths import user_path
from pedspec.backend.progress import show_progress
from pedspec.cli.options import jobs_option
from pedspec.engine.preview import MAX_FRAMES, preview


@click.command("preview")
@spec_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .png or .jpg file. Default: the first free name of preview.png, preview-2.png, ...",
)
@click.option("--frames", type=click.IntRange(1, MAX_FRAMES), default=8, show_default=True, help="How many to show.")
@click.option("--split", help="Default: the first.")
@click.option("--points/--no-points", default=True, help="Draw the LiDAR's points over the pictures.")
@set_option
@jobs_option
def command(output: Path | None, **arguments: Any) -> None:
    """Draw a contact sheet of a spec's first frames, with their labels and LiDAR points."""
    if output and output.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise click.BadParameter("give a file that ends in .png or .jpg", param_hint="--output")
    with show_progress() as progress:
        sheet = preview(**arguments, progress=progress)
    names = (Path(f"preview-{number}.png" if number > 1 else "preview.png") for number in itertools.count(1))
    output = user_path(output) if output else next(name for name in names if not name.exists())
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(encode_image(sheet, output.suffix))
    click.echo(click.format_filename(output))
