"""The file from which an interrupted run goes on."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pedspec.backend.networks import optimiser_tensors, read_tensors, restore_optimiser, write_tensors
from pedspec.errors import InputError
from pedspec_stylegan2.training.trainer import Trainer

STATE = "state.safetensors"
_MAY_CHANGE = ("--kimg", "--snapshot-kimg")


def save_state(path: Path, trainer: Trainer, run: Mapping[str, Any]) -> None:
    """`run` holds the settings, and what else must stay the same for a run to be the same run."""
    tensors = trainer.state_dict()
    for name, optimiser in trainer.optimisers.items():
        tensors |= optimiser_tensors(optimiser, f"adam/{name}")
    write_tensors(path, tensors, {"recipe": json.dumps(run)})


def read_run_settings(path: Path) -> dict[str, Any]:
    metadata = read_tensors(path)[1]
    if "recipe" not in metadata:
        raise InputError(f"{path}: not the state of a training run")
    return dict(json.loads(metadata["recipe"]))


def restore_state(path: Path, trainer: Trainer, began: Mapping[str, Any], run: Mapping[str, Any]) -> None:
    """`began` is what the file holds of its own run."""
    if changed := [
        f"{key} was {began.get(key)} and is now {now}"
        for key, now in run.items()
        if began.get(key) != now and key not in _MAY_CHANGE
    ]:
        raise InputError(f"{path}: {'; '.join(changed)}. Resume with the command that began the run.")
    tensors = read_tensors(path)[0]
    trainer.load_state_dict({key: tensor for key, tensor in tensors.items() if not key.startswith("adam/")})
    for name, optimiser in trainer.optimisers.items():
        restore_optimiser(optimiser, f"adam/{name}", tensors)
