"""Serve calls from standard input until it closes."""

import os
import queue
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any

from .wire import receive, send


def listen(calls: queue.SimpleQueue[Any]) -> None:
    """On its own thread, so that Blender ends with its parent even in the middle of a picture."""
    with suppress(EOFError):
        while True:
            calls.put(receive(sys.stdin.buffer))
    os._exit(0)


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Blender prints its progress
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(calls,), daemon=True).start()

    from .session import Session

    session = Session()
    while True:
        method, arguments = calls.get()
        send(answers, getattr(session, method)(*arguments))


try:
    main()
except Exception:
    traceback.print_exc()
    os._exit(1)  # Blender's own shutdown may crash, and hide the reason
