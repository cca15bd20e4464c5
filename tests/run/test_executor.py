import subprocess
import sys

CTRL_C_AT_ONCE = """
import os, signal, time
from pedspec.run.executor import worker_pool

pool = worker_pool(2)
signal.signal(signal.SIGINT, lambda *_: None)
answer = pool.submit(abs, -7)
while not answer.done():
    os.killpg(0, signal.SIGINT)
    time.sleep(0.005)
print(answer.result())
"""


def test_workers_that_are_still_starting_do_not_hear_ctrl_c():
    done = subprocess.run([sys.executable, "-c", CTRL_C_AT_ONCE], capture_output=True, start_new_session=True)
    assert (done.stdout, done.stderr) == (b"7\n", b"")
