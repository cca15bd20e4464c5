"""MakeHuman's clothes, shoes, hair, eyebrows, eyelashes and eyes: .mhclo, with its .obj and .mhmat."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pedspec.backend.assets import fault
from pedspec.model.arrays import Floats, Image, Ints
from pedspec.model.color import linear_from_srgb, tint
from pedspec.model.spec import Asset
from pedspec.model.surface import decode_picture, texels_at
from pedspec.world.assets.files import main_file, named_in, read_bytes, read_words
from pedspec.world.assets.skin import like_any_skin

BASE_VERTICES = 19_158
_ANATOMY = range(15_128, 15_328)
_MOST_SKIN_COLORED = 0.8
HAIRY = ("hair", "eyebrows", "eyelashes")


@dataclass(frozen=True, eq=False)
class Wearable:
    """Each vertex is tied to three of the base mesh hm08, whose axes are x left, y up and z ahead."""

    anchors: Ints  # (V, 3)
    shares: Floats  # (V, 3); some are negative
    offsets: Floats  # (V, 3)
    rulers: dict[int, tuple[int, int, float]]  # by axis: two base vertices, and their distance when the offsets held
    uvs: Floats  # (V, 2)
    triangles: Ints
    color: Floats  # (3,) linear
    picture: Image | None  # RGBA
    transparent: bool

    def fit(self, base: Floats, looseness: float = 1.0) -> Floats:
        """(V, 3) on a shape of the base mesh, in its decimetres."""
        scale = np.full(3, looseness)
        for axis, (first, second, distance) in self.rulers.items():
            scale[axis] *= abs(base[first, axis] - base[second, axis]) / distance
        return np.einsum("vk,vki->vi", self.shares, base[self.anchors]) + self.offsets * scale


def read_wearable(asset: Asset) -> Wearable:
    main = main_file(asset)
    rows, rulers, section = [], {}, ""
    for word, *rest in read_words(asset, main):
        if word in ("verts", "delete_verts", "weights"):
            section = word
        elif word == "basemesh" and rest != ["hm08"]:
            raise fault(asset, f"it is made for the base mesh {' '.join(rest)}", "Use one that is made for hm08.")
        elif word in ("x_scale", "y_scale", "z_scale"):
            rulers["xyz".index(word[0])] = int(rest[0]), int(rest[1]), float(rest[2])
        elif section == "verts" and word.isdigit():
            rows.append([word, *rest, 0, 0, 0][:9] if rest else [word, word, word, 1, 0, 0, 0, 0, 0])
    ties = np.asarray_chkfinite(rows, float)
    if not rows or max([ties[:, :3].max(), *(max(ruler[:2]) for ruler in rulers.values())]) >= BASE_VERTICES:
        raise ValueError("its `verts` do not name vertices of hm08")
    mesh = named_in(asset, main, "obj_file")
    if mesh is None:
        raise ValueError("it has no `obj_file` line")
    vertices, uvs, triangles = _read_mesh(asset, mesh, len(ties))
    ties = ties[vertices]
    color, picture, transparent = _read_material(asset, named_in(asset, main, "material"))
    anchors = ties[:, :3].astype(int)
    if np.isin(anchors, _ANATOMY).any():
        raise fault(asset, "it is tied to the base mesh's anatomy, which no figure has", "Remove it from `assets`.")
    texels = np.full((1, 1, 3), 255) if picture is None else picture[..., :3]
    colors = tint(texels_at(texels, uvs[triangles].mean(axis=1)), color)
    if asset.kind == "clothes" and like_any_skin(colors).mean() > _MOST_SKIN_COLORED:
        raise fault(asset, "it has the colour of skin, so its wearer could look undressed", "Give it another colour.")
    return Wearable(anchors, ties[:, 3:6], ties[:, 6:], rulers, uvs, triangles, color, picture, transparent)


def _read_mesh(asset: Asset, path: Path, count: int) -> tuple[Ints, Floats, Ints]:
    """Vertices are split along the texture's seams: each one's number in the file, its coordinates, the triangles."""
    lines = read_words(asset, path)
    if (found := sum(words[0] == "v" for words in lines)) != count:
        raise ValueError(f"it ties {count} vertices to the body, and {path.name} has {found}")
    uvs = np.array([(0.5, 0.5), *(words[1:3] for words in lines if words[0] == "vt")], float)
    faces = [[f"{corner}/".split("/")[:2] for corner in words[1:]] for words in lines if words[0] == "f"]
    corners = [
        (int(vertex) - 1, int(uv or 0))
        for face in faces
        for fan in range(1, len(face) - 1)
        for vertex, uv in (face[0], face[fan], face[fan + 1])
    ]
    pairs, triangles = np.unique(corners, axis=0, return_inverse=True)
    return pairs[:, 0], uvs[pairs[:, 1]] * (1, -1) + (0, 1), triangles.reshape(-1, 3)


def _read_material(asset: Asset, path: Path | None) -> tuple[Floats, Image | None, bool]:
    # Hair can do without a texture, since it takes its wearer's colour.
    optional = asset.plain or asset.kind == "hair"
    found = path is not None and path.is_file()
    keys = {words[0]: words[1:] for words in read_words(asset, path)} if path and found else {}
    texture = named_in(asset, path, "diffuseTexture") if path and found else path
    if texture and not texture.is_file() and not optional:
        hint = "Put it there, or give the asset `plain: true` for a plain colour."
        raise fault(asset, f"its {'texture' if found else 'material'} {texture} is missing", hint)
    usable = texture and texture.is_file() and not asset.plain
    picture = decode_picture(read_bytes(asset, texture)) if texture and usable else None
    color = linear_from_srgb(255 * np.array(keys.get("diffuseColor", (0.5, 0.5, 0.5))[:3], float).clip(0, 1))
    return color, picture, keys.get("transparent", [""])[0].lower() == "true"
