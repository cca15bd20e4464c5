"""Weights and checkpoints. Both are safetensors, so that opening one runs no code."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from pedspec.errors import InputError
from pedspec_second.anchors import HEADINGS_RAD, Shape
from pedspec_second.network import Network
from pedspec_second.voxels import Grid

_KEY = "pedspec_second"
_OPTIMISER = "optimiser/"


@dataclass(frozen=True)
class Card:
    """What a file says about its tensors."""

    grid: Grid
    width: float
    shapes: tuple[Shape, ...]
    run: str  # a digest of the options, the seed, the frames and the first weights
    epochs_done: int

    def network(self, seed: int = 0) -> Network:
        """With random weights."""
        # torch's layers draw from its global generator, which is left as it was.
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return Network(self.grid, self.width, len(self.shapes) * len(HEADINGS_RAD))


@dataclass(frozen=True, eq=False)
class Saved:
    path: Path
    card: Card
    tensors: Mapping[str, Tensor]

    def fill(self, network: Network) -> Network:
        try:
            network.load_state_dict({k: v for k, v in self.tensors.items() if not k.startswith(_OPTIMISER)})
        except RuntimeError:
            raise InputError(
                f"{self.path} does not fit this network. It was trained with `width` {self.card.width}, "
                f"on a grid {self.card.grid.size[2]} voxels high: give the same."
            ) from None
        return network

    def fill_optimiser(self, optimiser: torch.optim.Optimizer) -> None:
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for name, tensor in self.tensors.items():
            if name.startswith(_OPTIMISER):
                _, index, kind = name.split("/")
                state[int(index)][kind] = tensor
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def read(path: Path) -> Saved:
    try:
        with safe_open(path, "pt") as file:
            card = msgspec.json.decode((file.metadata() or {})[_KEY], type=Card)
            return Saved(path, card, {name: file.get_tensor(name).clone() for name in file.keys()})  # noqa: SIM118
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except (OSError, SafetensorError, KeyError, msgspec.DecodeError):
        raise InputError(f"{path} is damaged, or is not a file that the second backend wrote.") from None


def write(path: Path, card: Card, network: Network, optimiser: torch.optim.Optimizer | None = None) -> None:
    """An interruption leaves the file as it was."""
    tensors = dict(network.state_dict())
    for index, state in (optimiser.state_dict()["state"] if optimiser else {}).items():
        tensors |= {f"{_OPTIMISER}{index}/{kind}": tensor for kind, tensor in state.items()}
    plain = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        file.write(save(plain, {_KEY: msgspec.json.encode(card).decode()}))
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
