"""Paths and text files as users give them."""

import json
import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded, which no shell does for a script or in `--output=~/data`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)


def user_text(data: bytes) -> str:
    """UTF-8 with or without its mark, or the UTF-16 that PowerShell writes. Anything else is a `UnicodeDecodeError`."""
    return data.decode(json.detect_encoding(data))
