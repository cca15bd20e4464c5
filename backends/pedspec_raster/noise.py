"""Repeating noise, for clouds and stains."""

import numpy as np

from pedspec.model.arrays import Image
from pedspec.streams import stream


def fractal_noise(purpose: str, size: int, largest: float, roughness: float) -> Image:
    """(size, size) around 128, with features up to `size / largest` texels. At `roughness` 1 all octaves are equal."""
    cycles = np.hypot(np.fft.fftfreq(size, 1 / size)[:, None], np.fft.rfftfreq(size, 1 / size))
    amplitude = np.hypot(cycles, largest / 2) ** (np.log2(roughness) - 1) * np.exp(-((3 * cycles / size) ** 2))
    amplitude[0, 0] = 0
    field = np.fft.irfft2(amplitude * np.exp(2j * np.pi * stream("raster", purpose).random(cycles.shape)))
    return np.rint(128 + 40 * field / field.std()).clip(0, 255).astype(np.uint8)
