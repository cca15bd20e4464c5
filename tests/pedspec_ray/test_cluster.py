import os
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

import pedspec
from pedspec.backend import registry
from pedspec.backend.executor import WorkerResources
from pedspec.cli import main
from pedspec.engine.keys.context import context_for
from pedspec.engine.run.executor import choose_executor
from pedspec.errors import PedspecError
from tests.clusters import EXAMPLES, alive, answers, needs_ray, node, sockets, titled, until, with_commands
from tests.compiling import hashes

pytestmark = needs_ray

# Runs its command once, as another node would, and notes that node's output.
SRUN = 'while [[ $1 == --* ]]; do shift; done; exec "$@" >"$(dirname "$0")/joined"'
# Holds the compile back until that node has joined, so that it cannot be over before.
PATIENT = """\
[[ $1 != compile ]] || timeout 300 sh -c 'until [ -s "$0" ]; do sleep 0.1; done' "$(dirname "$0")/joined"
PATH=${PATH#*:} exec pedspec "$@"
"""


@pytest.fixture(scope="module")
def head():
    # Ray takes a node for lost after five checks, which it would make three seconds apart.
    with node("--cpus", 2, "--gpus", 2, RAY_health_check_period_ms="300") as process:
        yield process


def test_every_gpu_gets_a_worker_that_lasts(small, warm_cache, head):
    workers = set()

    def ask():
        question = "__import__('os').getenv('CUDA_VISIBLE_DEVICES'), __import__('os').getpid()"
        workers.update(answer.result() for answer in [executor.submit("builtins:eval", question) for _ in range(8)])
        return len(workers) > 1

    with closing(choose_executor(None, head.address, None)) as executor:
        executor.configure(context_for(pedspec.load_spec(small.spec)), WorkerResources(gpu=True))
        until(ask)
        assert executor.jobs == 2
    assert sorted(gpu for gpu, _ in workers) == ["0", "1"]
    until(lambda: not titled(head, "ray::Worker"))
    assert alive([head])


def test_node_killed_with_tasks_in_hand_changes_no_byte(small, people_only, tmp_path, head, caplog):
    def kill_when_drawing():
        def drawing():
            """Ray titles a worker by the method that it is in, and by now only frames are left to run."""
            return frames_began.is_set() and titled(other, "ray::Worker.run")

        try:
            until(drawing)
            answers(other.children(recursive=True), psutil.Process.kill)
            until(lambda: "was lost" in caplog.text)  # or the frames might be done before Ray misses the node
        finally:
            for worker in held:
                worker.resume()

    def hold_the_heads_worker(label, done, total):
        """Or it might finish every frame before the other node's worker has started."""
        if (label, done) == ("frames", 0):
            held.extend(until(lambda: titled(head, "ray::Worker")))
            held[0].suspend()
            frames_began.set()

    held, frames_began = [], threading.Event()
    until(lambda: not titled(head, "ray::Worker"))
    with node("--join", head.address, "--cpus", 1, "--gpus", 1) as other, ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_when_drawing)
        pedspec.compile(small.spec, tmp_path / "out", address=head.address, jobs=2, progress=hold_the_heads_worker)
        killing.result()
        assert other.wait() == 2
    assert "was lost" in caplog.text
    assert hashes(tmp_path / "out") == hashes(small.dataset)


