"""Time a command, and watch the memory of each process that it starts."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import psutil

from pedspec.run.store import cache_root

PEDSPEC = (str(Path(sys.executable).with_name("pedspec")),)


@dataclass(frozen=True)
class Measured:
    seconds: float
    driver_mb: float  # peak resident memory of the command itself
    worker_mb: float  # and of the largest process that it started
    output: str


def measure(command: Sequence[object], environment: Mapping[str, str] | None = None) -> Measured:
    driver = worker = 0
    with TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=output, env={**os.environ, **(environment or {})})
        while True:
            with suppress(psutil.Error):
                driver = max(driver, process.memory_info().rss)
                worker = max([worker, *(child.memory_info().rss for child in process.children(recursive=True))])
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.1)
                break
        seconds = time.perf_counter() - start
        if status:
            raise subprocess.CalledProcessError(status, process.args)
        output.seek(0)
        return Measured(seconds, driver / 1e6, worker / 1e6, output.read())


@contextmanager
def scratch() -> Iterator[tuple[Path, dict[str, str]]]:
    """A folder, and an environment with an empty cache in it. Only what is prepared once a machine is kept."""
    with TemporaryDirectory() as name:
        cache, prepared = Path(name, "cache"), cache_root() / "backends"
        cache.mkdir()
        prepared.mkdir(parents=True, exist_ok=True)
        (cache / "backends").symlink_to(prepared)
        yield Path(name), {"PEDSPEC_CACHE": str(cache)}
