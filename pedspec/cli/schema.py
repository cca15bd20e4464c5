"""`pedspec schema`."""

import json

import click

from pedspec.spec.schema import schema


@click.command("schema")
def command() -> None:
    """Print the spec's JSON Schema, for editors.

    It includes the options of the installed backends. Save it with `pedspec schema > pedspec.schema.json`, and start
    your spec with this line:

    \b
    # yaml-language-server: $schema=pedspec.schema.json
    """
    click.echo(json.dumps(schema(), indent=2))
