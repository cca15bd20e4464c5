"""The driver: it hands missing tasks to workers, and passes finished frames on in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, as_completed
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from pedspec.backend import registry
from pedspec.backend.declaration import Kind
from pedspec.backend.protocols import Reject
from pedspec.errors import PedspecError
from pedspec.formats.frame import Frame
from pedspec.people.identity import Identity
from pedspec.planner.model import FramePlan
from pedspec.run.costs import Ledger, Machine
from pedspec.run.executor import Executor, Needs, Packed
from pedspec.run.lease import Lease
from pedspec.run.recipe import FrameAddresses, Recipe, recipe_for
from pedspec.run.results import StoredFace, finished_frame
from pedspec.run.store import Address, require_writable
from pedspec.run.versions import choices
from pedspec.spec.model import Spec

Progress = Callable[[str, int, int | None], None]  # what is being made, how many are done, and of how many
Vet = Callable[[Recipe, str, str], None]  # given a stage and the device that the workers took for it, it may refuse

_FACES_A_TASK = 32
_FIGURES_A_TASK = 4
_FRAMES_AHEAD_A_WORKER = 8


class Pipeline:
    def __init__(
        self, spec: Spec, executor: Executor, progress: Progress | None = None, vet: Vet | None = None
    ) -> None:
        self.recipe = recipe_for(spec)
        self._packed = Packed(self.recipe)
        require_writable(self.recipe.store.root)
        self.machine = Machine(self.recipe.store.root, spec)
        self.ledger = Ledger()
        self.lease = Lease(self.recipe.store.root, self.ledger)
        self._executor = executor
        self._progress: Progress = progress or (lambda *_: None)
        self._vet: Vet = vet or (lambda *_: None)

    def confirm_device(self, stage: str) -> bool:
        """Ask a backend which device it takes; True if that changes any key. Every worker warms up meanwhile."""
        answers = [self._submit("device", stage) for _ in range(self._executor.jobs)]
        device = _result(answers[0])
        self._vet(self.recipe, stage, device)
        if device == self.recipe.devices.get(stage):
            return False
        self.machine.note_device(stage, device)
        self.recipe = replace(self.recipe, devices={**self.recipe.devices, stage: device})
        self._packed = Packed(self.recipe)
        return True

    def make_people(self, *groups: Sequence[Identity], confirm: bool = False) -> None:
        """Group by group. With `confirm`, the texture backend is asked for its device even if nobody is lacking."""
        self._staff("texture")
        if self.recipe.spec.assets:
            _result(self._submit("check_assets"))
        if confirm:
            self.confirm_device("texture")
        for identities in groups:
            self._make_group(identities)
        # These workers may have loaded torch, which frame workers must not carry.
        self._staff("camera")

    def _staff(self, kind: Kind) -> None:
        choice = choices(self.recipe.spec).get(kind)
        gpu = choice is not None and registry.find(kind, choice.backend).gpu and choice.options.get("device") != "cpu"
        self._executor.staff(self.recipe, Needs(gpu=gpu))

    def _submit(self, task: str, *arguments: object) -> Future[Any]:
        with _deaths_as_message():  # a worker may have died while the driver was exporting
            return self._executor.submit(task, self._packed, *arguments)

    def _make_group(self, identities: Sequence[Identity]) -> None:
        def lacking(address: Callable[[Identity], Address]) -> list[Identity]:
            wanted = {address(identity): identity for identity in identities}  # people may share a face
            return [identity for at, identity in wanted.items() if not self.recipe.store.has(at)]

        # A figure whose head fails draws another face, so the device matters to it too.
        if lacking(self.recipe.texture) or lacking(self.recipe.asset):
            self._progress("faces", 0, None)
            self.confirm_device("texture")
            self._run_batches("faces", "make_faces", lacking(self.recipe.texture), _FACES_A_TASK)
        if missing := lacking(self.recipe.asset):
            self._progress("base body (slow once a machine)", 0, None)
            _result(self._submit("prepare_bodies"))
            self._progress("base body (slow once a machine)", 1, 1)
            self._run_batches("pedestrians", "make_figures", missing, _FIGURES_A_TASK)

    def is_finished(self, frame: FrameAddresses) -> bool:
        return all(map(self.recipe.store.has, frame.all()))

    def frames(self, plans: Iterable[FramePlan], unfinished: int) -> Iterator[Frame]:
        for plan, addresses in self.lease.along(self.make_frames(plans, unfinished), self._ahead):
            yield finished_frame(self.recipe.spec, plan, addresses, partial(self._read, "make_frame", plan))

    def make_frames(self, plans: Iterable[FramePlan], unfinished: int) -> Iterator[tuple[FramePlan, FrameAddresses]]:
        """Workers run a bounded way ahead of the consumer, so memory does not grow with the number of frames."""
        queue: deque[tuple[FramePlan, FrameAddresses, Future[Any] | None]] = deque()
        done = 0

        def take() -> tuple[FramePlan, FrameAddresses]:
            nonlocal done
            plan, addresses, task = queue.popleft()
            if task:
                self.ledger.add(_result(task))
                done += 1
                self._progress("frames", done, max(done, unfinished))
            return plan, addresses

        if unfinished:
            self._progress("frames", 0, unfinished)
        for plan in plans:
            addresses = self.recipe.frame(plan)
            task = None if self.is_finished(addresses) else self._submit("make_frame", plan)
            queue.append((plan, addresses, task))
            if len(queue) > self._ahead():
                yield take()
        while queue:
            yield take()

    def _ahead(self) -> int:
        return _FRAMES_AHEAD_A_WORKER * self._executor.jobs

    def rejects(self, identities: Iterable[Identity]) -> Iterator[tuple[str, Reject]]:
        for identity in {identity.id: identity for identity in identities}.values():  # one look speaks for a face
            stored = self._read("make_faces", [identity], self.recipe.texture(identity))
            on_head = self._read("make_figures", [identity], self.recipe.head_rejects(identity))
            for reject in (
                *msgspec.msgpack.decode(stored, type=StoredFace).rejects,
                *msgspec.msgpack.decode(on_head, type=tuple[Reject, ...]),
            ):
                yield identity.id, reject

    def _read(self, task: str, subject: object, address: Address) -> bytes:
        """A result; if it has been damaged or removed since, its task runs again."""
        result = self.recipe.store.get(address)
        if result is None:
            self.ledger.add(_result(self._submit(task, subject)))
            result = self.recipe.store.get(address)
        if result is None:
            raise PedspecError(f"the cache at {self.recipe.store.root} loses what is written to it. Check its disk.")
        return result

    def _run_batches(self, label: str, task: str, identities: Sequence[Identity], size: int) -> None:
        batches = [identities[start : start + size] for start in range(0, len(identities), size)]
        sizes = {self._submit(task, batch): len(batch) for batch in batches}
        done = 0
        self._progress(label, done, len(identities))
        for finished in as_completed(sizes):
            self.ledger.add(_result(finished))
            done += sizes[finished]
            self._progress(label, done, len(identities))


@contextmanager
def open_pipeline(
    spec: Spec, executor: Executor, progress: Progress | None, vet: Vet | None = None
) -> Iterator[Pipeline]:
    pipeline = Pipeline(spec, executor, progress, vet)
    with pipeline.lease.held(), closing(executor):
        yield pipeline


def _result(task: Future[Any]) -> Any:
    with _deaths_as_message():
        return task.result()


@contextmanager
def _deaths_as_message() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise PedspecError(
            "a worker process died, perhaps for want of memory. Compile again to resume; fewer --jobs need less."
        ) from error
