"""Ray's processes and files last no longer than whoever asked for them."""

import ctypes
import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil

from pedspec.errors import PedspecError

_LONGEST_TEMP_PATH = 20  # Ray's socket paths add about 85 bytes, and may have 107
_PR_SET_CHILD_SUBREAPER = 36  # from linux/prctl.h


def require_posix() -> None:
    if sys.platform == "win32":
        raise PedspecError("pedspec does not run Ray on Windows. Use the local executor, or --shard.")


def new_folder() -> Path:
    """For Ray's sockets and logs. It is not /tmp/ray, where other programs look for a Ray to join."""
    short = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TEMP_PATH
    return Path(tempfile.mkdtemp(prefix="ray-", dir=None if short else "/tmp"))


def leave(folder: Path, status: int = 0) -> NoReturn:
    """End this process and all that it has started. `ray stop` would end the user's other instances too."""
    if sys.platform == "linux":  # orphans then come to this process, so none escapes and none stays a zombie
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # Ray ends a driver as soon as it misses its node, so the files go first, and the node's own process last.
    _signal_children(signal.SIGSTOP)
    shutil.rmtree(folder, ignore_errors=True)
    while killed := _signal_children(signal.SIGKILL):
        for child in killed:
            with suppress(ChildProcessError):
                os.waitpid(child.pid, 0)
    os._exit(status)


def _signal_children(number: int) -> list[psutil.Process]:
    """And theirs, each before its parent."""
    children = psutil.Process().children(recursive=True)[::-1]
    for child in children:
        with suppress(psutil.Error):
            child.send_signal(number)
    return children
