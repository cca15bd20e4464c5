"""How many workers each node gets, and what each asks of Ray."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pedspec_ray.messages import Staff

_GPU_STEPS = 10_000  # Ray counts resources in such parts


@dataclass(frozen=True)
class Machine:
    id: str
    name: str
    cpus: int
    gpus: int
    gpu_model: str


@dataclass(frozen=True)
class Seat:
    machine: Machine
    gpu_share: float


def model_to_use(machines: Sequence[Machine], staff: Staff) -> str | None:
    """One kind of GPU draws all of a stage's pixels: that with the most cores beside it. None for no GPU."""
    cores = Counter[str]()
    for machine in machines:
        if staff.gpu and machine.gpus and machine.cpus >= staff.cpus:
            cores[machine.gpu_model] += machine.cpus
    return max(sorted(cores), key=cores.__getitem__, default=None)


def suits(machine: Machine, staff: Staff, model: str | None) -> bool:
    return not staff.gpu or (machine.gpu_model if machine.gpus else None) == model


def seats(machines: Sequence[Machine], staff: Staff, most: int | None) -> list[Seat]:
    """At most `most`, dealt to the machines in turn."""
    turns = itertools.zip_longest(*([machine] * (machine.cpus // staff.cpus) for machine in machines))
    dealt = Counter(itertools.islice(filter(None, itertools.chain.from_iterable(turns)), most))
    return [seat for machine, workers in dealt.items() for seat in _on(machine, workers, staff.gpu)]


def _on(machine: Machine, workers: int, gpu: bool) -> list[Seat]:
    """Ray fills one GPU before the next, so all are used only if the shares are equal and come out even."""
    if not (gpu and machine.gpus):
        return [Seat(machine, 0)] * workers
    used = min(machine.gpus, workers)
    each = workers // used
    return [Seat(machine, _GPU_STEPS // each / _GPU_STEPS)] * (each * used)
