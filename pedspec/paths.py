"""Paths as users give them."""

import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded, which no shell does for a script or in `--output=~/data`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)
