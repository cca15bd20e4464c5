"""The files of an asset: finding those that it refers to, hashing them, and saying what is wrong with them."""

import hashlib
import json
import re
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pedspec.backend.assets import fault, reading
from pedspec.backend.paths import user_text
from pedspec.model.spec import Asset

MOST_BYTES = 512 * 2**20
_URL = re.compile(r"[a-z][a-z0-9+.-]+:|[/\\]{2}", re.IGNORECASE)


def main_file(asset: Asset) -> Path:
    if asset.unset:
        raise fault(asset, asset.unset, "Set it, or correct `path`.")
    return Path(asset.path)


def read_bytes(asset: Asset, path: Path) -> bytes:
    if not path.is_file():
        raise fault(asset, f"there is no file {path}", "Put it there, or correct `path`.")
    if path.stat().st_size > MOST_BYTES:
        raise fault(asset, f"{path.name} is over {MOST_BYTES >> 20} MiB", "Export it smaller.")
    return path.read_bytes()


def read_words(asset: Asset, path: Path) -> list[list[str]]:
    """The words of each line of a text file, without comments and empty lines."""
    lines = map(str.split, user_text(read_bytes(asset, path), "replace").splitlines())
    return [words for words in lines if words and not words[0].startswith("#")]


def referred(asset: Asset, source: Path, name: str) -> Path:
    """The file that `source` calls `name`. It is always on this machine's disks."""
    if _URL.match(name):
        message = f"{source.name} refers to {name[:80]!r}, and pedspec fetches nothing"
        raise fault(asset, message, "Put that file beside it, and refer to it by its name.")
    return source.parent / name.replace("\\", "/")


def named_in(asset: Asset, source: Path, key: str) -> Path | None:
    """The file on the line that starts with `key`, in one of MakeHuman's files."""
    names = [" ".join(words[1:]) for words in read_words(asset, source) if words[0] == key]
    return referred(asset, source, names[0]) if names else None


def gltf_parts(asset: Asset) -> tuple[dict[str, Any], bytes]:
    """The document of a .gltf or .glb file, and the buffer that a .glb holds."""
    data = read_bytes(asset, main_file(asset))
    if data[:4] != b"glTF":
        return json.loads(data), b""
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[20:end]), data[end + 8 :]


def gltf_file(asset: Asset, uri: str) -> Path:
    return referred(asset, main_file(asset), unquote(uri))


def fingerprint(asset: Asset) -> str:
    """The SHA-256 of the hashes of the asset's file and of those that it draws on, in order."""
    with reading(asset):
        main = main_file(asset)
        hashes = hashlib.sha256(read_bytes(asset, main)).digest()
        for path in _references(asset, main):
            hashes += hashlib.sha256(read_bytes(asset, path) if path and path.is_file() else b"").digest()
    return hashlib.sha256(hashes).hexdigest()


def _references(asset: Asset, main: Path) -> list[Path | None]:
    if main.suffix.lower() in (".gltf", ".glb"):
        document, _ = gltf_parts(asset)
        uris = [entry.get("uri", "data:") for key in ("buffers", "images") for entry in document.get(key, ())]
        return [gltf_file(asset, uri) for uri in uris if not uri.startswith("data:")]
    if main.suffix.lower() == ".mhclo":
        material = named_in(asset, main, "material")
        texture = named_in(asset, material, "diffuseTexture") if material and material.is_file() else None
        return [named_in(asset, main, "obj_file"), material, texture]
    return []
