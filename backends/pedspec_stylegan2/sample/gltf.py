"""A dressed, rigged figure as one binary glTF 2.0 file, for other simulators."""

import json
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pedspec.backend.codecs import encode_image
from pedspec.model.figure import Figure, Level, Skeleton
from pedspec.model.materials import MATERIALS

# glTF's x is the figure's left, y is up and z is ahead. That is a rotation, so triangles keep their winding.
_GLTF_AXES = [1, 2, 0]
_COMPONENTS = {"|u1": 5121, "<u2": 5123, "<f4": 5126}
_TYPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
_VERTICES, _INDICES = 34962, 34963  # glTF's codes, which are OpenGL's
_LINEAR, _TRILINEAR, _CLAMP = 9729, 9987, 33071


class _Buffer:
    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[dict[str, Any]] = []
        self.accessors: list[dict[str, Any]] = []

    def view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.views.append(view | ({"target": target} if target else {}))
        self.data += data + bytes(-len(data) % 4)
        return len(self.views) - 1

    def accessor(self, array: NDArray[Any], target: int | None = None, **fields: Any) -> int:
        kind = {"componentType": _COMPONENTS[array.dtype.str], "type": _TYPES[array.shape[1:]]}
        self.accessors.append({"bufferView": self.view(array.tobytes(), target), "count": len(array), **kind, **fields})
        return len(self.accessors) - 1


def figure_glb(figure: Figure, name: str, extras: Mapping[str, Any]) -> bytes:
    """The finest level of detail at rest, in metres. `extras` are kept on the mesh's node."""
    buffer, level, skeleton = _Buffer(), figure.levels[0], figure.skeleton
    attributes = _attributes(buffer, level)
    material_of_triangle = level.materials[level.triangles[:, 0]]
    used = np.unique(material_of_triangle).tolist()
    indices = [level.triangles[material_of_triangle == row].astype("<u2").ravel() for row in used]
    primitives = [
        {"attributes": attributes, "indices": buffer.accessor(corners, _INDICES), "material": number}
        for number, corners in enumerate(indices)
    ]
    # At rest no bone is turned. glTF stores matrices column by column, so the translation is the last row here.
    inverse_binds = np.tile(np.eye(4, dtype="<f4"), (len(skeleton.names), 1, 1))
    inverse_binds[:, 3, :3] = -skeleton.joints[:, _GLTF_AXES]
    bones = list(range(len(skeleton.names)))
    document = {
        "asset": {"version": "2.0", "generator": "pedspec"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(bones)]}],
        "nodes": [*_bone_nodes(skeleton), {"name": name, "mesh": 0, "skin": 0, "extras": dict(extras)}],
        "skins": [{"joints": bones, "skeleton": 0, "inverseBindMatrices": buffer.accessor(inverse_binds)}],
        "meshes": [{"name": name, "primitives": primitives}],
        "materials": [_material(row) for row in used],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"magFilter": _LINEAR, "minFilter": _TRILINEAR, "wrapS": _CLAMP, "wrapT": _CLAMP}],
        "images": [{"mimeType": "image/png", "bufferView": buffer.view(encode_image(figure.atlas, ".png"))}],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer.data), b"BIN")
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(buffer.data)) + chunks + buffer.data


def _attributes(buffer: _Buffer, level: Level) -> dict[str, int]:
    mesh = level.mesh
    positions = mesh.positions[:, _GLTF_AXES].astype("<f4")
    return {
        "POSITION": buffer.accessor(positions, _VERTICES, min=positions.min(0).tolist(), max=positions.max(0).tolist()),
        "NORMAL": buffer.accessor(mesh.normals[:, _GLTF_AXES].astype("<f4"), _VERTICES),
        "TEXCOORD_0": buffer.accessor(mesh.uvs.astype("<f4"), _VERTICES),
        "COLOR_0": buffer.accessor(mesh.colors.astype("<f4"), _VERTICES),
        # glTF asks for joint 0 wherever the weight is 0.
        "JOINTS_0": buffer.accessor(level.bones * (level.weights > 0), _VERTICES),
        "WEIGHTS_0": buffer.accessor((level.weights / 255).astype("<f4"), _VERTICES),
    }


def _bone_nodes(skeleton: Skeleton) -> list[dict[str, Any]]:
    joints = skeleton.joints[:, _GLTF_AXES]
    nodes: list[dict[str, Any]] = []
    for bone, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        nodes.append({"name": name, "translation": (joints[bone] - (joints[parent] if parent >= 0 else 0)).tolist()})
        if parent >= 0:
            nodes[parent].setdefault("children", []).append(bone)
    return nodes


def _material(row: int) -> dict[str, Any]:
    material = MATERIALS[row]
    finish = {"metallicFactor": material.metallic, "roughnessFactor": material.roughness}
    return {"name": material.name, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, **finish}}
