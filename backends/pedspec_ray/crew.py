"""The actors of one stage, and the tasks that wait for them.

Ray grants each actor its CPU and GPU, restarts one that dies and runs its tasks again. It cannot do that for a node
that is gone, so that node's tasks go back in the line here.
"""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import ray
from ray.exceptions import ActorUnschedulableError, RayError

from pedspec.errors import PedspecError
from pedspec_ray.cluster import living, on
from pedspec_ray.messages import Done, Headcount, Notice, Staff, Task
from pedspec_ray.seats import Machine, model_to_use, seats, suits
from pedspec_ray.worker import Worker

Later = Callable[[Callable[[], None]], None]  # has the broker's own thread call this

_RESTARTS = 3

_Actor: Any = ray.remote(max_restarts=_RESTARTS, max_task_retries=-1)(Worker)


@dataclass(eq=False)
class _Member:
    actor: Any
    machine: Machine
    tasks: dict[int, Task] = field(default_factory=dict)


class Crew:
    def __init__(self, staff: Staff, most: int | None, tell: Callable[[object], None], later: Later) -> None:
        self._staff, self._most, self._tell, self._later = staff, most, tell, later
        self._model: str | None = None
        self._members: set[_Member] = set()
        self._places: deque[_Member] = deque()  # a member, once for each further task it can take; the idle first
        self._line: deque[Task] = deque()
        self.hired = False
        self.started = False  # whether Ray has found room for any member

    def hire(self, machines: Sequence[Machine]) -> None:
        """The first machines decide the kind of device. Any that come later must match it."""
        if not self.hired:
            self._model, self.hired = model_to_use(machines, self._staff), True
        suitable = [machine for machine in machines if suits(machine, self._staff, self._model)]
        if unsuitable := [machine.name for machine in machines if machine not in suitable]:
            self._tell(Notice(f"This stage draws on {self._model or 'the CPU'}, so not on {', '.join(unsuitable)}."))
        room = None if self._most is None else self._most - len(self._members)
        for seat in seats(suitable, self._staff, room):
            wants = {"num_cpus": self._staff.cpus, "num_gpus": seat.gpu_share, "scheduling_strategy": on(seat.machine)}
            member = _Member(_Actor.options(**wants).remote(), seat.machine)
            self._members.add(member)
            self._watch(member, member.actor.ready.remote(), partial(self._on_ready, member))
        self._count("the Ray cluster has no node with a CPU for a worker.")

    def add(self, task: Task) -> None:
        self._line.append(task)
        self._hand_out()

    def lose(self, machine: Machine) -> None:
        gone = {member for member in self._members if member.machine == machine}
        if not gone:
            return
        self._members -= gone
        self._places = deque(member for member in self._places if member not in gone)
        self._count(f"node {machine.name} was lost, and no other can work. Compile again to resume.")
        self._tell(Notice(f"Node {machine.name} was lost. The others take over its tasks."))
        for member in gone:
            ray.kill(member.actor)
            self._line.extendleft(reversed(member.tasks.values()))
        self._hand_out()

    def dismiss(self) -> None:
        while self._members:
            ray.kill(self._members.pop().actor)

    def _count(self, if_none: str) -> None:
        if not self._members:
            raise PedspecError(if_none)
        self._tell(Headcount(len(self._members)))

    def _hand_out(self) -> None:
        while self._line and self._places:
            member = self._places.popleft()
            task = self._line.popleft()
            member.tasks[task.number] = task
            self._watch(member, member.actor.run.remote(task.call), partial(self._on_done, member, task.number))

    def _watch(self, member: _Member, answer: "ray.ObjectRef[Any]", then: Callable[[Any], None]) -> None:
        def hear(future: Future[Any]) -> None:
            if member not in self._members:
                return
            try:
                then(future.result())
            except RayError as error:
                if not isinstance(error, ActorUnschedulableError) and member.machine.id in living():
                    raise PedspecError(
                        f"a worker on {member.machine.name} failed for good, perhaps for want of memory. "
                        f"Compile again to resume; fewer --jobs need less.\n{str(error).splitlines()[-1]}"
                    ) from error
                self.lose(member.machine)

        answer.future().add_done_callback(lambda future: self._later(partial(hear, future)))

    def _on_ready(self, member: _Member, _: None) -> None:
        self.started = True
        self._places.appendleft(member)
        self._places.append(member)  # so that its next task is there when one ends
        self._hand_out()

    def _on_done(self, member: _Member, number: int, outcome: bytes) -> None:
        del member.tasks[number]
        self._tell(Done(number, outcome))
        (self._places.append if member.tasks else self._places.appendleft)(member)
        self._hand_out()
