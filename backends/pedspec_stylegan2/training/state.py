"""The file from which an interrupted run goes on."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import Tensor

from pedspec.errors import InputError
from pedspec_stylegan2.network.checkpoint import read_tensors, write_tensors
from pedspec_stylegan2.training.trainer import Trainer

STATE = "state.safetensors"
_MAY_CHANGE = ("--kimg", "--snapshot-kimg")


def save_state(path: Path, trainer: Trainer, recipe: Mapping[str, Any]) -> None:
    """`recipe` holds the settings, and what else must stay the same for a run to be the same run."""
    moments = {
        f"adam/{name}/{index}/{kind}": tensor
        for name, optimiser in trainer.optimisers.items()
        for index, state in optimiser.state_dict()["state"].items()
        for kind, tensor in state.items()
    }
    write_tensors(path, trainer.state_dict() | moments, {"recipe": json.dumps(recipe)})


def read_recipe(path: Path) -> dict[str, Any]:
    metadata = read_tensors(path)[1]
    if "recipe" not in metadata:
        raise InputError(f"{path}: not the state of a training run")
    return dict(json.loads(metadata["recipe"]))


def restore_state(path: Path, trainer: Trainer, began: Mapping[str, Any], recipe: Mapping[str, Any]) -> None:
    """`began` is the file's own recipe."""
    if changed := [
        f"{key} was {began.get(key)} and is now {now}"
        for key, now in recipe.items()
        if began.get(key) != now and key not in _MAY_CHANGE
    ]:
        raise InputError(f"{path}: {'; '.join(changed)}. Resume with the command that began the run.")
    tensors = read_tensors(path)[0]
    moments: dict[str, dict[int, dict[str, Tensor]]] = defaultdict(lambda: defaultdict(dict))
    for key in [key for key in tensors if key.startswith("adam/")]:
        _, name, index, kind = key.split("/")
        moments[name][int(index)][kind] = tensors.pop(key)
    trainer.load_state_dict(tensors)
    for name, optimiser in trainer.optimisers.items():
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments[name]})
