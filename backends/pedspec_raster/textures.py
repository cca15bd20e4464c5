"""Pictures as OpenGL textures."""

from collections import OrderedDict

import cv2
import moderngl
import numpy as np

from pedspec.arrays import Image
from pedspec.scene.materials import texture_layers
from pedspec.scene.world import Pedestrian

_ATLAS_BYTES = 64 * 2**20


def street_texture(context: moderngl.Context) -> moderngl.TextureArray:
    layers = texture_layers()
    count, height, width, _ = layers.shape
    texture = context.texture_array((width, height, count), 4, _rgba(layers.reshape(-1, width, 3)))
    texture.build_mipmaps()
    return texture


class Atlases:
    """The atlases of the people drawn most recently, up to a fixed amount of memory."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._textures: OrderedDict[str, moderngl.TextureArray] = OrderedDict()

    def of(self, pedestrian: Pedestrian) -> moderngl.TextureArray:
        """As an array of one layer, so that people and streets share a shader."""
        key = pedestrian.atlas_key
        if key not in self._textures:
            while sum(4 * texture.width * texture.height for texture in self._textures.values()) > _ATLAS_BYTES:
                self._textures.popitem(last=False)[1].release()
            height, width, _ = pedestrian.atlas.shape
            texture = self._context.texture_array((width, height, 1), 4, _rgba(pedestrian.atlas))
            texture.build_mipmaps()
            texture.repeat_x = texture.repeat_y = False
            self._textures[key] = texture
        self._textures.move_to_end(key)
        return self._textures[key]


def _rgba(picture: Image) -> Image:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA), np.uint8)
