"""What backends in torch share: devices, seeds, and files of tensors. Those are safetensors, which run no code."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
import safetensors.torch
import torch
from torch import Tensor
from torch.optim import Optimizer

from pedspec.errors import InputError, PedspecError

T = TypeVar("T")


def detector_device(wanted: str) -> tuple[torch.device, str]:
    """For `auto`, `cuda` or `cpu`: the device, and its model."""
    if wanted != "cpu" and torch.cuda.is_available():
        return torch.device("cuda"), torch.cuda.get_device_name()
    if wanted == "cuda":
        raise PedspecError("the detector has `device: cuda`, but torch finds no CUDA GPU. Use `auto`.")
    return torch.device("cpu"), "CPU"


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@contextmanager
def seeded_layers(seed: int) -> Iterator[None]:
    """New layers draw their weights from torch's global generator, which is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def write_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    """The file is whole or as it was, whenever the process or the machine stops."""
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(safetensors.torch.save({k: v.detach().cpu().contiguous() for k, v in tensors.items()}, metadata))
        file.flush()
        os.fsync(file)
    partial.replace(path)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Its tensors, which are copies and not views of the file, and its metadata."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        with safetensors.safe_open(path, "pt") as file:
            return {name: file.get_tensor(name).clone() for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError) as error:
        raise InputError(f"{path}: cut off or damaged ({error})") from error


def write_weights(path: Path, backend: str, metadata: object, tensors: Mapping[str, Tensor]) -> None:
    """`metadata` is a dataclass, which is stored under the backend's name."""
    write_tensors(path, tensors, {f"pedspec_{backend}": msgspec.json.encode(metadata).decode()})


def read_weights(path: Path, backend: str, kind: type[T]) -> tuple[T, dict[str, Tensor]]:
    try:
        tensors, metadata = read_tensors(path)
        return msgspec.json.decode(metadata.get(f"pedspec_{backend}", ""), type=kind), tensors
    except (InputError, msgspec.DecodeError):
        fault = f"is damaged, or is not a file that the {backend} backend wrote" if path.exists() else "does not exist"
        raise InputError(f"{path} {fault}.") from None


def optimiser_tensors(optimiser: Optimizer, prefix: str) -> dict[str, Tensor]:
    states = optimiser.state_dict()["state"]
    return {f"{prefix}/{index}/{kind}": tensor for index in states for kind, tensor in states[index].items()}


def restore_optimiser(optimiser: Optimizer, prefix: str, tensors: Mapping[str, Tensor]) -> None:
    states = defaultdict[int, dict[str, Tensor]](dict)
    for name in (name for name in tensors if name.startswith(f"{prefix}/")):
        index, kind = name.split("/")[-2:]
        states[int(index)][kind] = tensors[name]
    optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
