"""Tab, pressed in real shells that have no pedspec to run."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from pedspec.cli import main

# What is typed, and what Tab makes of it.
CASES = {
    "pedspec vali": "pedspec validate",
    "pedspec textures fi": "pedspec textures fit",
    "pedspec init crossw": "pedspec init crosswalk",
    "pedspec bench smo": "pedspec bench smoke",
    "pedspec validate smo": "pedspec validate smoke",
    "pedspec compile smo": "pedspec compile smo",
    "pedspec compile --out": "pedspec compile --output",
    "pedspec compile my": r"pedspec compile my\ street.yaml",
    "pedspec compile -j 2 specs/": "pedspec compile -j 2 specs/b.YML",
    "pedspec compile a.yaml -o spe": "pedspec compile a.yaml -o specs/",
    "pedspec compile --jobs my": "pedspec compile --jobs my",
    "pedspec compile --executor r": "pedspec compile --executor ray",
    "pedspec validate --format js": "pedspec validate --format json",
    "pedspec validate --format=js": "pedspec validate --format=json",
    "pedspec evaluate --predictions my_": "pedspec evaluate --predictions my_results.json",
}
# Each binds Ctrl-T to print the line between markers, and to clear it.
STARTS = {
    "bash": ("--norc", r"""source ./script; bind -x '"\C-t": echo "<$READLINE_LINE"">"; READLINE_LINE='"""),
    "zsh": (
        "-f",
        "fpath=($PWD $fpath); autoload compinit; compinit -uD;"
        """show() { print -r "<$BUFFER"">"; BUFFER= }; zle -N show;"""
        "bindkey -e '^T' show",
    ),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "specs").mkdir()
    for name in ("my street.yaml", "my_results.json", "specs/b.YML", "specs/a.txt", "special.txt"):
        (tmp_path / name).touch()
    return tmp_path


def save_script(shell, path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    result = CliRunner().invoke(main, ["completion", shell])
    assert result.exit_code == 0, result.exception
    path.write_text(result.stdout)


@pytest.mark.parametrize("shell", STARTS)
def test_tab_completes_commands_options_presets_and_specs(folder, shell):
    save_script(shell, folder / {"bash": "script", "zsh": "_pedspec"}[shell])
    option, start = STARTS[shell]
    terminal, its_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
    environment = {"PATH": os.defpath, "TERM": "vt100", "HOME": str(folder), "PS1": "ready:"}
    command = [shutil.which(shell), option, "-i"]
    process = subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **streams)

    def answer(typed, pattern):
        os.write(terminal, typed.encode())
        shown = ""
        while not (found := re.search(pattern, shown, re.DOTALL)):
            assert select.select([terminal], [], [], 120)[0], shown
            shown += os.read(terminal, 4096).decode()
        return found

    try:
        answer(f"{start}; echo $((6 * 7))done\n", "42done.*ready:")
        lines = {typed: answer(f"{typed}\t\x14", "<(pedspec.*?)>.*")[1].rstrip("= ") for typed in CASES}
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(its_end)
    assert lines == CASES


def test_fish_offers_the_same(folder):
    save_script("fish", folder / "script")
    asks = "; ".join(f"echo (complete -C '{typed}' | string split -f1 \\t)" for typed in CASES)
    offered = subprocess.check_output(["fish", "--no-config", "-c", f"source script; {asks}"], cwd=folder, text=True)
    for (typed, completed), words in zip(CASES.items(), offered.splitlines(), strict=True):
        assert words == ("" if typed == completed else completed[typed.rindex(" ") + 1 :].replace("\\", ""))
