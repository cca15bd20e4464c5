from hypothesis import given, settings
from hypothesis import strategies as st

from pedspec_ray.messages import Staff
from pedspec_ray.seats import Machine, model_to_use, seats, suits

ON_GPU, ON_CPU = Staff(1, gpu=True), Staff(1, gpu=False)


def machine(name, cpus, gpus=0, model="GPU"):
    return Machine(name, name, cpus, gpus, model)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 256), st.integers(1, 16))
def test_shares_fit_and_reach_every_gpu_when_packed_as_ray_packs_them(cpus, gpus):
    free = [10_000] * gpus
    taken = seats([machine("a", cpus, gpus)], ON_GPU, None)
    for seat in taken:
        share = round(seat.gpu_share * 10_000)
        free[next(index for index, left in enumerate(free) if left >= share)] -= share
    assert sum(left < 10_000 for left in free) == min(cpus, gpus)
    assert cpus - gpus < len(taken) <= cpus


def test_jobs_are_dealt_over_the_machines_and_a_cpu_stage_takes_no_gpu():
    taken = seats([machine("a", 8, 1), machine("b", 1), machine("c", 8)], ON_CPU, 5)
    assert [(seat.machine.name, seat.gpu_share) for seat in taken] == [(name, 0) for name in "aabcc"]


def test_one_kind_of_device_draws_in_a_mixed_cluster():
    mixed = [machine("plain", 64), machine("a", 16, 8, "A100"), machine("t", 12, 1, "T4"), machine("u", 12, 1, "T4")]

    def used(machines, staff):
        return [each.name for each in machines if suits(each, staff, model_to_use(machines, staff))]

    assert used(mixed, ON_GPU) == ["t", "u"]
    assert used(mixed, ON_CPU) == ["plain", "a", "t", "u"]
    assert used(mixed[:1], ON_GPU) == ["plain"]
