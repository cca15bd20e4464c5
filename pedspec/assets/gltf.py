"""glTF 2.0 and GLB to surfaces, in the file's own axes and units."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pedspec.arrays import Floats, Image, Ints
from pedspec.assets.files import fault, gltf_file, gltf_parts, read_bytes
from pedspec.assets.surface import Surface, cut_out, decode_picture, smooth_normals, two_sided, unit
from pedspec.spec.model import Asset

MOST_TRIANGLES = 500_000
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_UNDERSTOOD = ("KHR_materials_", "KHR_texture_transform", "KHR_mesh_quantization", "KHR_lights_")
_TRIANGLES, _STRIP = 4, 5  # lower modes are points and lines, and 6 is a fan

Entry = dict[str, Any]


class Gltf:
    def __init__(self, asset: Asset) -> None:
        self._asset = asset
        self._document, binary = gltf_parts(asset)
        for extension in self._document.get("extensionsRequired", ()):
            if not extension.startswith(_UNDERSTOOD):
                raise fault(asset, f"it needs the extension {extension}", "Export it without compression.")
        self._buffers = [self._bytes(entry["uri"]) if "uri" in entry else binary for entry in self._document["buffers"]]
        self._pictures: dict[int, Image] = {}
        self._triangles = 0
        self.nodes: list[Entry] = self._document["nodes"]
        self.parents = {child: index for index, node in enumerate(self.nodes) for child in node.get("children", ())}
        scenes = self._document.get("scenes")
        roots = [index for index in range(len(self.nodes)) if index not in self.parents]
        waiting = [(root, np.eye(4)) for root in (scenes[self._document.get("scene", 0)]["nodes"] if scenes else roots)]
        self.scene_from_node: dict[int, Floats] = {}  # parents first
        while waiting:
            index, above = waiting.pop()
            if index in self.scene_from_node:
                raise ValueError(f"node {index} has two parents")
            self.scene_from_node[index] = matrix = above @ _matrix(self.nodes[index])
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
            for primitive in self._document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
                if primitive.get("mode", _TRIANGLES) >= _TRIANGLES:
                    surface = self._painted(self._posed(index, primitive, shares), primitive)
                    if len(surface.triangles):
                        yield surface

    def _posed(self, index: int, primitive: Entry, shares: Floats) -> Surface:
        attributes, node = primitive["attributes"], self.nodes[index]
        positions = self._array(attributes["POSITION"]).astype(float)
        count = len(positions)
        corners = self._array(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(count)
        triangles = _triangles(corners.astype(np.int64), primitive.get("mode", _TRIANGLES))
        self._triangles += len(triangles)
        if self._triangles > MOST_TRIANGLES:
            raise fault(self._asset, f"it has over {MOST_TRIANGLES:,} triangles", "Export it with fewer.")
        if "skin" in node and "JOINTS_0" in attributes:
            skin = self._document["skins"][node["skin"]]
            matrices = np.array([self.scene_from_node[joint] for joint in skin["joints"]])
            if "inverseBindMatrices" in skin:
                matrices = matrices @ self._array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
            joints, pulls = self._array(attributes["JOINTS_0"]), self._array(attributes["WEIGHTS_0"])
            pulls = pulls / np.maximum(pulls.sum(axis=1, keepdims=True), 1e-9)
            matrices = np.einsum("vk,vkij->vij", pulls, matrices[joints])
            weights = np.einsum("vk,vkb->vb", pulls, shares[skin["joints"]][joints])
        else:
            matrices, weights = self.scene_from_node[index][None], np.tile(shares[index], (count, 1))
        linear = matrices[:, :3, :3]
        positions = (linear @ positions[..., None])[..., 0] + matrices[:, :3, 3]
        if not np.isfinite(positions).all():
            raise ValueError("a vertex is not a number")
        if np.linalg.det(linear[0]) < 0:
            triangles = triangles[:, ::-1]
        if "NORMAL" in attributes:
            normals = unit((linear @ self._array(attributes["NORMAL"])[..., None])[..., 0])
        else:
            normals = smooth_normals(positions, triangles)
        colors = self._array(attributes["COLOR_0"])[:, :3] if "COLOR_0" in attributes else np.ones((count, 3))
        return Surface(positions, normals, np.zeros((count, 2)), colors, weights, triangles)

    def _painted(self, surface: Surface, primitive: Entry) -> Surface:
        material = self._document["materials"][primitive["material"]] if "material" in primitive else {}
        finish = material.get("pbrMetallicRoughness", {})
        surface = replace(surface, colors=surface.colors * finish.get("baseColorFactor", [1, 1, 1])[:3])
        texture = finish.get("baseColorTexture", {})
        coordinates = primitive["attributes"].get(f"TEXCOORD_{texture.get('texCoord', 0)}")
        if texture and coordinates is not None and not self._asset.plain:
            picture = self._picture(self._document["textures"][texture["index"]]["source"])
            surface = replace(surface, uvs=_transformed(self._array(coordinates), texture), picture=picture[..., :3])
            if material.get("alphaMode", "OPAQUE") != "OPAQUE":
                surface = cut_out(surface, picture[..., 3], material.get("alphaCutoff", 0.5))
        surface = surface.keeping(surface.triangles)
        return two_sided(surface) if material.get("doubleSided") else surface

    def _picture(self, index: int) -> Image:
        if index not in self._pictures:
            image = self._document["images"][index]
            uri = image.get("uri", "data:")
            if not uri.startswith("data:") and not (path := gltf_file(self._asset, uri)).is_file():
                instead = "" if self._asset.kind == "body" else ", or give the asset `plain: true` for plain colours"
                raise fault(self._asset, f"its texture {path} is missing", f"Put it there{instead}.")
            data = self._bytes(uri) if "uri" in image else bytes(self._view(image["bufferView"]))
            self._pictures[index] = decode_picture(data)
        return self._pictures[index]

    def _bytes(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return read_bytes(self._asset, gltf_file(self._asset, uri))

    def _view(self, index: int) -> memoryview:
        view = self._document["bufferViews"][index]
        return memoryview(self._buffers[view["buffer"]])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def _array(self, index: int) -> Any:
        """(count, width)"""
        accessor = self._document["accessors"][index]
        if "sparse" in accessor:
            raise fault(self._asset, "it has sparse accessors", "Export it without them.")
        dtype, width = np.dtype(_COMPONENTS[accessor["componentType"]]), _WIDTHS[accessor["type"]]
        stride = self._document["bufferViews"][accessor["bufferView"]].get("byteStride") or width * dtype.itemsize
        data, offset = self._view(accessor["bufferView"]), accessor.get("byteOffset", 0)
        array: Any = np.ndarray((accessor["count"], width), dtype, data, offset, (stride, dtype.itemsize))
        return array / np.iinfo(dtype).max if accessor.get("normalized") else array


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


def _transformed(uvs: Floats, texture: Entry) -> Floats:
    transform = texture.get("extensions", {}).get("KHR_texture_transform", {})
    cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    return uvs * transform.get("scale", (1, 1)) @ np.array([[cos, -sin], [sin, cos]]) + transform.get("offset", (0, 0))
