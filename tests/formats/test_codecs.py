import io

import numpy as np
import pytest
from PIL import Image

from pedspec.backend.codecs import encode_photograph


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (5, 1), (211, 333)])
def test_another_library_reads_a_photograph_back_exactly(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)[:, ::-1]
    png = encode_photograph(pixels)
    Image.open(io.BytesIO(png)).verify()
    assert np.array_equal(Image.open(io.BytesIO(png)), pixels)
