"""`pedspec textures train`."""

from typing import Any

import click
from click.core import ParameterSource

from pedspec_stylegan2 import api
from pedspec_stylegan2.commands import options
from pedspec_stylegan2.settings import TrainSettings


@options.from_settings(TrainSettings)
@click.command("train")
@click.argument("textures", type=options.PATH)
@click.option("-o", "--out", type=options.PATH, required=True, help="A new folder for checkpoints and sample sheets.")
@click.option("--resume", is_flag=True, help="Go on with the run in that folder, with its own settings.")
@click.option("--start", type=options.PATH, help="A generator to fine-tune, in place of a new one.")
@options.labels
@options.keys
@options.device
def command(**arguments: Any) -> None:
    """Train StyleGAN2 on the folder TEXTURES, and print the path of the last checkpoint.

    For several GPUs: torchrun --standalone --nproc-per-node 4 --no-python pedspec textures train ...
    """
    source = click.get_current_context().get_parameter_source
    typed = {name: value for name, value in arguments.items() if source(name) is not ParameterSource.DEFAULT}
    click.echo(api.train(**typed))
