"""The code that runs on a node. It is sent whole, since the node may have another pedspec or none."""

import pickle
import traceback
from pathlib import Path


def find_fault(version: str, check: bytes, marker: str) -> str | None:
    """Why this node must not work, if there is a reason."""
    try:
        import pedspec

        if pedspec.__version__ != version:
            return f"it has pedspec {pedspec.__version__}, and this machine has {version}. Install one on every node."
        from pedspec.errors import PedspecError

        check_node = pickle.loads(check)
    except Exception as error:
        return f"it cannot load pedspec {version} ({type(error).__name__}: {error}). Install it where Ray runs."
    try:
        check_node(Path(marker))
    except (PedspecError, OSError) as error:
        return str(error)
    return None


class Worker:
    """An actor and not a Ray task, so that the process with a GL context or a network keeps its GPU for the stage."""

    def ping(self) -> None:
        pass

    def run(self, call: bytes) -> bytes:
        from pedspec.backend.executor import run_task

        try:
            return pickle.dumps(run_task(*pickle.loads(call)))
        except Exception as error:  # it would only be raised again, so Ray must not see it as the worker's fault
            error.add_note(f"In a Ray worker:\n{traceback.format_exc()}")
            return pickle.dumps(error)
