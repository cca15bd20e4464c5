"""A source's files. A name from a label file is only looked up among them, so it cannot lead outside."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter, eq
from pathlib import Path, PureWindowsPath

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")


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


def _folded(name: str) -> str:
    """Copies between systems change a name's case and how its accents are spelled."""
    return unicodedata.normalize("NFC", name.replace("\\", "/")).casefold()


class Images:
    def __init__(self, root: Path) -> None:
        self.paths = list(walk(root, *IMAGE_SUFFIXES))
        self.named: set[str] = set()  # those that have been found
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            self._by_stem[stem(_folded(path))].append(path)

    def find(self, name: str, *folders: str) -> list[str]:
        """Those that fit a name best, since mirrors nest their folders as they please.

        Of those that end alike, the ones with more of `folders` in their paths fit better.
        """
        wanted = _folded(name)
        found = self._by_stem.get(stem(wanted) if wanted.endswith(IMAGE_SUFFIXES) else wanted.rpartition("/")[2], [])

        def fit(path: str) -> tuple[int, bool, int, bool]:
            parts = _folded(path).split("/")
            shared = sum(takewhile(bool, map(eq, parts[-2::-1], wanted.split("/")[-2::-1])))
            exact = path.rpartition("/")[2] == name.rpartition("/")[2]
            return shared, exact, sum(_folded(folder) in parts for folder in folders), path == name

        if len(found) > 1:
            best = max(map(fit, found))
            found = [path for path in found if fit(path) == best]
        self.named.update(found)
        return found
