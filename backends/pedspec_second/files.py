"""Weights and checkpoints."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from pedspec.backend.networks import read_weights, seeded_layers
from pedspec.errors import InputError
from pedspec_second.anchors import HEADINGS_RAD, Shape
from pedspec_second.network import Network
from pedspec_second.voxels import Grid

OPTIMISER = "optimiser"  # what the names of its tensors start with


@dataclass(frozen=True)
class Metadata:
    """What a file says about its tensors."""

    grid: Grid
    width: float
    shapes: tuple[Shape, ...]
    run: str  # a digest of the options, the seed, the frames and the first weights
    epochs_done: int

    def network(self, seed: int = 0) -> Network:
        """With random weights."""
        with seeded_layers(seed):
            return Network(self.grid, self.width, len(self.shapes) * len(HEADINGS_RAD))


@dataclass(frozen=True, eq=False)
class Saved:
    path: Path
    metadata: Metadata
    tensors: Mapping[str, Tensor]

    def fill(self, network: Network) -> Network:
        try:
            network.load_state_dict({k: v for k, v in self.tensors.items() if not k.startswith(OPTIMISER)})
        except RuntimeError:
            raise InputError(
                f"{self.path} does not fit this network. It was trained with `width` {self.metadata.width}, "
                f"on a grid {self.metadata.grid.size[2]} voxels high: give the same."
            ) from None
        return network


def read(path: Path) -> Saved:
    return Saved(path, *read_weights(path, "second", Metadata))
