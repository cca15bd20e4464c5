"""Pictures as OpenGL textures."""

from collections import OrderedDict

import cv2
import moderngl

from pedspec.arrays import Image
from pedspec.scene.materials import texture_layers
from pedspec.scene.world import Pedestrian

_ATLAS_BYTES = 64 * 2**20


def street_texture(context: moderngl.Context) -> moderngl.TextureArray:
    return _upload(context, texture_layers())


class Atlases:
    """The atlases of the people and the imported models drawn most recently, up to a fixed amount of memory."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._textures: OrderedDict[str, moderngl.TextureArray] = OrderedDict()

    def of(self, pedestrian: Pedestrian) -> moderngl.TextureArray:
        """As an array of one layer, so that people and streets share a shader."""
        return self.kept(pedestrian.atlas_key, pedestrian.atlas, repeats=False)

    def kept(self, key: str, pixels: Image, repeats: bool = True) -> moderngl.TextureArray:
        if key not in self._textures:
            while sum(4 * texture.width * texture.height for texture in self._textures.values()) > _ATLAS_BYTES:
                self._textures.popitem(last=False)[1].release()
            texture = _upload(self._context, pixels[None])
            texture.repeat_x = texture.repeat_y = repeats
            self._textures[key] = texture
        self._textures.move_to_end(key)
        return self._textures[key]


def _upload(context: moderngl.Context, layers: Image) -> moderngl.TextureArray:
    """From (layers, height, width, 3)."""
    count, height, width, _ = layers.shape
    rgba = cv2.cvtColor(layers.reshape(-1, width, 3), cv2.COLOR_RGB2RGBA)
    texture = context.texture_array((width, height, count), 4, rgba)
    texture.build_mipmaps()
    # Supersampling hides the steps between levels, and blending two would add a tenth to a frame's time on the CPU.
    texture.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
    return texture
