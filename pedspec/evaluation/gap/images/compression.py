"""How hard a picture was compressed as a JPEG, from its pixels alone: it may have been stored as a PNG since."""

import numpy as np
from scipy.fft import dctn

from pedspec.model.arrays import Floats
from pedspec.model.spec import UNCOMPRESSED

# The lowest frequencies of the luminance table in Annex K of the JPEG standard, which quality 50 uses as it is.
_STEPS_AT_50 = {
    **{(0, 1): 11, (0, 2): 10, (0, 3): 16, (0, 4): 24, (1, 0): 12, (1, 1): 12, (1, 2): 14, (1, 3): 19},
    **{(2, 0): 14, (2, 1): 13, (2, 2): 16, (3, 0): 14, (3, 1): 17, (4, 0): 18},
}
_STEPS = np.arange(2, 161, dtype=np.float32)[:, None]
_MOST_BLOCKS = 300
_FEWEST_MULTIPLES = 25
_ON_THE_GRID = 0.4  # rounding the pixels leaves about 0.55 at a step of 2, and nearly 1 at large steps


def jpeg_quality(grey: Floats) -> float:
    """Compression leaves each frequency of a block on multiples of a step, which the quality sets."""
    tiles = grey.reshape(len(grey) // 8, 8, grey.shape[1] // 8, 8).swapaxes(1, 2).reshape(-1, 8, 8)
    flat = tiles.reshape(len(tiles), 64)
    low, high = flat.min(axis=1), flat.max(axis=1)
    tiles = tiles[(low > 4) & (high < 251) & (high - low > 12)]  # clipping moves a block off the multiples
    if len(tiles) < 2 * _FEWEST_MULTIPLES:
        return np.nan
    spectra = dctn(tiles[:: -(-len(tiles) // _MOST_BLOCKS)], axes=(1, 2), norm="ortho")
    scales = [step / base for at, base in _STEPS_AT_50.items() if (step := _step(spectra[:, at[0], at[1]]))]
    if len(scales) < len(_STEPS_AT_50) / 3:
        return UNCOMPRESSED
    percent = 100 * float(np.median(scales))
    return max(5000 / percent if percent > 100 else 100 - percent / 2, 5)


def _step(values: Floats) -> float | None:
    counted = np.abs(values) > _STEPS / 2  # zero is a multiple of everything
    counts = counted.sum(axis=1)
    fit = (np.cos(np.float32(2 * np.pi) * values / _STEPS) * counted).sum(axis=1) / np.maximum(counts, 1)
    fit[counts < _FEWEST_MULTIPLES] = 0
    return float(_STEPS[fit.argmax(), 0]) if fit.max() > _ON_THE_GRID else None
