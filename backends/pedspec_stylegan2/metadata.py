"""A model folder's `model.json`: its terms, and where it comes from. Reading it imports nothing heavy."""

import json
from pathlib import Path
from typing import Any

import msgspec

from pedspec.errors import InputError

EMBEDDED = Path(__file__).parent / "embedded" / "model"
_FILE = "model.json"


class Metadata(msgspec.Struct, frozen=True):
    licence: str = "unknown"
    commercial_use: bool = False  # most generators of faces descend from FFHQ, which forbids it
    note: str = ""
    provenance: dict[str, Any] = msgspec.field(default_factory=dict)


def read_metadata(folder: Path) -> Metadata:
    path = folder / _FILE
    try:
        return msgspec.convert(json.loads(path.read_bytes()), Metadata)
    except OSError as error:
        raise InputError(
            f"{folder}: not a model folder: it has no {_FILE}. Make one from a generator with `pedspec textures fit`."
        ) from error
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}") from error


def write_metadata(folder: Path, metadata: Metadata) -> None:
    (folder / _FILE).write_bytes(msgspec.json.format(msgspec.json.encode(metadata)) + b"\n")
