"""Random streams. There is no global generator: every draw comes from a stream named by what it is for."""

import numpy as np

from pedspec.model.digest import digest


def stream(*key: int | str) -> np.random.Generator:
    """The generator for a key such as (seed, split, frame, purpose) or (identity seed, purpose)."""
    return np.random.default_rng(int(digest(*key), 16))
