"""ResNet-50 features of a face texture, for the anomaly gate."""

from functools import cache

import numpy as np
import torch

from pedspec.backend.face_layout import skin_color
from pedspec.model.arrays import Floats, Image
from pedspec.streams import stream
from pedspec_stylegan2.folder import resized
from pedspec_stylegan2.gates.view import SKIN_BOX, skin_mask
from pedspec_stylegan2.pretrained import pretrained

MODEL = "timm/resnet50.a1_in1k"

_SIZE = 256
_CHANNELS = 24  # kept of each level, by a fixed random projection
_STANDARD_SKIN = np.array([170, 135, 118])
_IMAGENET_MEAN, _IMAGENET_STD = np.array([[123.7, 116.3, 103.5], [58.4, 57.1, 57.4]])


@cache
def _network() -> torch.nn.Module:
    # The early levels see edges and texture and know where they are; the late ones see objects.
    return pretrained(MODEL.removeprefix("timm/"), MODEL, "the anomaly gate", features_only=True, out_indices=(1, 2))


@cache
def _projection(channels: int) -> torch.Tensor:
    return torch.from_numpy(stream("resnet projection", channels).standard_normal((channels, _CHANNELS), np.float32))


def resnet_features(texture: Image) -> Floats:
    """(26, 20, channels). Every face is first brought to one skin colour, so that no tone is the odd one out."""
    texture = resized(texture, _SIZE)
    mask = np.kron(skin_mask(), np.ones((2, 2)))[..., None]
    standard = _STANDARD_SKIN * (1 + mask * ((texture + 8.0) / (skin_color(texture) + 8) - 1))
    pixels = ((standard[SKIN_BOX.slices(_SIZE)] - _IMAGENET_MEAN) / _IMAGENET_STD).astype(np.float32)
    with torch.inference_mode():
        levels = _network()(torch.from_numpy(pixels).permute(2, 0, 1)[None])
        pooled = [torch.nn.functional.adaptive_avg_pool2d(level, levels[-1].shape[2:])[0] for level in levels]
        return torch.cat([level.permute(1, 2, 0) @ _projection(len(level)) for level in pooled], dim=-1).numpy()
