"""Anomalies from local statistics: how unusual each spot's contrast and detail are, for that place on a face.

A face is nearly symmetric and a blotch is not, so each statistic is split into the part that both sides share and the
part in which they differ. The second is strict even at the brows and in a beard; the first guards the midline.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load_file

from pedspec.model.arrays import Floats, Image
from pedspec_stylegan2.gates.view import SIZE, SKIN_BOX, blurred, halved, opponent, skin_mask

SHIPPED = Path(__file__).with_name("local.safetensors")

_SIGMAS_PX = (0.6, 1.4, 3.2, 7.0)  # at SIZE / 2
# Real people differ more than painted ones in what both sides share, and real light is less even over wide areas.
_MAP_WEIGHTS = np.array([0.9, 0.9, 0.8, 1, 1, 0.9, 0.7, 1], np.float32)
_BEARD_ROWS = slice(23, 40)
_DOUBT = 700  # a kind whose log-likelihood is within this of the best is tried too
_ROUGHNESS_RANGE = (0.35, 1.3)


@cache
def _weights() -> tuple[Floats, list[Floats]]:
    mask = halved(skin_mask()[SKIN_BOX.slices(SIZE)])
    return mask[..., None], [blurred(mask, sigma)[..., None] + 1e-6 for sigma in _SIGMAS_PX]


def statistics(texture: Image) -> Floats:
    """(maps, rows, columns, 3) over the left half: the shared part of each map, then the differing part."""
    mask, coverage = _weights()
    # The median takes out moles, freckles and single hairs, which belong on a face.
    colors = opponent(np.asarray(cv2.medianBlur(texture, 3), np.uint8)[SKIN_BOX.slices(SIZE)])
    skin = halved(colors) * mask
    levels = [blurred(skin, sigma) / share for sigma, share in zip(_SIGMAS_PX, coverage, strict=True)]
    maps = np.stack([*(fine - coarse for fine, coarse in pairwise(levels)), _detail(colors[..., 0])]) * (mask > 0.9)
    half = maps.shape[2] // 2
    left, right = maps[:, :, :half], maps[:, :, : half - 1 : -1]
    return np.concatenate([left + right, left - right]) / 2


def _detail(luma: Floats) -> Floats:
    """How much edge there is across, down and at the finest scale. A blotch adds a rim and wipes out what it covers."""
    down, across = np.gradient(luma)
    edges = np.abs(np.stack([across, down, 2 * (luma - blurred(luma, 1.0))], axis=-1))
    return 0.1 * np.log(blurred(halved(edges), 0.8) + 0.012)


@dataclass(frozen=True, eq=False)
class LocalModel:
    """A Gaussian at each place, for each kind of face: without a beard, and with several sorts of one."""

    mean: Floats  # (kinds, maps, rows, columns, 3)
    whitening: Floats  # (kinds, maps, rows, columns, 3, 3), lower triangular

    @classmethod
    def fit(cls, kinds: Iterable[Iterable[Image]]) -> "LocalModel":
        means, whitenings = zip(*map(_gaussians, kinds), strict=True)
        return cls(np.stack(means), np.stack(whitenings))

    def surprise(self, texture: Image) -> Floats:
        """(kinds, rows, columns) squared Mahalanobis distances, for the kinds that the lower face could be."""
        white = np.einsum("kmyxcd,kmyxd->kmyxc", self.whitening, statistics(texture) - self.mean)
        squares = np.einsum("kmyxc,kmyxc->kmyx", white, white)
        # Student's t has heavy tails, so one blotch on a bare chin does not make it a beard.
        misfit = 3 * np.log1p(squares[:, :, _BEARD_ROWS] / 3).sum(axis=(1, 2, 3)) - self._log_sharpness
        plausible = misfit <= misfit.min() + _DOUBT
        return np.einsum("kmyx,m->kyx", squares[plausible], _MAP_WEIGHTS**2 / len(_MAP_WEIGHTS))

    @cached_property
    def _log_sharpness(self) -> Floats:
        return np.log(np.einsum("kmyxcc->kmyxc", self.whitening[:, :, _BEARD_ROWS])).sum(axis=(1, 2, 3, 4))

    def score(self, texture: Image) -> float:
        return min(_worst_spot(blurred(surprise, 1.0)) for surprise in self.surprise(texture))


def _worst_spot(surprise: Floats) -> float:
    """Against the calm spots, so that a weathered face has more room than a smooth one."""
    skin = _weights()[0][:, : surprise.shape[1], 0] > 0.9
    roughness = np.clip(np.quantile(surprise[skin], 0.35), *_ROUGHNESS_RANGE)
    return float(np.sqrt(surprise.max() / roughness**0.6))


def _gaussians(textures: Iterable[Image]) -> tuple[Floats, Floats]:
    samples = np.stack([statistics(texture) for texture in textures])
    mean = samples.mean(axis=0)
    mean[len(mean) // 2 :] = 0  # a mirrored face is as good as the original
    samples -= mean
    # Make-up and grey brows are rare but normal. Weighting faces by how far out they lie makes room for them.
    first = _whitening(samples, np.ones(samples.shape[:-1], np.float32))
    distances = (np.einsum("myxcd,nmyxd->nmyxc", first, samples) ** 2).sum(axis=-1)
    return mean, _whitening(samples, 3 + distances)


def _whitening(samples: Floats, weights: Floats) -> Floats:
    covariance = np.einsum("nmyxc,nmyxd->myxcd", samples * (weights / weights.sum(axis=0))[..., None], samples)
    # No two faces have their features in quite the same place, so each place borrows from its neighbours.
    covariance = np.stack([blurred(one.reshape(*one.shape[:2], 9), 1.2).reshape(one.shape) for one in covariance])
    covariance += 0.012 * covariance[..., :1, :1] * np.diag([0, 1, 1])  # shading changes hue in more ways than one
    covariance += np.diag([0.002, 0.001, 0.001]) ** 2
    return np.linalg.inv(np.linalg.cholesky(covariance)).astype(np.float32)


@cache
def shipped_model() -> LocalModel:
    return LocalModel(**{name: array.astype(np.float32) for name, array in load_file(SHIPPED).items()})
