"""Compiles in processes of their own, with a fault laid in their way."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

TRIPWIRE = Path(__file__).with_name("tripwire")
PATIENCE_S = 300  # only a hang takes this long


class Running:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder

    def reach(self):
        """Wait until it has come to its fault."""
        wait_for(lambda: (self.folder / "tripped").exists() or self.process.poll() is not None)
        assert (self.folder / "tripped").exists(), f"it never got there: {self.errors}"

    def release(self):
        (self.folder / "released").touch()

    def end(self):
        """Its exit status, once none of its processes is left."""
        status = self.process.wait(PATIENCE_S)
        wait_for(lambda: not self.processes())
        assert "Traceback" not in self.errors
        assert "Warning" not in self.errors
        return status

    @property
    def errors(self):
        return (self.folder / "errors").read_text()

    @property
    def stages(self):
        return json.loads((self.folder / "result").read_text())["stages"]

    def processes(self):
        found = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self.process.pid and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    found.append(pid)
        return found


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def running(spec, output, fault, step, count=0, jobs=1, full=""):
    """`pedspec compile`, in PEDSPEC_CACHE. For `fault` and `step`, see the tripwire.

    Once it is released, each write to a path that has `full` in it fails for want of room.
    """
    with tempfile.TemporaryDirectory() as name, Path(name, "result").open("w") as result:
        wire = {"fault": fault, "step": step, "count": count, "folder": name, "full": str(full)}
        path = os.pathsep.join(filter(None, [str(TRIPWIRE), os.environ.get("PYTHONPATH")]))
        environment = {**os.environ, "PEDSPEC_TRIPWIRE": json.dumps(wire), "PYTHONPATH": path}
        command = [sys.executable, "-m", "pedspec", "compile", spec, "-o", output, "--jobs", str(jobs), "--json"]
        with Path(name, "errors").open("w") as errors:
            process = subprocess.Popen(command, env=environment, stdout=result, stderr=errors, start_new_session=True)
        run = Running(process, Path(name))
        try:
            yield run
        finally:
            for pid in run.processes():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            process.wait()
            # Killing a whole group leaves nobody to free these.
            for semaphore in Path("/dev/shm").glob(f"sem.loky-{process.pid}-*"):
                semaphore.unlink(missing_ok=True)


def forget(cache, *stages):
    """Remove a cache's results of these stages."""
    for stage in stages:
        for path in cache.glob(f"results/{stage}/*/*"):
            path.unlink()
