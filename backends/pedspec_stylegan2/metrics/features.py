"""The pretrained networks whose features the metrics compare."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from pedspec.model.arrays import Floats, Image
from pedspec_stylegan2.devices import Batch
from pedspec_stylegan2.pretrained import pretrained


class Network(NamedTuple):
    weights: str  # on Hugging Face
    model: str  # timm's name for the architecture that takes them
    options: dict[str, Any]


NETWORKS = {
    "inception": Network("timm/inception_v3.tv_in1k", "inception_v3.tv_in1k", {"num_classes": 0}),
    # OpenAI trained these weights with QuickGELU. The network's head is CLIP's projection to 512 features.
    "clip": Network(
        "timm/vit_base_patch32_clip_224.openai",
        "vit_base_patch32_clip_quickgelu_224.openai",
        {"pretrained_cfg_overlay": {"hf_hub_filename": "open_clip_model.safetensors"}},  # and not a pickle
    ),
}
BATCH = 16


class Extractor:
    def __init__(self, name: str, device: torch.device) -> None:
        network = NETWORKS[name]
        model = pretrained(network.model, network.weights, "the metrics", **network.options)
        config = model.pretrained_cfg
        self._model = model.to(device, memory_format=torch.channels_last)
        self._device, self._batch, self._size = device, Batch(BATCH), config["input_size"][1:]
        self._mean, self._std = (torch.tensor(config[key], device=device)[:, None, None] for key in ("mean", "std"))

    def __call__(self, pictures: Sequence[Image]) -> Floats:
        """(N, features) of pictures of one size, each seen whole."""
        return self._batch.run(partial(self._in_batches, torch.from_numpy(np.stack(pictures))))

    @torch.inference_mode()
    def _in_batches(self, pictures: torch.Tensor, size: int) -> Floats:
        features = []
        for batch in pictures.split(size):
            pixels = batch.to(self._device).permute(0, 3, 1, 2) / 255
            # Without anti-aliasing, shrinking adds detail of its own, to which FID is sensitive.
            pixels = functional.interpolate(pixels, self._size, mode="bicubic", antialias=True).clamp(0, 1)
            features.append(self._model((pixels - self._mean) / self._std).cpu().numpy())
        return np.concatenate(features)
