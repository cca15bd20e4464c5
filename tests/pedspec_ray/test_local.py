import os
import signal
import socket
import subprocess
from functools import partial
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest

import pedspec
import pedspec_ray
from pedspec.backend.contract.executor import ExecutorContract
from pedspec_ray import settings
from tests.clusters import PEDSPEC, alive, answers, needs_ray, sockets, titled, until
from tests.compiling import hashes

pytestmark = needs_ray


class TestRay(ExecutorContract):
    backend = pedspec_ray.BACKEND


def on_loopback(end):
    return ip_address(end.ip.removeprefix("::ffff:")).is_loopback


def test_ray_keeps_to_loopback_outlives_a_worker_and_writes_the_local_executors_bytes(
    small, people_only, tmp_path, monkeypatch
):
    seen = {}

    def look_and_kill(label, done, total):
        if (label, done) == ("frames", 1):
            [rays_driver] = set(titled(psutil.Process(), "pedspec_ray.driver")) & set(psutil.Process().children())
            [worker] = titled(rays_driver, "ray::Worker")
            seen["processes"] = [rays_driver, *rays_driver.children(recursive=True)]
            seen["sockets"] = sockets(seen["processes"])
            seen["children"] = sorted(answers(rays_driver.children(), psutil.Process.name).values())
            seen["folder"] = Path(rays_driver.cmdline()[-1])
            worker.kill()

    with socket.create_server(("127.0.0.1", 0)) as other_ray:
        monkeypatch.setenv("RAY_ADDRESS", f"127.0.0.1:{other_ray.getsockname()[1]}")
        before = dict(os.environ), signal.getsignal(signal.SIGTERM)
        pedspec.compile(small.spec, tmp_path / "out", executor="ray", jobs=1, progress=look_and_kill)
        other_ray.setblocking(False)
        with pytest.raises(BlockingIOError):
            other_ray.accept()

    assert hashes(tmp_path / "out") == hashes(small.dataset)
    assert sum(one.status == psutil.CONN_LISTEN for one in seen["sockets"]) >= 4
    assert all(on_loopback(end) for one in seen["sockets"] for end in (one.laddr, one.raddr) if end)
    assert seen["children"] == ["gcs_server", "raylet"]  # and not the server that asks about clouds and reports usage
    assert not alive(seen["processes"]) and not seen["folder"].exists()
    assert (dict(os.environ), signal.getsignal(signal.SIGTERM)) == before


@pytest.mark.parametrize(
    ("stop", "status", "last_words"), [(signal.SIGINT, 130, "Interrupted.\n"), (signal.SIGKILL, -signal.SIGKILL, "")]
)
def test_stopped_driver_leaves_nothing_of_ray_behind(small, people_only, tmp_path, stop, status, last_words):
    command = [*PEDSPEC, "compile", small.spec, "-o", tmp_path / "out", "--executor", "ray", "--jobs", "1"]
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a test run in the background ignores Ctrl-C
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=hear) as driver:
        until(lambda: titled(driver, "ray::Worker") or driver.poll() is not None)
        processes = driver.children(recursive=True)
        folder = Path(titled(driver, "pedspec_ray.driver")[0].cmdline()[-1])
        os.killpg(driver.pid, stop)  # as a terminal does
        said = driver.communicate()[1]
    assert driver.returncode == status and said.endswith(last_words) and "Traceback" not in said
    assert len(processes) >= 4
    until(lambda: not alive(processes))
    assert not folder.exists()


def test_own_ray_has_a_secret_of_its_own_and_none_of_the_users_settings():
    users = {"RAY_ADDRESS": "theirs", "RAY_REDIS_ADDRESS": "theirs", "RAY_USAGE_STATS_ENABLED": "theirs", "HOME": "/h"}
    one, other = settings.for_own_ray(users), settings.for_own_ray(users)
    assert "theirs" not in one.values() and one["HOME"] == "/h"
    assert one["RAY_AUTH_MODE"] == "token" and one["RAY_AUTH_TOKEN"] != other["RAY_AUTH_TOKEN"]
