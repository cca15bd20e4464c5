"""`pedspec textures sample`."""

from typing import Any

import click

from pedspec.model.spec import ATTRIBUTES
from pedspec_stylegan2 import api
from pedspec_stylegan2.commands import options
from pedspec_stylegan2.settings import SampleSettings


@options.from_settings(SampleSettings)
@click.command("sample")
@click.argument("model", type=options.PATH, required=False)
@click.option("-o", "--out", type=options.PATH, required=True, help="A new folder for the sheets and glTF files.")
@click.option("--age", type=click.Choice(ATTRIBUTES["age"]), help="Of the pedestrians.")
@click.option("--sex", type=click.Choice(ATTRIBUTES["sex"]), help="Of the pedestrians.")
@click.option("--skin-tone", type=click.Choice(ATTRIBUTES["skin_tone"]), help="Of the pedestrians.")
@click.option("--beard/--no-beard", default=None, help="Of the pedestrians.")
def command(**arguments: Any) -> None:
    """Draw sheets of faces, beard edits and pedestrians, and export the pedestrians, dressed and rigged, as glTF.

    MODEL is a folder written by `pedspec textures fit`; by default, the embedded one. A bare checkpoint gives only
    the sheet of faces.
    """
    for path in api.sample(**arguments):
        click.echo(click.format_filename(path))