def test_nodes_with_another_version_or_without_the_cache_are_named_before_any_work(
    small, people_only, tmp_path, head, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text("import pedspec\npedspec.__version__ = '0.0.1'\n")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    with node("--join", head.address, "--cpus", 1, PYTHONPATH=path):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("PEDSPEC_CACHE", f"/proc/self/cwd/{people_only.name}")  # another folder for the nodes
        with pytest.raises(PedspecError) as raised:
            pedspec.compile(small.spec, tmp_path / "out", address=head.address)
    assert f"it has pedspec 0.0.1, and this machine has {pedspec.__version__}" in str(raised.value)
    assert "it does not see the cache at /proc/self/cwd/cache" in str(raised.value)
    assert not (people_only / "results" / "scene").exists() and not (tmp_path / "out").exists()


def test_slurm_example_compiles_on_its_own_cluster_and_ends_it(small, warm_cache, tmp_path):
    shutil.rmtree(warm_cache / "results" / "labels")
    slurm = {"SLURMD_NODENAME": "localhost", "SLURM_JOB_NUM_NODES": "2", "LOKY_MAX_CPU_COUNT": "1"}
    environment = with_commands(tmp_path / "bin", srun=SRUN, pedspec=PATIENT) | slurm
    with psutil.Popen([EXAMPLES / "ray.sbatch", small.spec, tmp_path / "out"], env=environment) as job:
        joined = tmp_path / "bin" / "joined"
        until(lambda: (joined.exists() and joined.read_text()) or job.poll() is not None)
        processes = job.children(recursive=True)
    assert job.returncode == 0 and joined.read_text().startswith("127.0.0.1:")
    assert hashes(tmp_path / "out") == hashes(small.dataset)
    until(lambda: not alive(processes))


def test_node_listens_only_on_the_ports_that_it_is_given(small, warm_cache):
    with (
        node("--cpus", 1, "--ports", "21370-21399") as fixed,
        closing(choose_executor(None, fixed.address, None)) as executor,
    ):
        executor.configure(context_for(pedspec.load_spec(small.spec)), WorkerResources())
        executor.submit("os:getpid").result()
        processes = [*fixed.children(recursive=True), *titled(psutil.Process(), "pedspec_ray.driver")]
        ports = {one.laddr.port for one in sockets(processes) if one.status == psutil.CONN_LISTEN}
    assert len(ports) >= 5 and ports - set(range(21370, 21400)) == {int(fixed.address.partition(":")[2])}


def refusal(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)))
    assert done.exit_code == 2
    return done.stderr


def test_cluster_that_does_not_answer_is_reported_before_anything_is_written(small, warm_cache, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        said = refusal("compile", small.spec, "-o", tmp_path / "out", "--address", f" {address}\n")
    assert f"cannot reach a Ray cluster at {address}" in said and not (tmp_path / "out").exists()


def test_what_answers_but_is_no_head_is_named(small, warm_cache, head):
    """`head` makes this machine a node, so that Ray itself has to find out."""
    with (
        socket.create_server(("127.0.0.1", 0)) as other,
        closing(choose_executor(None, f"127.0.0.1:{other.getsockname()[1]}", None)) as executor,
    ):
        executor.configure(context_for(pedspec.load_spec(small.spec)), WorkerResources())
        with pytest.raises(PedspecError, match="Give its head's own port"):
            executor.submit("os:getpid").result(120)


def test_wrong_token_is_named(small, people_only, tmp_path, head, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", "0" * 64)
    assert "Set RAY_AUTH_TOKEN" in refusal("compile", small.spec, "-o", tmp_path / "out", "--address", head.address)


@pytest.mark.parametrize("address", ["", "ray://head:10001", "http://head:8265", "head:port", "head:99999", ":6379"])
def test_what_is_no_address_is_refused(small, tmp_path, address):
    assert "is not a cluster's address" in refusal("compile", small.spec, "-o", tmp_path / "out", "--address", address)


def test_missing_extra_is_named(small, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda name: None if name == "ray" else Path())
    for arguments in (("compile", small.spec, "-o", tmp_path / "out", "--executor", "ray"), ("node",)):
        assert "needs ray" in (said := refusal(*arguments)) and "pip install" in said


@pytest.mark.parametrize("ports", ["20000", "20100-20000", "80-90", "60000-70000", "6300-6400"])
def test_what_is_no_range_of_free_ports_is_refused(ports):
    assert "--ports" in refusal("node", "--ports", ports)


def test_auto_never_starts_a_ray(small, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "local")
    assert "no cluster's address" in refusal("compile", small.spec, "-o", tmp_path / "out", "--address", "auto")


def test_node_needs_a_token_and_an_address_that_others_can_reach(monkeypatch):
    assert "cannot reach this one at 127.0.1.1" in refusal("node", "--host", "127.0.1.1", "--port", 0)
    monkeypatch.delenv("RAY_AUTH_TOKEN")
    assert "RAY_AUTH_TOKEN" in refusal("node", "--port", 0)
