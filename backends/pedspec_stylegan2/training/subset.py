"""The training subset of the paper's Table 1: every age is present, and neither sex nor one age swamps the rest."""

from collections.abc import Sequence

import numpy as np

from pedspec.model.arrays import Ints
from pedspec.streams import stream
from pedspec_stylegan2.labels import Label

# Textures in each age group, by the age at which it starts.
_COUNTS = {0: 2991, 10: 1783, 21: 6044, 31: 6645, 41: 4159, 51: 2082, 61: 616, 71: 35}
_SEX_SHARES = (13 / 24, 11 / 24)  # female, male


def balanced_subset(labels: Sequence[Label], size: int, seed: int) -> Ints:
    """The sorted indices of at most `size` labels. A group with fewer than its share gives all that it has."""
    shares = np.outer(list(_COUNTS.values()), _SEX_SHARES).ravel() / sum(_COUNTS.values())
    wanted = np.diff(np.round(np.cumsum(shares) * size), prepend=0).astype(int)
    ages = np.digitize([label.age_years for label in labels], list(_COUNTS)) - 1
    groups = 2 * ages + [label.male for label in labels]
    rng = stream(seed, "training subset")
    chosen = [rng.permutation(np.flatnonzero(groups == group))[:count] for group, count in enumerate(wanted)]
    return np.sort(np.concatenate(chosen))
