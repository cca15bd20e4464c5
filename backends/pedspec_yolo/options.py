"""The backend's options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Literal, Self

from pedspec.backend.options import BackendOptions, option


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
    hsv: Sequence[float]


@dataclass(frozen=True)
class Options(BackendOptions):
    model: str = option("yolo11n", "`yolov7`, `yolov7-tiny`, or an Ultralytics architecture.")
    weights: str | None = option(None, "A file of weights to start from. Without it they are random.", format="path")
    backbone: str | None = option(None, "A timm model to download and build on, such as `timm/resnet18.a1_in1k`.")
    width: float = option(1, "Multiplies every layer's channels.", exclusiveMinimum=0, maximum=4)
    size: int = option(
        640, "An image's longer side in pixels, rounded up to the model's stride.", minimum=64, maximum=4096
    )
    tiles: int = option(
        0, "Tiles of `size` to cut from each source, at the frames' own scale. 0 resizes frames.", minimum=0
    )
    epochs: int = option(50, "Passes over the training frames, or their tiles.", minimum=1)
    steps: int = option(0, "Optimiser steps in all, shared out among the epochs. 0 leaves it to `epochs`.", minimum=0)
    batch: int = option(16, "Frames in each batch.", minimum=1)
    accumulate: int = option(1, "Batches in each optimiser step. 1 is no accumulation.", minimum=1)
    frames_at_once: int = option(
        0, "Frames that batch norm sees together. 0 is the batch, or what fits in memory.", minimum=0
    )
    optimizer: Literal["adamw", "adam", "sgd"] = option("adamw", "The optimiser. `sgd` has Nesterov momentum.")
    lr: float = option(0.002, "The learning rate after the warm-up.", exclusiveMinimum=0)
    final_lr: float = option(0.01, "The learning rate at the end, as a share of `lr`.", minimum=0, maximum=1)
    schedule: Literal["linear", "cosine"] = option("linear", "How the learning rate falls.")
    momentum: float = option(0.937, "Or Adam's first beta.", exclusiveMinimum=0, exclusiveMaximum=1)
    weight_decay: float = option(0.0005, "Weight decay.", minimum=0, maximum=1)
    warmup_epochs: float = option(3, "Epochs over which the learning rate rises.", minimum=0)
    min_warmup: int = option(0, "The fewest batches that the warm-up lasts.", minimum=0)
    warmup_bias_lr: float = option(0.1, "The learning rate that biases start the warm-up with.", minimum=0, maximum=1)
    augment: Literal["auto", "ultralytics", "yolov7", "yolov7-tiny", "none"] = option(
        "auto", "Whose default augmentation. `auto` is the model's own."
    )
    mosaic: float | None = option(None, "The chance of a mosaic, in place of `augment`'s.", minimum=0, maximum=1)
    mixup: float | None = option(
        None, "The chance of blending two images, in place of `augment`'s.", minimum=0, maximum=1
    )
    flip: float | None = option(None, "The chance of mirroring, in place of `augment`'s.", minimum=0, maximum=1)
    translate: float | None = option(
        None, "The greatest shift as a share of the image, in place of `augment`'s.", minimum=0, maximum=1
    )
    scale: float | None = option(None, "The greatest zoom, in place of `augment`'s.", minimum=0, exclusiveMaximum=1)
    hsv: tuple[float, float, float] | None = option(
        None, "Gains of hue, saturation and value, in place of `augment`'s.", minimum=0, maximum=1
    )
    close_mosaic: int = option(0, "The last epochs, which go without mosaic and mixup.", minimum=0)
    min_score: float = option(0.001, "The lowest score that is reported.", minimum=0, maximum=1)
    device: Literal["auto", "cuda", "cpu"] = option("auto", "Where to run. `auto` takes a CUDA GPU if there is one.")
    precision: Literal["auto", "float32"] = option("auto", "`auto` trains in bfloat16 where the hardware has it.")

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        model, weights = str(given.get("model", cls.model)).strip().lower(), given.get("weights")
        return super().read({**given, "model": model, "weights": str(weights) if weights else None})

    @property
    def augmentation(self) -> Augmentation:
        import tomllib  # `validate` loads this module, and has no use for it

        table = tomllib.loads(files(__package__).joinpath("augmentations.toml").read_text("utf-8"))
        own = self.model if self.model in table else "ultralytics"
        usual = table[own if self.augment == "auto" else self.augment]
        return Augmentation(**usual | {name: value for name in usual if (value := vars(self).get(name)) is not None})
