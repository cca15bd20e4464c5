"""`pedspec textures`. Each subcommand parses, calls the function of its name in `api`, and prints."""

import logging
from importlib import import_module

import click

# Each is `command` in the module of its name, which imports nothing heavy until it runs.
SUBCOMMANDS = (
    "train",
    "fit",
    "check",
    "sample",
    "metrics",
)


@click.group(commands=[import_module(f"{__name__}.{name}").command for name in SUBCOMMANDS])
def textures() -> None:
    """Train, fit, check, sample and score the generator of face textures."""
    show_messages()


def show_messages() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pedspec_stylegan2").setLevel(logging.INFO)
