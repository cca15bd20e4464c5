"""Options and output that several commands share."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import PurePath
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def files_or_benchmarks(context: click.Context, parameter: click.Parameter, typed: str) -> "list[CompletionItem]":
    """For Tab. Bash shows files only where no preset fits, so presets are offered once a letter is typed."""
    from click.shell_completion import CompletionItem

    from pedspec.spec.layers import presets

    names = [CompletionItem(name) for name in presets("benchmark") if typed and name.startswith(typed)]
    return [CompletionItem(typed, type="file"), *names]


def one_of(*words: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """For Tab, where other values are allowed too."""
    return lambda _context, _parameter, typed: [word for word in words if word.startswith(typed)]


jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Worker processes. Default: one a core."
)
executor_option = click.option(
    "--executor",
    metavar="local|ray",
    shell_complete=one_of("local", "ray"),
    help="Where tasks run. Default: local, or ray with --address.",
)
address_option = click.option("--address", metavar="HOST:PORT", help="Join this Ray cluster instead of starting one.")
scale_option = click.option(
    "--scale",
    type=click.FloatRange(0, 1, min_open=True),
    default=1.0,
    metavar="X",
    help="Shrink a benchmark's frames, epochs and models for a trial, as in 0.01.",
)
sample_seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Decides which frames are sampled."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def echo_json(result: object) -> None:
    import msgspec  # `validate` shares this module, and has no time for it

    def plain(value: object) -> object:
        return float(value) if isinstance(value, Fraction) else str(PurePath(value))  # type: ignore[arg-type]

    click.echo(msgspec.json.format(msgspec.json.encode(result, enc_hook=plain)))
