"""Which device does the work, and what to do when its memory runs out."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from pedspec.backend.networks import has_bfloat16
from pedspec.errors import PedspecError
from pedspec.streams import stream

Result = TypeVar("Result")


def pick_device(name: str | None = None) -> torch.device:
    """The named device, or else the first there is of CUDA, MPS and the CPU."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name is None:
        return torch.device(next(kind for kind, there in present.items() if there))
    if not present.get(name):
        raise PedspecError(f"no {name} device here. Choose from: {', '.join(k for k, on in present.items() if on)}.")
    return torch.device(name)


def worker_device(wanted: str) -> torch.device:
    """For `auto`, `gpu` or `cpu`. Workers spread over the GPUs of the first one's model, so their pixels agree."""
    device = torch.device("cpu") if wanted == "cpu" else pick_device()
    if wanted == "gpu" and device.type == "cpu":
        raise PedspecError("population.textures.device is gpu, but torch finds no GPU. Set it to auto.")
    if device.type == "cuda":
        models = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
        alike = [index for index, model in enumerate(models) if model == models[0]]
        device = torch.device("cuda", int(stream(os.getpid(), "gpu").choice(alike)))
        torch.cuda.set_device(device)
    return device


def out_of_memory(error: RuntimeError) -> bool:
    """MPS, and CUDA when it has no room for one more process, raise a plain RuntimeError."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


def training_dtype(device: torch.device) -> torch.dtype:
    """What features are held in while training: half precision wherever the hardware makes it quicker."""
    return torch.bfloat16 if has_bfloat16(device) else torch.float16 if device.type == "cuda" else torch.float32


def seeded(*key: int | str, device: torch.device | None = None) -> torch.Generator:
    """The torch counterpart of `pedspec.streams.stream`."""
    return torch.Generator(device or "cpu").manual_seed(int(stream(*key).integers(2**63)))


@contextmanager
def one_thread() -> Iterator[None]:
    """How a sum is split among threads changes its last bits, so what must be repeatable runs on one."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class Batch:
    """A batch size that halves whenever the device runs out of memory."""

    def __init__(self, size: int) -> None:
        self.size = size

    def run(self, work: Callable[[int], Result]) -> Result:
        """`work(size)`, again with half the size until it fits."""
        while True:
            try:
                return work(self.size)
            except RuntimeError as error:
                if not out_of_memory(error):
                    raise
                if self.size == 1:
                    raise PedspecError(
                        "the GPU has too little free memory for a single texture. Free some, or choose the cpu device."
                    ) from error
            # Outside the handler, whose traceback would keep the failed attempt's tensors alive.
            self.size //= 2
            torch.cuda.empty_cache()
