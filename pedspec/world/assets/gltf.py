"""glTF 2.0 and GLB to surfaces, in the file's own axes and units."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pedspec.backend.assets import fault
from pedspec.model.arrays import Floats, Image, Ints
from pedspec.model.geometry import unit
from pedspec.model.spec import Asset
from pedspec.model.surface import Surface, cut_out, decode_picture, smooth_normals, two_sided
from pedspec.world.assets.accessors import DRACO, MOST_TRIANGLES, Accessors, Entry
from pedspec.world.assets.files import gltf_file, gltf_parts

_INSTANCING, _VISIBILITY = "EXT_mesh_gpu_instancing", "KHR_node_visibility"
# Each extension that a file may require starts with one of these. Textures are checked when they are used.
_UNDERSTOOD = (
    *("KHR_materials_", "KHR_lights_", "KHR_texture_", "EXT_texture_", "MSFT_texture_"),
    *("KHR_mesh_quantization", DRACO, _INSTANCING, _VISIBILITY),
)
_TRIANGLES, _STRIP = 4, 5  # lower modes are points and lines, and 6 is a fan
_INVISIBLE = 0.02  # the opacity of a collision box. Glass has more, and is drawn opaque


class Gltf:
    def __init__(self, asset: Asset) -> None:
        self._asset = asset
        self._document, binary = gltf_parts(asset)
        for extension in self._document.get("extensionsRequired", ()):
            if not extension.startswith(_UNDERSTOOD):
                raise fault(asset, f"it needs the extension {extension}", "Export it without that, or with Draco.")
        self._accessors = Accessors(asset, self._document, binary)
        self._pictures: dict[int, Image] = {}
        self._triangles = 0
        self.nodes: list[Entry] = self._document["nodes"]
        self.parents = {child: index for index, node in enumerate(self.nodes) for child in node.get("children", ())}
        scenes = self._document.get("scenes")
        roots = [index for index in range(len(self.nodes)) if index not in self.parents]
        waiting = [(root, np.eye(4)) for root in (scenes[self._document.get("scene", 0)]["nodes"] if scenes else roots)]
        self.scene_from_node: dict[int, Floats] = {}  # parents first
        self._hidden: set[int] = set()
        while waiting:
            index, above = waiting.pop()
            if index in self.scene_from_node:
                raise ValueError(f"node {index} has two parents")
            self.scene_from_node[index] = matrix = above @ _matrix(self.nodes[index])
            if self.parents.get(index) in self._hidden or not _extension(self.nodes[index], _VISIBILITY).get(
                "visible", True
            ):
                self._hidden.add(index)
            waiting += [(child, matrix) for child in self.nodes[index].get("children", ())]

    @property
    def bones(self) -> list[int]:
        """The nodes that move a skin, parents first."""
        joints = {joint for skin in self._document.get("skins", ()) for joint in skin["joints"]}
        return [index for index in self.scene_from_node if index in joints]

    def surfaces(self, shares: Floats | None = None) -> Iterator[Surface]:
        """Each primitive as the scene poses it. `shares`, (nodes, B), turns the nodes that move it into weights."""
        shares = np.zeros((len(self.nodes), 0)) if shares is None else shares
        for index in self.scene_from_node:
            node = self.nodes[index]
            if "mesh" not in node or index in self._hidden:
                continue
            mesh = self._document["meshes"][node["mesh"]]
            for primitive in mesh["primitives"]:
                if primitive.get("mode", _TRIANGLES) < _TRIANGLES or "POSITION" not in primitive["attributes"]:
                    continue
                vertices = self._morphed(primitive, node.get("weights", mesh.get("weights", ())))
                for matrix in self._placements(index):
                    posed = self._posed(index, matrix, vertices, primitive.get("mode", _TRIANGLES), shares)
                    if len((surface := self._painted(posed, vertices, primitive)).triangles):
                        yield surface

    def _morphed(self, primitive: Entry, weights: list[float]) -> dict[str, Any]:
        vertices = self._accessors.vertices(primitive)
        for target, weight in zip(primitive.get("targets", ()), weights, strict=False):
            for name in target.keys() & vertices.keys() & {"POSITION", "NORMAL"} if weight else ():
                vertices[name] = vertices[name] + weight * self._accessors.array(target[name]).astype(float)
        return vertices

    def _placements(self, index: int) -> Iterator[Floats]:
        """(4, 4) for each copy of a node's mesh."""
        attributes = _extension(self.nodes[index], _INSTANCING).get("attributes", {})
        columns = {name.lower(): self._accessors.array(accessor) for name, accessor in attributes.items()}
        for row in zip(*columns.values(), strict=True) if columns else [()]:
            yield self.scene_from_node[index] @ _matrix(dict(zip(columns, row, strict=True)))

    def _posed(self, index: int, matrix: Floats, vertices: dict[str, Any], mode: int, shares: Floats) -> Surface:
        node, count = self.nodes[index], len(vertices["POSITION"])
        corners = vertices["indices"][:, 0] if "indices" in vertices else np.arange(count)
        triangles = _triangles(corners.astype(np.int64), mode)
        self._triangles += len(triangles)
        if self._triangles > MOST_TRIANGLES:
            raise self._accessors.too_many_triangles()
        if "skin" in node and "JOINTS_0" in vertices:
            skin = self._document["skins"][node["skin"]]
            matrices = np.array([self.scene_from_node[joint] for joint in skin["joints"]])
            if "inverseBindMatrices" in skin:
                matrices = matrices @ self._accessors.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(
                    1, 2
                )
            joints, pulls = (
                np.hstack([vertices[name] for name in sorted(vertices) if name.startswith(kind)])
                for kind in ("JOINTS_", "WEIGHTS_")
            )
            pulls = pulls / np.maximum(pulls.sum(axis=1, keepdims=True), 1e-9)
            matrices = np.einsum("vk,vkij->vij", pulls, matrices[joints])
            weights = np.einsum("vk,vkb->vb", pulls, shares[skin["joints"]][joints])
        else:
            matrices, weights = matrix[None], np.tile(shares[index], (count, 1))
        linear = matrices[:, :3, :3]
        positions = (linear @ vertices["POSITION"][..., None])[..., 0] + matrices[:, :3, 3]
        if not np.isfinite(positions).all():
            raise ValueError("a vertex is not a number")
        mirrored = np.linalg.det(linear[0]) < 0
        triangles = triangles[:, ::-1] if mirrored else triangles
        if "NORMAL" in vertices:
            # Cofactors keep a normal square to a stretched surface, and exist for a flattened one too.
            cofactors = np.cross(np.roll(linear, -1, axis=1), np.roll(linear, -2, axis=1))
            cofactors *= (-1 if mirrored else 1) / np.abs(cofactors).max(initial=1e-300)
            normals = unit((cofactors @ vertices["NORMAL"][..., None])[..., 0])
        else:
            normals = smooth_normals(positions, triangles)
        colors = vertices["COLOR_0"][:, :3] if "COLOR_0" in vertices else np.ones((count, 3))
        return Surface(positions, normals, np.zeros((count, 2)), colors, weights, triangles)

    def _painted(self, surface: Surface, vertices: dict[str, Any], primitive: Entry) -> Surface:
        material = self._document["materials"][primitive["material"]] if "material" in primitive else {}
        (*color, opacity), texture = _base_color(material)
        mode, cutoff = material.get("alphaMode", "OPAQUE"), material.get("alphaCutoff", 0.5)
        if opacity < {"OPAQUE": 0, "MASK": cutoff}.get(mode, _INVISIBLE):
            return surface.keeping(surface.triangles[:0])
        surface = replace(surface, colors=surface.colors * color)
        transform = _extension(texture, "KHR_texture_transform")
        uvs = vertices.get(f"TEXCOORD_{transform.get('texCoord', texture.get('texCoord', 0))}")
        if texture and uvs is not None and not self._asset.plain:
            picture = self._picture(self._document["textures"][texture["index"]])
            surface = replace(surface, uvs=_transformed(uvs, transform), picture=picture[..., :3])
            if mode != "OPAQUE":
                surface = cut_out(surface, picture[..., 3], cutoff)
        surface = surface.keeping(surface.triangles)
        return two_sided(surface) if material.get("doubleSided") else surface

    def _picture(self, texture: Entry) -> Image:
        instead = "" if self._asset.kind == "body" else ", or give the asset `plain: true` for plain colours"
        if (index := texture.get("source", _extension(texture, "EXT_texture_webp").get("source"))) is None:
            message = f"a texture needs the extension {next(iter(texture['extensions']))}"
            raise fault(self._asset, message, f"Export it with PNG, JPEG or WebP{instead}.")
        if index not in self._pictures:
            image = self._document["images"][index]
            uri = image.get("uri", "data:")
            if not uri.startswith("data:") and not (path := gltf_file(self._asset, uri)).is_file():
                raise fault(self._asset, f"its texture {path} is missing", f"Put it there{instead}.")
            data = self._accessors.bytes_at(uri) if "uri" in image else self._accessors.view(image["bufferView"])
            self._pictures[index] = decode_picture(bytes(data))
        return self._pictures[index]


