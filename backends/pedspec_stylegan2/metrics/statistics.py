"""Distances between two sets of (N, features) vectors. No step holds a matrix of all pairs."""

from collections.abc import Iterator

import numpy as np

from pedspec.model.arrays import Floats

NEIGHBOURS = 3  # as in the paper that defines precision and recall
_BLOCK_VALUES = 2**23  # distances in memory at once: 32 MB of float32


def frechet_distance(first: Floats, second: Floats) -> float:
    """FID (Heusel et al. 2017): between the Gaussians that have the sets' means and covariances.

    With each covariance written as R'R, the trace of the root of their product is the sum of the singular values of
    one R times the other's transpose. That stays exact where there are fewer samples than features.
    """
    (mean_a, root_a), (mean_b, root_b) = _gaussian(first), _gaussian(second)
    shared = np.linalg.svd(root_a @ root_b.T, compute_uv=False).sum()
    return max(float(((mean_a - mean_b) ** 2).sum() + (root_a**2).sum() + (root_b**2).sum() - 2 * shared), 0.0)


def kernel_distance(first: Floats, second: Floats) -> float:
    """KID (Binkowski et al. 2018), over all pairs. It is unbiased, so it can fall a little below zero."""

    def total(a: Floats, b: Floats) -> float:
        return sum(_cubic(a[rows] @ b.T, a.shape[1]).sum(dtype=np.float64) for rows in _blocks(len(a), len(b)))

    def within(a: Floats) -> float:
        own = _cubic(np.einsum("nf,nf->n", a, a), a.shape[1]).sum(dtype=np.float64)
        return (total(a, a) - own) / (len(a) * (len(a) - 1))

    return float(within(first) + within(second) - 2 * total(first, second) / (len(first) * len(second)))


def precision_and_recall(generated: Floats, reference: Floats) -> tuple[float, float]:
    """The share of each set that lies in the other's manifold (Kynkaanniemi et al. 2019).

    A manifold is a ball round each member, out to its third nearest neighbour.
    """
    # Distances come from products, which lose their last digits far from the origin.
    centre = reference.mean(axis=0)
    generated, reference = generated - centre, reference - centre
    return _covered(generated, reference), _covered(reference, generated)


def _gaussian(features: Floats) -> tuple[Floats, Floats]:
    """The mean, and a root of the covariance with at most as many rows as there are features."""
    count, width = features.shape
    mean = features.mean(axis=0, dtype=np.float64)
    if count <= width:
        return mean, (features - mean) / np.sqrt(count - 1)
    centred = (features[rows] - mean for rows in _blocks(count, width))
    variances, axes = np.linalg.eigh(sum(block.T @ block for block in centred) / (count - 1))
    return mean, (axes * np.sqrt(variances.clip(0))).T


def _cubic(products: Floats, width: int) -> Floats:
    base = products / width + 1
    return base * base * base


def _covered(points: Floats, manifold: Floats) -> float:
    nth = min(NEIGHBOURS, len(manifold) - 1)  # each member is its own neighbour number 0
    radii = np.concatenate(
        [np.partition(block, nth)[:, nth].copy() for block in _squared_distances(manifold, manifold)]
    )
    return sum(int((block <= radii).any(axis=1).sum()) for block in _squared_distances(points, manifold)) / len(points)


def _squared_distances(a: Floats, b: Floats) -> Iterator[Floats]:
    lengths_a, lengths_b = np.einsum("nf,nf->n", a, a), np.einsum("nf,nf->n", b, b)
    for rows in _blocks(len(a), len(b)):
        yield lengths_a[rows, None] + lengths_b - 2 * (a[rows] @ b.T)


def _blocks(rows: int, columns: int) -> Iterator[slice]:
    step = max(_BLOCK_VALUES // columns, 1)
    return (slice(start, start + step) for start in range(0, rows, step))
