"""`pedspec completion`."""

import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
    pedspec completion bash > ~/.local/share/bash-completion/completions/pedspec
    pedspec completion zsh > ~/.zfunc/_pedspec    # a folder in $fpath
    pedspec completion fish > ~/.config/fish/completions/pedspec.fish
    """
    completer = get_completion_class(shell)
    assert completer
    script = completer(ctx.find_root().command, {}, "pedspec", "_PEDSPEC_COMPLETE").source()
    # Unless the function has its file's name, zsh runs the whole file again at the second Tab, which completes nothing.
    click.echo(script.replace("_pedspec_completion", "_pedspec"))
