"""Models by name."""

from difflib import get_close_matches

from pedspec.backend.networks import seeded_layers
from pedspec.errors import InputError
from pedspec_yolo import stock
from pedspec_yolo.backbone import Backbone
from pedspec_yolo.model import Model
from pedspec_yolo.v7.detector import VARIANTS, Yolov7


def build(name: str, width: float, seed: int = 0, backbone: str | None = None, pretrained: bool = False) -> Model:
    """With random weights, but for a `pretrained` backbone."""
    with seeded_layers(seed):
        if name in VARIANTS:
            if backbone:
                raise InputError(f"{name} keeps its own backbone. With `backbone`, use a `model` such as yolo11n.")
            return Yolov7(name, width)
        if name not in stock.architectures():
            raise InputError(_unknown(name))
        features = Backbone(backbone, pretrained) if backbone else None
        try:
            return stock.build(name, width, features)
        except (RuntimeError, ZeroDivisionError, AssertionError, ValueError):
            if width == 1:
                raise
            raise InputError(
                f"the layers of {name} do not fit together at `width` {width}. Try one nearer 1."
            ) from None


def _unknown(name: str) -> str:
    known = [*VARIANTS, *stock.architectures()]
    nearest = get_close_matches(name.removesuffix(".pt"), known, 3) or ["yolo11n", *VARIANTS]
    advice = " Give a file of weights as `weights`: none is ever downloaded." if name.endswith(".pt") else ""
    return f"`model` is {name!r}, which is not the name of a box detector. Try {', '.join(nearest)}.{advice}"
