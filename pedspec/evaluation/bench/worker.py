"""The process that trains and predicts. It has every core, and keeps the detectors' libraries out of the driver."""

import hashlib
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, wait
from pathlib import Path
from typing import Any, TypeVar

import loky
import msgspec

from pedspec.backend import registry
from pedspec.backend.declaration import Backend
from pedspec.backend.detectors import DetectorBackend, Diverged, Training
from pedspec.backend.protocols import Setup
from pedspec.backend.workers import worker_pool
from pedspec.engine.cache.store import Address, Store
from pedspec.errors import PedspecError
from pedspec.evaluation.bench.tasks import Trained, read_epochs, write_epochs

T = TypeVar("T")
_POLL_SECONDS = 0.5  # between looks at a training's progress


class Worker:
    """It starts with the first task, and again after it has died."""

    def __init__(self, threads: int | None) -> None:
        self.threads: int = threads or loky.cpu_count()
        self._pool: loky.ProcessPoolExecutor | None = None

    def call(self, task: Callable[..., T], *arguments: Any, meanwhile: Callable[[], None] = lambda: None) -> T:
        if self._pool is None:
            self._pool = worker_pool(1, self.threads)
            self._pool.submit(_sleep_when_idle)
        future = self._pool.submit(task, *arguments)
        while not wait([future], _POLL_SECONDS).done:
            meanwhile()
        try:
            return future.result()
        except BrokenExecutor:
            self.close()
            raise PedspecError("the detector's process died, perhaps for want of memory.") from None
        except PedspecError:
            raise
        except Exception as error:  # anybody's code runs there, and its fault must not end hours of other rows
            raise PedspecError(f"the detector raised {type(error).__name__}: {error}") from error

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def _sleep_when_idle() -> None:
    """A thread that spins as it waits keeps a busy core from the one it waits for. OpenMP reads these as it loads.

    Waking a thread takes longer than many layers do, so it first spins for some microseconds.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.update({"OMP_WAIT_POLICY": "PASSIVE", "GOMP_SPINCOUNT": "1000", "KMP_BLOCKTIME": "0"} | os.environ)


def check_setup(backend: Backend, setup: Setup) -> None:
    """A backend refuses wrong options and files as it starts."""
    registry.create(backend, setup)


def train(
    backend: Backend,
    setup: Setup,
    dataset: Path,
    seed: int,
    folder: Path,
    start: Path | None,
    store: Store,
    address: Address,
) -> Trained:
    """`folder` lies in the training folder, and the weights go to `address`."""
    detector: DetectorBackend = registry.create(backend, setup)
    losses = dict(read_epochs(folder.parent).losses)

    def on_epoch(done: int, epochs: int, loss: float) -> None:
        losses[done] = float(loss)
        write_epochs(folder.parent, losses, epochs)

    try:
        file = detector.train(Training(dataset, seed, folder, start, on_epoch))
    except Diverged as error:
        return Trained(tuple(losses.values()), detector.device, failure=f"diverged: {error}")
    weights = file.read_bytes()
    store.put(address, weights)
    return Trained(tuple(losses.values()), detector.device, file.suffix, hashlib.sha256(weights).hexdigest())


def predict(backend: Backend, setup: Setup, weights: Path, dataset: Path, split: str) -> bytes:
    detector: DetectorBackend = registry.create(backend, setup)
    return msgspec.msgpack.encode(list(detector.predict(weights, dataset, split)), enc_hook=float)
