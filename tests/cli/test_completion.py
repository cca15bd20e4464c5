import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete
from click.testing import CliRunner

from pedspec.cli import main

FILES = "<files>"
# What is typed, and what Tab offers.
CASES = {
    "vali": ["validate"],
    "textures fi": ["fit"],
    "init crossw": ["crosswalk"],
    "bench smo": [FILES, "smoke"],
    "validate smo": [FILES, "smoke"],
    "plan smo": [FILES, "smoke"],
    "compile smo": [FILES],
    "compile --out": ["--output"],
    "compile a.yaml -o spe": [FILES],
    "compile --jobs my": [],
    "compile --executor r": ["ray"],
    "validate --format js": ["json"],
    "evaluate --predictions my_": [FILES],
    "gap a b": [FILES],
}


@pytest.mark.parametrize("typed", CASES)
def test_tab_offers_commands_options_presets_and_files(typed):
    *before, last = typed.split()
    offered = ShellComplete(main, {}, "pedspec", "").get_completions(before, last)
    assert [item.value if item.type == "plain" else FILES for item in offered] == CASES[typed]


def test_the_saved_script_completes_in_bash():
    script = CliRunner().invoke(main, ["completion", "bash"]).stdout
    press_tab = 'COMP_WORDS=(pedspec init crossw) COMP_CWORD=2; _pedspec pedspec; echo "${COMPREPLY[@]}"'
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath])}
    assert subprocess.check_output(["bash", "-c", f"{script}\n{press_tab}"], env=environment) == b"crosswalk\n"


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_their_own_script(shell):
    assert f"_PEDSPEC_COMPLETE={shell}_complete" in CliRunner().invoke(main, ["completion", shell]).stdout
