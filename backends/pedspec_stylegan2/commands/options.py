"""Options that several subcommands share."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

import click

from pedspec_stylegan2.settings import flag

PATH = click.Path(path_type=Path)


def _pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{wrong[0]!r} is not of the form age=NAME")
    return dict(value.split("=", 1) for value in values)


device = click.option("--device", type=click.Choice(["cuda", "mps", "cpu"]), help="[default: the first there is]")
labels = click.option(
    "--labels",
    type=PATH,
    help="A CSV table, a JSON file, or a folder with a JSON file for each face.  [default: labels.csv, meta-info.json]",
)
keys = click.option(
    "--key",
    "keys",
    multiple=True,
    metavar="LABEL=NAME",
    callback=_pairs,
    help="What the labels call file, age, sex or beard, if it is not recognised.",
)


def from_settings(settings: Any) -> Callable[[click.Command], click.Command]:
    """Give a command an option for each field of a settings class."""

    def add(command: click.Command) -> click.Command:
        for field in fields(settings):
            name = flag(field.name)
            command.params.append(
                click.Option(
                    [f"{name}/--no-{name[2:]}" if field.type is bool else name],
                    type=next(iter(get_args(field.type)), field.type),
                    default=field.default,
                    show_default=True,
                    help=field.metadata["help"],
                )
            )
        return command

    return add