def _extension(entry: Entry, name: str) -> Entry:
    return entry.get("extensions", {}).get(name, {})


def _base_color(material: Entry) -> tuple[list[float], Entry]:
    """Its linear RGBA factor, and its texture or nothing."""
    if glossy := _extension(material, "KHR_materials_pbrSpecularGlossiness"):
        factor, texture = glossy.get("diffuseFactor", [1, 1, 1, 1]), glossy.get("diffuseTexture", {})
        if not any(factor[:3]):  # a metal, whose colour is that of its reflections
            return [*glossy.get("specularFactor", [1, 1, 1]), factor[3]], glossy.get("specularGlossinessTexture", {})
        return factor, texture
    finish = material.get("pbrMetallicRoughness", {})
    factor = finish.get("baseColorFactor", [1, 1, 1, 1])
    if not any(factor[:3]) and "emissiveTexture" in material:  # a scan, whose light is in its texture
        return [*material.get("emissiveFactor", [0, 0, 0]), factor[3]], material["emissiveTexture"]
    return factor, finish.get("baseColorTexture", {})


def _matrix(node: Entry) -> Floats:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix = np.eye(4)
    quaternion = unit(np.array(node.get("rotation", (0, 0, 0, 1)), float))
    cross = np.cross(np.eye(3), quaternion[:3])
    matrix[:3, :3] = (np.eye(3) + 2 * quaternion[3] * cross + 2 * cross @ cross) * node.get("scale", (1, 1, 1))
    matrix[:3, 3] = node.get("translation", (0, 0, 0))
    return matrix


def _triangles(corners: Ints, mode: int) -> Ints:
    if mode == _TRIANGLES:
        return corners.reshape(-1, 3)
    first = np.arange(len(corners) - 2)
    odd = first % 2
    rows = (first, first + 1 + odd, first + 2 - odd) if mode == _STRIP else (0 * first, first + 1, first + 2)
    return corners[np.column_stack(rows)]


def _transformed(uvs: Floats, transform: Entry) -> Floats:
    cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    return uvs * np.array(transform.get("scale", (1, 1)), float) @ np.array([[cos, -sin], [sin, cos]]) + transform.get(
        "offset", (0, 0)
    )
