from hypothesis import given, settings
from hypothesis import strategies as st

from pedspec.backend.executor import WorkerResources
from pedspec_ray.resources import Node, Request

ON_GPU, ON_CPU = WorkerResources(gpu=True), WorkerResources()


def node(name, cpus, gpus=0, model="GPU"):
    return Node(name, name, cpus, gpus, model if gpus else None)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 256), st.integers(1, 16))
def test_shares_fit_and_reach_every_gpu_when_packed_as_ray_packs_them(cpus, gpus):
    only, free = node("a", cpus, gpus), [10_000] * gpus
    request = Request.among([only], ON_GPU, None)
    share = round(request.options()["num_gpus"] * 10_000)
    for _ in range(request.workers_on(only)):
        free[next(index for index, left in enumerate(free) if left >= share)] -= share
    assert sum(left < 10_000 for left in free) == min(cpus, gpus)
    assert cpus - gpus < request.workers_on(only) <= cpus


def test_few_jobs_get_a_gpu_each_and_a_cpu_stage_takes_none():
    nodes = [node("a", 32, 2), node("b", 32, 2)]
    assert Request.among(nodes, ON_GPU, 4).options() == {"num_cpus": 1, "num_gpus": 1}
    assert Request.among(nodes, ON_CPU, 4).options() == {"num_cpus": 1, "num_gpus": 0}


def test_one_kind_of_device_draws_in_a_mixed_cluster():
    mixed = [node("plain", 64), node("a", 16, 8, "A100"), node("t", 12, 1, "T4"), node("u", 12, 1, "T4")]

    def used(nodes, needs):
        return [each.name for each in nodes if Request.among(nodes, needs, None).workers_on(each)]

    assert used(mixed, ON_GPU) == ["t", "u"]
    assert used(mixed, ON_CPU) == ["plain", "a", "t", "u"]
    assert used(mixed[:1], ON_GPU) == ["plain"]
