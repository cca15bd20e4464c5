"""A model folder's `model.json`: its terms, and where it comes from. Reading it imports nothing heavy."""

import json
from pathlib import Path
from typing import Any

import msgspec

from pedspec.errors import InputError

EMBEDDED = Path(__file__).parent / "embedded" / "model"
CARD = "model.json"


class Card(msgspec.Struct, frozen=True):
    licence: str = "unknown"
    commercial_use: bool = False  # most generators of faces descend from FFHQ, which forbids it
    note: str = ""
    provenance: dict[str, Any] = msgspec.field(default_factory=dict)


def read_card(folder: Path) -> Card:
    path = folder / CARD
    try:
        return msgspec.convert(json.loads(path.read_bytes()), Card)
    except OSError as error:
        raise InputError(
            f"{folder}: not a model folder, as it has no {CARD}. Make one from a generator with `pedspec textures fit`."
        ) from error
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}") from error


def write_card(folder: Path, card: Card) -> None:
    (folder / CARD).write_bytes(msgspec.json.format(msgspec.json.encode(card)) + b"\n")
