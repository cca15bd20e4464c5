"""Pictures as OpenGL textures."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import cv2
import moderngl

from pedspec.backend.rendering import texture_layers
from pedspec.model.arrays import Image
from pedspec.model.world import Pedestrian

Texture = moderngl.Texture | moderngl.TextureArray
Kind = TypeVar("Kind", bound=Texture)

_ATLAS_BYTES = 32 * 2**20


def street_texture(context: moderngl.Context) -> Texture:
    return _upload(context, texture_layers())


class Atlases:
    """The atlases of the people and the imported models drawn most recently, up to a fixed amount of memory."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._textures: OrderedDict[str, Texture] = OrderedDict()

    def of(self, pedestrian: Pedestrian) -> Texture:
        return self._kept(pedestrian.atlas_key, partial(self._filled, pedestrian.atlas))

    def of_model(self, key: str, pixels: Image) -> Texture:
        """As an array of one layer, so that it shares the street's shader."""
        return self._kept(key, lambda _: _upload(self._context, pixels[None]))

    def _kept(self, key: str, make: Callable[[list[Texture]], Texture]) -> Texture:
        if key not in self._textures:
            spares = []
            while sum(4 * texture.width * texture.height for texture in self._textures.values()) > _ATLAS_BYTES:
                spares.append(self._textures.popitem(last=False)[1])
            self._textures[key] = make(spares)
            for spare in spares:
                if spare is not self._textures[key]:
                    spare.release()
        self._textures.move_to_end(key)
        return self._textures[key]

    def _filled(self, atlas: Image, spares: list[Texture]) -> Texture:
        """On the CPU, OpenCV makes mipmaps many times faster than OpenGL, which is asked only to find room for them."""
        height, width, _ = atlas.shape
        texture = next((each for each in spares if each.size == (width, height)), None)
        if not isinstance(texture, moderngl.Texture):
            texture = _with_mipmaps(self._context.texture((width, height), 4))
            texture.repeat_x = texture.repeat_y = False
        pixels = cv2.cvtColor(atlas, cv2.COLOR_RGB2RGBA)
        for level in range(max(width, height).bit_length()):
            pixels = cv2.resize(pixels, (max(width >> level, 1), max(height >> level, 1)), interpolation=cv2.INTER_AREA)
            texture.write(pixels, level=level)
        return texture


def _upload(context: moderngl.Context, layers: Image) -> Texture:
    """From (layers, height, width, 3)."""
    count, height, width, _ = layers.shape
    rgba = cv2.cvtColor(layers.reshape(-1, width, 3), cv2.COLOR_RGB2RGBA)
    return _with_mipmaps(context.texture_array((width, height, count), 4, rgba))


def _with_mipmaps(texture: Kind) -> Kind:
    texture.build_mipmaps()
    # Supersampling hides the steps between levels, and blending two would add a tenth to a frame's time on the CPU.
    texture.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
    return texture
