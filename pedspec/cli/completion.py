"""`pedspec completion`. The script lists every word itself, so pressing Tab starts no Python."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pedspec.spec.layers import presets

_BENCHMARKS_TOO = ("validate", "plan")  # their SPEC may be a benchmark


@dataclass(frozen=True)
class Values:
    words: tuple[str, ...] = ()
    paths: str = ""  # "yaml", "folder" or "any"


@dataclass(frozen=True)
class Option:
    flags: tuple[str, ...]
    help: str
    values: Values | None  # None for a switch


@dataclass(frozen=True)
class Command:
    path: str  # "pedspec textures fit"
    options: tuple[Option, ...]
    arguments: Values
    subcommands: dict[str, str]  # with their help


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print a shell's completion script. Save it again after an upgrade.

    \b
    pedspec completion bash > ~/.local/share/bash-completion/completions/pedspec
    pedspec completion zsh > ~/.zfunc/_pedspec    # a folder in $fpath
    pedspec completion fish > ~/.config/fish/completions/pedspec.fish
    """
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    templates = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    templates.filters |= {"quote": shlex.quote, "zsh_text": lambda text: re.sub(r"([][:\\])", r"\\\1", text)}
    root = ctx.find_root()
    click.echo(templates.get_template(f"completion.{shell}").render(commands=list(_commands(root.command, root))))


def _commands(command: click.Command, root: click.Context, path: str = "pedspec") -> Iterator[Command]:
    children = {}
    if isinstance(command, click.Group):
        found = {name: command.get_command(root, name) for name in command.list_commands(root)}
        children = {name: child for name, child in found.items() if child and not child.hidden}
    options, arguments = [], []
    for parameter in command.get_params(click.Context(command, root)):
        if not isinstance(parameter, click.Option):
            arguments.append(_values(parameter, command))
        elif not parameter.hidden:
            values = None if parameter.is_flag or parameter.count else _values(parameter, command)
            options.append(Option((*parameter.opts, *parameter.secondary_opts), _first(parameter.help), values))
    paths = {each.paths for each in arguments} - {""}
    taken = Values(tuple(word for each in arguments for word in each.words), min(paths, default=""))
    yield Command(path, tuple(options), taken, {name: _first(child.help) for name, child in children.items()})
    for name, child in children.items():
        yield from _commands(child, root, f"{path} {name}")


def _values(parameter: click.Parameter, command: click.Command) -> Values:
    kind, name, metavar = parameter.type, parameter.name, parameter.metavar or ""
    if isinstance(kind, click.Choice):
        return Values(tuple(map(str, kind.choices)))
    if name == "executor":  # no Choice, since a plug-in may add one
        return Values(tuple(metavar.split("|")))
    if name == "scenario":
        return Values(tuple(presets("scenario")))
    if name in ("spec", "specs", "benchmark"):
        named = name == "benchmark" or command.name in _BENCHMARKS_TOO
        return Values(tuple(presets("benchmark")) if named else (), "yaml")
    if metavar == "DIR" or (isinstance(kind, click.Path) and not kind.file_okay):
        return Values(paths="folder")
    is_path = isinstance(kind, click.Path | click.File) or re.search(r"(?<![\w.])(PATH|FILE|LOCK)", metavar)
    return Values(paths="any" if is_path else "")


def _first(text: str | None) -> str:
    """Its first sentence."""
    return " ".join((text or "").split()).partition(". ")[0].rstrip(".")
