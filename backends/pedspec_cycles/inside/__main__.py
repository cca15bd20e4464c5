"""Serve calls from standard input until it closes. The argument is the number of threads."""

import os
import queue
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .wire import receive, send


def listen(calls: queue.SimpleQueue[Any]) -> None:
    """On its own thread, so that Blender ends with its parent even in the middle of a picture."""
    with suppress(EOFError):
        while True:
            calls.put(receive(sys.stdin.buffer))
    os._exit(0)


@contextmanager
def seeing_only(cores: int) -> Iterator[None]:
    """Blender starts a thread for each core that it sees as it loads, and those without work spin while it renders."""
    if sys.platform != "linux":
        yield
        return
    allowed = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {allowed[(os.getpid() + step) % len(allowed)] for step in range(cores)})
    yield
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), allowed)


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Blender prints its progress
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(calls,), daemon=True).start()

    def serve() -> None:
        method, arguments = calls.get()
        send(answers, getattr(session, method)(*arguments))

    with seeing_only(int(sys.argv[1])):
        from .session import Session

        session = Session()
        serve()
    while True:
        serve()


try:
    main()
except Exception:
    traceback.print_exc()
    os._exit(1)  # Blender's own shutdown may crash, and hide the reason
