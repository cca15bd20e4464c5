"""Make the local statistics that the default anomaly gate ships with: `python -m tools.default_gates`.

They come from painted faces alone. Photographs vary more than paintings, so each face is first given uneven light and
colour, another contrast, slightly displaced features and, now and then, JPEG's noise.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from safetensors.numpy import save

from benchmarks.gate_faults import as_jpeg
from pedspec.backend.face_layout import skin_color
from pedspec.model.arrays import Floats, Image
from pedspec.streams import stream
from pedspec_painted.painter import paint
from pedspec_painted.population import balanced_identity
from pedspec_painted.shapes import resized
from pedspec_painted.traits import draw_traits
from pedspec_stylegan2.gates.local import SHIPPED, LocalModel
from pedspec_stylegan2.gates.view import SIZE, levelled

FACES_PER_KIND = 720
GROWTH = ("moustache", "chin_beard", "cheek_beard")
KINDS = {
    "bare": ((0, 0.1), (0, 0.1), (0, 0.1)),
    "moustache": ((0.2, 1.3), (0, 0.3), (0, 0.2)),
    "goatee": ((0, 1.1), (0.2, 1.2), (0, 0.3)),
    "short beard": ((0.2, 1), (0.3, 1), (0.2, 0.9)),
    "full beard": ((0.6, 1.8), (0.7, 2), (0.5, 2.2)),
}
# A direction in the logarithms of red, green and blue, and how far photographs stray along it.
UNEVENNESS = (((0.85, 1.05, 1.25), 0.012), ((1, 1, 1), 0.007), ((0.3, -0.6, -0.4), 0.007), ((0, 0, 1), 0.004))


def faces(kind: str) -> Iterator[Image]:
    for index in range(FACES_PER_KIND):
        rng = stream("default gates", kind, index)
        growth: dict[str, Any] = {name: rng.uniform(*extent) for name, extent in zip(GROWTH, KINDS[kind], strict=True)}
        traits = replace(draw_traits(balanced_identity(1000, index)), **growth)
        yield levelled(photographed(paint(traits, SIZE), rng))


def photographed(texture: Image, rng: Generator) -> Image:
    def noise(cells: int) -> Floats:
        row, column = rng.integers(16, size=2)
        wide = resized(rng.standard_normal((cells, cells), np.float32), SIZE + 16, SIZE + 16)
        return wide[row : row + SIZE, column : column + SIZE]

    def field(cells: int) -> Floats:
        """Smooth noise, most of which the two sides of the face share."""
        both = noise(cells)
        return noise(cells) + both + both[:, ::-1]

    columns, rows = np.meshgrid(*[np.arange(SIZE, dtype=np.float32)] * 2)
    moved = cv2.remap(
        texture, columns + 0.3 * field(12), rows + 0.3 * field(12), cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT
    )
    skin = np.log(skin_color(texture))
    detail = (np.log(np.maximum(moved, 4, dtype=np.float32)) - skin) * (1 + 0.1 * field(10))[..., None]
    for direction, strength in UNEVENNESS:
        detail += strength * (1.2 * field(8) + 0.6 * field(18) + 0.4 * field(36))[..., None] * np.array(direction)
    result = np.exp(skin + detail).clip(0, 255).astype(np.uint8)
    return as_jpeg(result, int(rng.integers(65, 96))) if rng.random() < 0.3 else result


if __name__ == "__main__":
    model = LocalModel.fit(map(faces, KINDS))
    SHIPPED.write_bytes(save({name: array.astype(np.float16) for name, array in vars(model).items()}))
