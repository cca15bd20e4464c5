"""Anomalies from local statistics: how unusual each spot's contrast with its surroundings is, for that place.

A face is nearly symmetric and a blotch is not, so the contrast is split into the part that both sides share and the
part in which they differ. The second is strict even at the brows and in a beard; the first guards the midline.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load_file

from pedspec.arrays import Floats, Image
from pedspec_stylegan2.gates.view import SIZE, SKIN_BOX, blurred, halved, opponent, skin_mask

SHIPPED = Path(__file__).with_name("local.safetensors")
_SIGMAS_PX = (0.6, 1.4, 3.2, 7.0)  # at SIZE / 2
_SHARED_WEIGHT = 0.75


@cache
def _weights() -> tuple[Floats, list[Floats]]:
    mask = halved(skin_mask()[SKIN_BOX.slices(SIZE)])
    return mask[..., None], [blurred(mask, sigma)[..., None] + 1e-6 for sigma in _SIGMAS_PX]


def contrasts(texture: Image) -> Floats:
    """(maps, rows, columns, 3) over the left half: the shared part at each scale, then the differing part."""
    mask, coverage = _weights()
    # The median takes out moles, freckles and single hairs, which belong on a face.
    skin = halved(opponent(np.asarray(cv2.medianBlur(texture, 3), np.uint8)[SKIN_BOX.slices(SIZE)])) * mask
    levels = [blurred(skin, sigma) / share for sigma, share in zip(_SIGMAS_PX, coverage, strict=True)]
    bands = np.stack([fine - coarse for fine, coarse in pairwise(levels)]) * (mask > 0.9)
    half = bands.shape[2] // 2
    left, right = bands[:, :, :half], bands[:, :, : half - 1 : -1]
    return np.concatenate([left + right, left - right]) / 2


@dataclass(frozen=True, eq=False)
class LocalModel:
    mean: Floats  # (maps, rows, columns, 3)
    whitening: Floats  # (maps, rows, columns, 3, 3)

    @classmethod
    def fit(cls, textures: Iterable[Image]) -> "LocalModel":
        samples = np.stack([contrasts(texture) for texture in textures])
        mean = samples.mean(axis=0)
        mean[len(mean) // 2 :] = 0  # a mirrored face is as good as the original
        samples -= mean
        # Beards and make-up are rare but normal. Weighting faces by how far out they lie makes room for them.
        first = _whitening(samples, np.ones(samples.shape[:-1], np.float32))
        distances = (np.einsum("myxcd,nmyxd->nmyxc", first, samples) ** 2).sum(axis=-1)
        whitening = _whitening(samples, 1 + distances)
        # What both sides share differs more between real people than between the faces fitted on.
        whitening[: len(mean) // 2] *= _SHARED_WEIGHT
        return cls(mean, whitening)

    def surprise(self, texture: Image) -> Floats:
        """(maps, rows, columns) squared Mahalanobis distances."""
        return (np.einsum("myxcd,myxd->myxc", self.whitening, contrasts(texture) - self.mean) ** 2).sum(axis=-1)

    def score(self, texture: Image) -> float:
        return float(np.sqrt(blurred(self.surprise(texture).mean(axis=0), 1.0).max()))


def _whitening(samples: Floats, weights: Floats) -> Floats:
    covariance = np.einsum("nmyxc,nmyxd->myxcd", samples * (weights / weights.mean(axis=0))[..., None], samples)
    # No two faces have their features in quite the same place, so each place borrows from its neighbours.
    covariance = np.stack(
        [blurred(plane.reshape(*plane.shape[:2], 9), 1.5).reshape(plane.shape) for plane in covariance]
    )
    covariance /= len(samples)
    chroma = 0.012 * covariance[..., :1, :1] * np.diag([0, 1, 1])  # shading changes hue in more ways than one
    return np.linalg.inv(np.linalg.cholesky(covariance + chroma + np.diag([0.002, 0.001, 0.001]) ** 2)).astype(
        np.float32
    )


@cache
def shipped_model() -> LocalModel:
    return LocalModel(**{name: array.astype(np.float32) for name, array in load_file(SHIPPED).items()})
