"""A source's files. A name from a label file is only looked up among them, so it cannot lead outside."""

import os
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path, PureWindowsPath

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".mpo", ".png", ".bmp", ".webp", ".tif", ".tiff", ".avif", ".jp2", ".gif", ".ppm"),
    *(".pgm", ".heic", ".heif"),
)


def entries(folder: Path) -> list[os.DirEntry[str]]:
    """In order, without what operating systems and archivers leave behind: `.DS_Store`, `._*`, `__MACOSX`."""
    try:
        with os.scandir(folder) as found:
            return sorted((e for e in found if not e.name.startswith((".", "__MACOSX"))), key=attrgetter("name"))
    except (FileNotFoundError, NotADirectoryError):
        return []


def walk(root: Path, *suffixes: str, under: str = "") -> Iterator[str]:
    """Paths from `root`, whatever the suffix's case. Links are followed, since people build datasets out of them."""

    def inside(prefix: str, above: tuple[Path, ...]) -> Iterator[str]:
        if (folder := (root / prefix).resolve()) in above or any(folder in seen.parents for seen in above[:1]):
            return
        for entry in entries(folder):
            if entry.name.lower().endswith(suffixes):
                yield prefix + entry.name
            elif entry.is_dir():
                yield from inside(f"{prefix}{entry.name}/", (*above, folder))

    return inside(f"{under}/" if under else "", ())


def stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def leads_outside(name: str) -> bool:
    path = PureWindowsPath(name)  # it takes both kinds of slash
    return bool(path.anchor) or ".." in path.parts
