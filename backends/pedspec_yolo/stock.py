"""The architectures that come with Ultralytics."""

import math
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
import yaml
from torch import Tensor

from pedspec_yolo.library import ROOT, tasks
from pedspec_yolo.model import Batch, Model, lowered

_GAINS = {"box": 7.5, "cls": 0.5, "dfl": 1.5}  # Ultralytics' defaults
_BOX_HEADS = ("Detect", "v10Detect", "RTDETRDecoder")


@cache
def architectures() -> dict[str, tuple[Path, str]]:
    """Those that find boxes alone: each one's file, and its scale in that file."""
    found = {}
    for path in sorted((ROOT / "cfg" / "models").glob("*/*.yaml")):
        config = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        if config["head"][-1][2] in _BOX_HEADS:
            family, dash, variant = path.stem.partition("-")
            for scale in config.get("scales", [""]):
                named = path.stem if family[-1].isalpha() else f"{family}{scale}{dash}{variant}"
                found[named] = path, scale
    return found


def build(name: str, width: float) -> Model:
    path, scale = architectures()[name]
    config = yaml.safe_load(path.read_bytes()) | {"scale": scale, "yaml_file": f"{name}.yaml"}
    if scale:
        config["scales"][scale][1] *= width
        _keep_attention_whole(config["backbone"] + config["head"], config["scales"][scale])
    else:
        config["width_multiple"] = config.get("width_multiple", 1) * width
    if config["head"][-1][2] == "RTDETRDecoder":
        return Transformer(tasks.RTDETRDetectionModel(config, nc=1, verbose=False))
    return Stock(tasks.DetectionModel(config, nc=1, verbose=False))


def _keep_attention_whole(layers: list[Any], scale: list[float]) -> None:
    """YOLO12's area attention needs a multiple of 64 channels, so its wide layers are rounded to one."""
    if all(kind != "A2C2f" for _, _, kind, _ in layers):
        return
    _, width, most = scale
    scale[2] = math.inf
    for _, _, kind, arguments in layers:
        if kind in ("Conv", "C3k2", "A2C2f") and arguments[0] >= 256:
            channels = max(64, round(min(arguments[0], most) * width / 64) * 64)
            arguments[0] = (channels - 1) / width  # which Ultralytics multiplies by the width, and rounds up


class Stock(Model):
    nms_iou = 0.7
    clips_gradients = True

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network
        self.stride = network.stride
        self.head = f"network.model.{len(network.model) - 1}."
        network.nc, network.args = 1, SimpleNamespace(**_GAINS, epochs=1)

    def enter_epoch(self, epoch: int, epochs: int) -> None:
        self.network.args.epochs = epochs
        criterion = self.network.criterion = self.network.init_criterion()
        for _ in range(epoch if hasattr(criterion, "update") else 0):
            criterion.update()

    def loss(self, batch: Batch, bfloat16: bool) -> Tensor:
        with lowered(batch["img"], bfloat16):
            outputs = self.network(batch["img"])
        return self.network.loss(batch, _in_float32(outputs))[0].sum()

    def candidates(self, images: Tensor) -> Tensor:
        return self.network(images)[0].transpose(1, 2)

    def fuse(self) -> None:
        self.network.fuse(verbose=False)


class Transformer(Stock):
    """RT-DETR, which needs no NMS, and whose matching is unstable in half precision."""

    nms_iou = 1.0

    def loss(self, batch: Batch, bfloat16: bool) -> Tensor:
        return self.network.loss(batch)[0] * len(batch["img"])

    def candidates(self, images: Tensor) -> Tensor:
        height, width = images.shape[2:]
        return self.network(images)[0][..., :5] * images.new_tensor([width, height, width, height, 1])


def _in_float32(outputs: Any) -> Any:
    """Eight bits of mantissa are too few for a box's overlap. The loss reads only the shapes of "feats"."""
    if isinstance(outputs, torch.Tensor):
        return outputs.float()
    if isinstance(outputs, dict):
        return {name: value if name == "feats" else _in_float32(value) for name, value in outputs.items()}
    return outputs
