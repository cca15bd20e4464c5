"""Blender as a child process: a crash ends only the child, and its Python and numpy need not be pedspec's."""

import os
import subprocess
import sys
import weakref
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from pedspec.backend.paths import user_path
from pedspec.errors import PedspecError
from pedspec_cycles import PYTHON_VARIABLE
from pedspec_cycles.inside.wire import receive, send

_START = "import runpy, sys; sys.path.append(sys.argv.pop()); runpy.run_module('inside')"
_LAST_LINES = 6


class BlenderDied(PedspecError):
    """The child ended before it answered."""


class Blender:
    """It runs `inside.session.Session`, and ends when this object is closed or dropped, or this process ends."""

    def __init__(self, threads: int) -> None:
        named = os.environ.get(PYTHON_VARIABLE)
        self._python = str(user_path(named)) if named and os.sep in named else named or sys.executable
        self._log = TemporaryFile()  # noqa: SIM115 - it lives as long as the child
        try:
            self._child = subprocess.Popen(
                [self._python, "-P", "-c", _START, str(threads), Path(__file__).parent],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                start_new_session=True,  # Ctrl-C is for the parent
            )
        except OSError as error:
            self._log.close()
            raise PedspecError(
                f"{PYTHON_VARIABLE} names {named}, which cannot be run: {error.strerror}.\n"
                "Set it to the `python` of an environment that has bpy."
            ) from error
        self.close = weakref.finalize(self, _end, self._child, self._log)

    def call(self, method: str, *arguments: object) -> Any:
        assert self._child.stdin and self._child.stdout
        try:
            send(self._child.stdin, (method, arguments))
            return receive(self._child.stdout)
        except BaseException as error:
            # After an interruption too: the next call would take this one's answer.
            died = self._exit_message() if isinstance(error, EOFError | OSError) else None
            self.close()
            if died:
                raise BlenderDied(died) from None
            raise

    def _exit_message(self) -> str:
        status = self._child.wait()
        self._log.seek(0)
        last = self._log.read().decode(errors="replace").splitlines()[-_LAST_LINES:]
        how = f"was ended by signal {-status}" if status < 0 else f"stopped with status {status}"
        return "\n  ".join([f"Blender, in {self._python}, {how}.", *last])


def _end(child: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    child.kill()
    with suppress(OSError), child, log:  # closes the pipes, which may hold what the child never read, and waits
        pass
