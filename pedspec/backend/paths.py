"""Paths and text files as users give them."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

import webencodings

# An operating system puts these in a folder that its user takes to be empty.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded, which no shell does for a script or in `--output=~/data`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)


def user_text(data: bytes, errors: str = "strict") -> str:
    """UTF-8, or the UTF-16 that PowerShell writes with a byte order mark. Anything else is a `UnicodeDecodeError`."""
    return webencodings.decode(data, webencodings.UTF8, errors)[0]


def write_text(path: Path, text: str, mode: Literal["w", "x"] = "w") -> None:
    """In UTF-8, with any folders that it lacks."""
    with suppress(FileExistsError):  # if it is no folder, `open` says so
        path.parent.mkdir(parents=True)
    with path.open(mode, encoding="utf-8") as file:
        file.write(text)
