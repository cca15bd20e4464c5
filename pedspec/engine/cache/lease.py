"""A running compile's hold on the cache: clean-up spares what it needs, and it keeps the cache to its limit."""

import os
import tempfile
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import filelock

from pedspec.backend.cache import cannot_write, discard
from pedspec.engine.cache.api import read_limit
from pedspec.engine.cache.entries import RUNNING, cache_entries, trim
from pedspec.engine.costs.totals import CostTotals

T = TypeVar("T")

_SLACK = 0.1  # of the limit. Measuring takes a look at every file, so it waits until this much has been added
_CLOCK_TICK_NS = 10_000_000  # by which a file's date may lag


class Lease:
    """Results are made again if they vanish, so a lease only saves work: nothing goes wrong if it misses one."""

    def __init__(self, root: Path, totals: CostTotals) -> None:
        """`totals` tells what the compile has added."""
        self._root, self._totals = root, totals
        self._limit = read_limit(root)
        self._marker: Path | None = None  # its name says since when people are needed, and its date the same of frames
        self._lead_ns = 0  # of the dates that files get: a file server has its own clock
        self._used = False
        self._due = 0.0  # the size in `totals` at which to measure again

    @contextmanager
    def held(self) -> Iterator[None]:
        """The system frees the lease of a process that dies."""
        with ExitStack() as undo:
            try:
                (self._root / RUNNING).mkdir(exist_ok=True)
                with tempfile.TemporaryFile(dir=self._root / RUNNING) as probe:
                    start_ns = os.fstat(probe.fileno()).st_mtime_ns
                self._lead_ns = start_ns - time.time_ns() - _CLOCK_TICK_NS
                self._marker = marker = self._root / RUNNING / f"{start_ns}-{uuid.uuid4().hex}.frames"
                undo.callback(discard, marker.with_suffix(".lock"))
                undo.enter_context(filelock.FileLock(marker.with_suffix(".lock")))
                undo.callback(discard, marker)
                marker.touch()
            except OSError as error:
                raise cannot_write(self._root, error) from error
            yield
        # A shard passes no frame on, and must leave all its results for the compile that assembles them.
        if self._used and (limit := read_limit(self._root)):
            trim(self._root, limit)

    def along(self, frames: Iterable[T], ahead: Callable[[], int]) -> Iterator[T]:
        """Pass frames on, and let go of each one's results after it. Workers are `ahead` frames further."""
        passed_ns = deque[int]()
        for frame in frames:
            self._used = True
            yield frame
            passed_ns.append(time.time_ns() + self._lead_ns)
            while self._marker and len(passed_ns) > ahead():
                with suppress(OSError):
                    os.utime(self._marker, ns=(since_ns := passed_ns.popleft(), since_ns))
            if self._limit and self._totals.size > self._due:
                self._make_room(self._limit)

    def _make_room(self, limit: int) -> None:
        room = limit - sum(entry.size for entry in cache_entries(self._root))
        if room < 0:
            room += trim(self._root, limit * (1 - _SLACK))
        self._due = self._totals.size + (room if 0 < room < limit * _SLACK else limit * _SLACK)
