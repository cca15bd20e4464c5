import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing

import numpy as np
import pytest

from pedspec.backend.contract.executor import WorkersContract
from pedspec.backend.workers import worker_pool
from pedspec.engine.run.executor import LocalExecutor

CTRL_C_AT_ONCE = """
import os, signal, time
from pedspec.backend.workers import worker_pool

pool = worker_pool(2)
signal.signal(signal.SIGINT, lambda *_: None)
answer = pool.submit(abs, -7)
while not answer.done():
    os.killpg(0, signal.SIGINT)
    time.sleep(0.005)
print(answer.result())
"""


class TestLocal(WorkersContract):
    pass


def test_workers_that_are_still_starting_do_not_hear_ctrl_c():
    done = subprocess.run([sys.executable, "-c", CTRL_C_AT_ONCE], capture_output=True, start_new_session=True)
    assert (done.stdout, done.stderr) == (b"7\n", b"")


def test_worker_that_loads_a_model_is_kept():
    def load():
        sys.model = b"x" * 350_000_000
        time.sleep(1.1)  # loky looks at a worker's memory once a second
        return os.getpid()

    with worker_pool(1) as pool:
        assert pool.submit(load).result() == pool.submit(os.getpid).result()


@pytest.mark.parametrize("folder", ["", "missing"])
def test_large_arrays_arrive_whole_and_writable_with_or_without_room_for_their_files(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / folder))
    picture = np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8)
    with closing(LocalExecutor(1)) as executor:
        for array in (picture, picture[:2], picture.astype("f4"), picture > 9, picture.astype(object)):
            found = executor.submit("numpy:transpose", array).result()
            np.testing.assert_array_equal(found, array.T, strict=True)
            assert found.flags.writeable
        assert [path.is_dir() for path in tmp_path.rglob("*")] == [True] * (not folder)
    assert not list(tmp_path.iterdir())
