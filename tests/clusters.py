"""Ray nodes on loopback, stand-ins for SLURM's commands, and a look at the processes that a test started."""

import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

PEDSPEC = (sys.executable, "-m", "pedspec")
EXAMPLES = Path(__file__).parents[1] / "examples" / "cluster"

TOKEN = secrets.token_hex(32)

needs_ray = pytest.mark.skipif(find_spec("ray") is None, reason="the cluster extra is not installed")


@contextmanager
def node(*options, **environment):
    """`pedspec node` once it is up, with its cluster's `address`."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    clean["RAY_AUTH_TOKEN"] = TOKEN
    command = [*PEDSPEC, "node", "--port", "0", *map(str, options)]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=clean | environment) as process:
        try:
            process.address = process.stdout.readline().strip()
            assert process.address.startswith("127.0.0.1:")
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def until(condition, seconds=120):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def answers(processes, question):
    """`question(process)` by process, without those that have ended, as any may between a listing and a question."""
    found = {}
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found[process] = question(process)
    return found


def titled(root, title):
    """The living processes under `root` whose command line has `title`."""
    lines = answers(root.children(recursive=True), psutil.Process.cmdline)
    return [process for process, line in lines.items() if title in " ".join(line)]


def alive(processes):
    living = answers(processes, lambda each: each.is_running() and each.status() != psutil.STATUS_ZOMBIE)
    return [process for process, lives in living.items() if lives]


def sockets(processes):
    return [one for held in answers(processes, psutil.Process.net_connections).values() for one in held]


def with_commands(folder, **scripts):
    """An environment whose PATH has pedspec and these shell scripts."""
    folder.mkdir()
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/usr/bin/env bash\nset -e\n{script}")
        (folder / name).chmod(0o755)
    return {**os.environ, "PATH": os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.environ["PATH"]])}
