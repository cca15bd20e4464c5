"""Ray's driver: it takes a compile's tasks from a pipe, and ends with all that it started when the pipe closes."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue

from pedspec.errors import PedspecError
from pedspec_ray import cluster
from pedspec_ray.crew import Crew
from pedspec_ray.lifetime import leave
from pedspec_ray.messages import Failure, Notice, Staff, Start, Task
from pedspec_ray.seats import Machine

_SECONDS_A_ROUND = 2
_SECONDS_BEFORE_NOTICE = 30


class Broker:
    """Other threads only queue up calls for the one that runs `serve`."""

    def __init__(self, pipe: Connection, folder: Path) -> None:
        self._pipe, self._folder = pipe, folder
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._machines: list[Machine] = []  # alive and checked
        self._crew: Crew | None = None

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            while True:
                self._calls.get()()
        except PedspecError as error:
            self._tell(Failure(str(error)))
        except Exception:
            self._tell(Failure(f"Ray failed. Compile again to resume.\n{traceback.format_exc()}"))
        threading.Event().wait()  # until the compile ends this process

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._calls.put(partial(self._take, self._pipe.recv()))
        leave(self._folder)

    def _tell(self, message: object) -> None:
        with suppress(OSError):
            self._pipe.send(message)

    def _take(self, message: Start | Staff | Task) -> None:
        if isinstance(message, Start):
            self._connect(message)
        elif isinstance(message, Staff):
            if self._crew:
                self._crew.dismiss()
            self._crew = Crew(message, self._most, self._tell, self._calls.put)
        else:
            assert self._crew
            if not self._crew.hired:
                self._crew.hire(self._machines)
                threading.Timer(_SECONDS_BEFORE_NOTICE, self._calls.put, [partial(self._mind, self._crew)]).start()
            self._crew.add(message)

    def _mind(self, crew: Crew) -> None:
        if crew is self._crew and not crew.started:
            self._tell(Notice("Still waiting for Ray to start a worker. Other jobs may hold the cluster's CPUs."))

    def _connect(self, start: Start) -> None:
        cluster.connect(start, self._folder)
        self._most = start.jobs
        self._machines = [machine for machine in cluster.living().values() if machine.cpus]
        if start.address and self._machines and (faults := cluster.faults(self._machines, start)):
            raise PedspecError(f"{_listing(faults)}\nNothing was run.")
        threading.Thread(target=self._patrol, args=(start, set(self._machines)), daemon=True).start()

    def _patrol(self, start: Start, seen: set[Machine]) -> None:
        """Notice nodes that go and come. One that comes unfit is no reason to stop the others."""
        while True:
            time.sleep(_SECONDS_A_ROUND)
            now = {machine for machine in cluster.living().values() if machine.cpus}
            new = list(now - seen)
            faults = cluster.faults(new, start) if new else {}
            self._calls.put(partial(self._change, seen - now, [each for each in new if each not in faults], faults))
            seen = now

    def _change(self, lost: set[Machine], new: list[Machine], faults: dict[Machine, str]) -> None:
        self._machines = [machine for machine in self._machines if machine not in lost] + new
        if faults:
            self._tell(Notice(f"{_listing(faults)}\nThe compile goes on without."))
        if self._crew and self._crew.hired:
            if new:
                self._crew.hire(new)
            for machine in lost:
                self._crew.lose(machine)


def _listing(faults: dict[Machine, str]) -> str:
    """A line a fault, however many nodes have it."""
    names: dict[str, list[str]] = {}
    for machine, fault in faults.items():
        names.setdefault(fault, []).append(machine.name)
    return "\n".join(
        f"node {min(nodes)}{f' and {len(nodes) - 1} more' if nodes[1:] else ''} cannot work: {fault}"
        for fault, nodes in names.items()
    )


if __name__ == "__main__":
    os.set_inheritable(int(sys.argv[1]), False)  # the compile learns of this process's death when the pipe closes
    Broker(Connection(int(sys.argv[1])), Path(sys.argv[2])).serve()
