"""The actor. Its process keeps the backends, and so the GL context, Blender or the generator, from task to task."""

import pickle
import traceback
from importlib import import_module


class Worker:
    def ready(self) -> None:
        import_module("pedspec.worker.tasks")

    def run(self, call: bytes) -> bytes:
        from pedspec.backend.executor import run_task  # the broker imports this module too, and needs none of pedspec's

        try:
            return pickle.dumps(run_task(*pickle.loads(call)))
        except Exception as error:  # it would only be raised again, so Ray must not see it as the worker's fault
            error.add_note(f"In a Ray worker:\n{traceback.format_exc()}")
            return pickle.dumps(error)
