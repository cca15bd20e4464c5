"""The options that `__init__.py` declares, as types."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from importlib.resources import files
from typing import Any

import msgspec

from pedspec.errors import InputError
from pedspec_yolo import BACKEND

_AUGMENTATIONS = tomllib.loads(files(__package__).joinpath("augmentations.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Augmentation:
    """`augmentations.toml` describes each."""

    mosaic: float
    nine: float
    from_recent: bool
    mixup: float
    mixup_beta: float
    flip: float
    translate: float
    scale: float
    hsv: tuple[float, float, float]


@dataclass(frozen=True)
class Options:
    model: str
    width: float
    size: int
    tiles: int
    epochs: int
    steps: int
    batch: int
    accumulate: int
    frames_at_once: int
    optimizer: str
    lr: float
    final_lr: float
    schedule: str
    momentum: float
    weight_decay: float
    warmup_epochs: float
    min_warmup: int
    warmup_bias_lr: float
    augmentation: Augmentation
    close_mosaic: int
    min_score: float
    device: str
    precision: str
    weights: str | None = None
    backbone: str = ""

    @staticmethod
    def read(given: Mapping[str, Any]) -> "Options":
        values = {name: rule["default"] for name, rule in BACKEND.options.items() if "default" in rule} | dict(given)
        model = values["model"] = str(values["model"]).strip().lower()
        own = model if model in _AUGMENTATIONS else "ultralytics"
        changes = {field.name: values[field.name] for field in fields(Augmentation) if field.name in values}
        values["augmentation"] = _AUGMENTATIONS[own if values["augment"] == "auto" else values["augment"]] | changes
        if values.get("weights"):
            values["weights"] = str(values["weights"])
        try:
            return msgspec.convert(values, Options, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"an option of the yolo backend is wrong: {error}") from None
