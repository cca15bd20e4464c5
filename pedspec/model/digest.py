"""Stable hashes of plain values."""

import hashlib
from fractions import Fraction
from pathlib import PurePath

import msgspec


def _plain(value: object) -> str:
    if isinstance(value, Fraction | PurePath):
        return str(value)
    raise NotImplementedError(f"cannot hash a {type(value).__name__}")


_ENCODER = msgspec.json.Encoder(enc_hook=_plain, order="deterministic")


def digest(*values: object) -> str:
    """32 hex digits that depend on the values alone, not on the order of a mapping's keys."""
    return hashlib.sha256(_ENCODER.encode(values)).hexdigest()[:32]
