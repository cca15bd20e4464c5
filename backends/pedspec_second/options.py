"""The backend's options, typed. The declaration in `__init__.py` describes each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from pedspec.errors import InputError
from pedspec_second import BACKEND


@dataclass(frozen=True)
class Options:
    epochs: int
    steps: int
    batch: int
    frames_at_once: int
    optimizer: str
    lr: float
    weight_decay: float
    loss_weights: tuple[float, float, float]
    schedule: str
    step_size: int
    gamma: float
    width: float
    range: tuple[float, float, float, float, float, float]
    voxel: tuple[float, float, float]
    max_voxels: tuple[int, int]
    flatten: bool
    anchors: int
    augment: bool
    paste: int
    min_score: float
    device: str
    precision: str


def read_options(given: Mapping[str, Any]) -> Options:
    defaults = {name: schema["default"] for name, schema in BACKEND.options.items()}
    try:
        return msgspec.convert({**defaults, **given}, Options, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"an option of the second backend is wrong: {error}") from None
