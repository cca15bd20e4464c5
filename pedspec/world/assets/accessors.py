"""The numbers in a glTF file: its buffers, as plain, sparse or compressed arrays."""

import base64
from typing import Any

import numpy as np

from pedspec.backend.assets import fault
from pedspec.model.spec import Asset
from pedspec.world.assets.files import gltf_file, read_bytes

DRACO = "KHR_draco_mesh_compression"
MOST_TRIANGLES = 500_000
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

Entry = dict[str, Any]


class Accessors:
    def __init__(self, asset: Asset, document: Entry, binary: bytes) -> None:
        """`binary` is the buffer that a .glb holds."""
        self._asset, self._document = asset, document
        self._buffers = [self.bytes_at(entry["uri"]) if "uri" in entry else binary for entry in document["buffers"]]

    def bytes_at(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return read_bytes(self._asset, gltf_file(self._asset, uri))

    def view(self, index: int) -> memoryview:
        view = self._document["bufferViews"][index]
        return memoryview(self._buffers[view["buffer"]])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def array(self, index: int) -> Any:
        """(count, width)"""
        accessor = self._accessor(index)
        dtype, shape = _COMPONENTS[accessor["componentType"]], (accessor["count"], _WIDTHS[accessor["type"]])
        array = self._stored(accessor, dtype, shape) if "bufferView" in accessor else np.zeros(shape, dtype)
        if sparse := accessor.get("sparse"):
            rows = self._stored(
                sparse["indices"], _COMPONENTS[sparse["indices"]["componentType"]], (sparse["count"], 1)
            )
            array = array.copy()
            array[rows[:, 0]] = self._stored(sparse["values"], dtype, (sparse["count"], shape[1]))
        return _scaled(array, accessor)

    def vertices(self, primitive: Entry) -> dict[str, Any]:
        """Each of its attributes, (V, width), and its `indices` if it has them."""
        named = primitive["attributes"] | ({"indices": primitive["indices"]} if "indices" in primitive else {})
        draco, decoded = primitive.get("extensions", {}).get(DRACO), {}
        if draco and "bufferView" not in self._accessor(named["POSITION"]):  # some files hold a plain copy too
            decoded = self._decoded(draco, named)
        return decoded | {name: self.array(index) for name, index in named.items() if name not in decoded}

    def too_many_triangles(self) -> Exception:
        return fault(self._asset, f"it has over {MOST_TRIANGLES:,} triangles", "Export it with fewer.")

    def _accessor(self, index: int) -> Entry:
        accessor = self._document["accessors"][index]
        if accessor["count"] > 3 * MOST_TRIANGLES:
            raise self.too_many_triangles()
        return accessor

    def _stored(self, entry: Entry, dtype: str, shape: tuple[int, int]) -> Any:
        size = np.dtype(dtype).itemsize
        stride = self._document["bufferViews"][entry["bufferView"]].get("byteStride") or shape[1] * size
        return np.ndarray(shape, dtype, self.view(entry["bufferView"]), entry.get("byteOffset", 0), (stride, size))

    def _decoded(self, draco: Entry, named: dict[str, int]) -> dict[str, Any]:
        try:
            import DracoPy
        except ImportError:
            hint = "Install pedspec's `draco` extra, or `pip install DracoPy`."
            raise fault(self._asset, "its meshes are compressed with Draco", hint) from None
        try:
            mesh = DracoPy.decode(bytes(self.view(draco["bufferView"])))
        except (DracoPy.FileTypeException, DracoPy.EncodingFailedException) as error:
            raise ValueError(f"a Draco mesh is damaged: {error}") from None
        return {"indices": np.reshape(mesh.faces, (-1, 1))} | {
            name: _scaled(mesh.get_attribute_by_unique_id(number)["data"], self._accessor(named[name]))
            for name, number in draco["attributes"].items()
        }


def _scaled(array: Any, accessor: Entry) -> Any:
    whole = accessor.get("normalized") and array.dtype.kind in "iu"
    return np.maximum(array / np.iinfo(array.dtype).max, -1) if whole else array
