"""A timm classifier's features, in place of an Ultralytics architecture's own backbone."""

from typing import Any

import torch
from torch import Tensor, nn

from pedspec.errors import InputError, PedspecError


class Backbone(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, name: str, pretrained: bool) -> None:
        """`name` is timm's own, or that of its repository at Hugging Face."""
        super().__init__()
        self.features = _create(name, pretrained)
        for own, theirs in (("mean", "mean"), ("deviation", "std")):
            self.register_buffer(own, torch.tensor(self.features.pretrained_cfg[theirs]).view(3, 1, 1))
        # By stride: its place in the output, and its channels.
        outputs = enumerate(self.features.feature_info.get_dicts())
        self.levels = {info["reduction"]: (place, info["num_chs"]) for place, info in outputs}

    def forward(self, images: Tensor) -> list[Tensor]:
        levels = self.features((images - self.mean) / self.deviation)
        last = getattr(self.features, "output_fmt", "NCHW") == "NHWC"
        return [level.permute(0, 3, 1, 2) if last else level for level in levels]


def _create(name: str, pretrained: bool) -> Any:
    import timm  # it takes seconds to load

    known = name.removeprefix("timm/")
    if ":" in known or not timm.is_model(known):
        raise InputError(f"`backbone` is {name!r}, which is not a timm model. Try timm/resnet18.a1_in1k.")
    try:
        return timm.create_model(known, pretrained=pretrained, features_only=True)
    except RuntimeError as error:  # an unknown tag, or a model without weights or feature maps
        raise InputError(f"timm cannot make a backbone of {name}: {error}") from None
    except OSError as error:
        raise PedspecError(f"the weights of {name} could not be downloaded from Hugging Face: {error}") from None
