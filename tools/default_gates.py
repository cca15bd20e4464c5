"""Make the local statistics that the default anomaly gate ships with: `python tools/default_gates.py`.

They come from painted faces alone. Photographs vary more than paintings, so each face is first given uneven light and
colour, another contrast and slightly displaced features.
"""

import cv2
import numpy as np
from safetensors.numpy import save_file

from pedspec.arrays import Floats, Image
from pedspec.people.face_layout import REGIONS, skin_color
from pedspec.streams import stream
from pedspec_painted.painter import paint
from pedspec_painted.population import balanced_identity
from pedspec_painted.shapes import blurred, resized
from pedspec_painted.traits import draw_traits
from pedspec_stylegan2.gates.local import SHIPPED, LocalModel
from pedspec_stylegan2.gates.view import SIZE

COUNT = 1920


def photographed(index: int) -> Image:
    rng = stream("default gates", index)
    texture = paint(draw_traits(balanced_identity(1000, index)), SIZE)
    face = np.zeros((SIZE, SIZE), np.float32)
    face[REGIONS["face"].slices(SIZE)] = 1
    face = 0.45 + 0.55 * blurred(face, 4)

    def field(cells: int, shared: float = 1.3) -> Floats:
        """Smooth noise, of which the two sides of the face share a part."""
        own, both = (resized(rng.standard_normal((cells, cells), np.float32), SIZE + 16, SIZE + 16) for _ in range(2))
        row, column = rng.integers(16, size=2)
        own, both = (noise[row : row + SIZE, column : column + SIZE] for noise in (own, both))
        return face * (own + shared * (both + both[:, ::-1]) / 2**0.5)

    columns, rows = np.meshgrid(*[np.arange(SIZE, dtype=np.float32)] * 2)
    moved = cv2.remap(
        texture, columns + 0.4 * field(12), rows + 0.4 * field(12), cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
    )
    skin = np.log(skin_color(texture))
    detail = (np.log(np.maximum(moved, 4, dtype=np.float32)) - skin) * (1 + 0.11 * field(10))[..., None]
    for direction, strength in (
        ((0.85, 1.05, 1.25), 0.014),
        ((1, 1, 1), 0.008),
        ((0.3, -0.6, -0.4), 0.008),
        ((0, 0, 1), 0.005),
    ):
        detail += strength * (field(8) + 0.6 * field(18) + 0.4 * field(36))[..., None] * np.array(direction)
    return np.exp(skin + detail).clip(0, 255).astype(np.uint8)


if __name__ == "__main__":
    model = LocalModel.fit(photographed(index) for index in range(COUNT))
    save_file({name: array.astype(np.float16) for name, array in vars(model).items()}, SHIPPED)
