"""Pictures as OpenGL textures."""

import math
from collections import OrderedDict, defaultdict
from typing import TypeVar

import cv2
import moderngl
from cv2.typing import MatLike

from pedspec.backend.rendering import texture_layers
from pedspec.model.arrays import Image
from pedspec.model.world import Pedestrian

Texture = moderngl.Texture | moderngl.TextureArray
Kind = TypeVar("Kind", bound=Texture)

_ATLAS_BYTES, _MOST_KEPT = 5 * 2**20, 48  # of each size
_MODEL_BYTES = 24 * 2**20
_COARSEST_TEXELS = 16
_ATLAS_SPAN_M = 3.0  # of skin or cloth along a whole side, where an atlas is coarsest


def street_texture(context: moderngl.Context) -> Texture:
    return _upload(context, texture_layers())


class Atlases:
    """The textures of the people and the imported models drawn most recently, up to a fixed amount of memory."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._people: dict[tuple[int, int], OrderedDict[str, moderngl.Texture]] = defaultdict(OrderedDict)  # by size
        self._models: OrderedDict[str, Texture] = OrderedDict()

    def of(self, pedestrian: Pedestrian, samples_a_metre: float) -> Texture:
        """Without the levels that are too fine to show from this far.

        Making a texture takes ten times as long as filling one, so the oldest of its size is filled again.
        """
        height, width, _ = pedestrian.atlas.shape
        finest = int(math.log2(min(max(max(height, width) / (_ATLAS_SPAN_M * samples_a_metre), 1), 4)))
        size, key = (max(width >> finest, 1), max(height >> finest, 1)), f"{pedestrian.atlas_key}/{finest}"
        kept = self._people[size]
        if key not in kept:
            full = len(kept) >= _MOST_KEPT or 4 * math.prod(size) * len(kept) > _ATLAS_BYTES
            texture = kept.popitem(last=False)[1] if full else self._empty(size)
            _fill(texture, pedestrian.atlas, finest)
            kept[key] = texture
        kept.move_to_end(key)
        return kept[key]

    def of_model(self, key: str, pixels: Image) -> Texture:
        """As an array of one layer, so that it shares the street's shader."""
        if key not in self._models:
            while sum(4 * each.width * each.height for each in self._models.values()) > _MODEL_BYTES:
                self._models.popitem(last=False)[1].release()
            self._models[key] = _upload(self._context, pixels[None])
        self._models.move_to_end(key)
        return self._models[key]

    def _empty(self, size: tuple[int, int]) -> moderngl.Texture:
        texture = _with_mipmaps(self._context.texture(size, 4), _coarsest(size))
        texture.repeat_x = texture.repeat_y = False
        return texture


def _coarsest(size: tuple[int, int]) -> int:
    """The last level of an atlas. In those after it, skin and clothes would run together."""
    return max(max(size) // _COARSEST_TEXELS, 1).bit_length() - 1


def _fill(texture: moderngl.Texture, atlas: Image, finest: int) -> None:
    """On the CPU, OpenCV makes mipmaps many times faster than OpenGL, which is asked only to find room for them."""
    pixels: MatLike = atlas
    for _ in range(finest):
        pixels = _halved(pixels)
    pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    texture.write(pixels)
    for level in range(_coarsest(texture.size)):
        pixels = _halved(pixels)
        texture.write(pixels, level=level + 1)


def _halved(pixels: MatLike) -> MatLike:
    height, width, _ = pixels.shape
    return cv2.resize(pixels, (max(width // 2, 1), max(height // 2, 1)), interpolation=cv2.INTER_AREA)


def _upload(context: moderngl.Context, layers: Image) -> Texture:
    """From (layers, height, width, 3)."""
    count, height, width, _ = layers.shape
    rgba = cv2.cvtColor(layers.reshape(-1, width, 3), cv2.COLOR_RGB2RGBA)
    return _with_mipmaps(context.texture_array((width, height, count), 4, rgba))


def _with_mipmaps(texture: Kind, coarsest: int = 1000) -> Kind:
    texture.build_mipmaps(0, coarsest)
    # Supersampling hides the steps between levels, and blending two would add a tenth to a frame's time on the CPU.
    texture.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
    return texture
