"""Which picture a name in a label file stands for.

Mirrors nest their folders as they please, so a name need not be a path from the root. But many datasets number each
folder's pictures from zero, so a picture of the right name in the wrong folder must never stand in for a missing one.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import NamedTuple

from pedspec.formats.listing import IMAGE_SUFFIXES, walk
from pedspec.spec.roles import split_role

Folders = tuple[str, ...]  # folded, from the innermost outwards


class ImageName(NamedTuple):
    name: str  # as it is written, with or without folders and a suffix
    hints: tuple[str, ...] = ()  # folders or roles that its label file belongs to: "train", "ds0"


class _Fit(NamedTuple):
    """The greater fits better."""

    folders: int  # how many of the name's folders the path ends with
    hints: int
    suffix: bool
    spelling: bool
    whole: bool


class Images:
    def __init__(self, root: Path) -> None:
        self.paths = list(walk(root, *IMAGE_SUFFIXES))
        self.named: set[str] = set()  # those that have been found
        self._split = cache(_folders)
        self._marks = cache(lambda folder: {*self._split(folder), split_role(folder)} - {""})
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            self._by_stem[_stem(path)].append(path)
        folders = set(map(self._split, map(_folder, self.paths)))
        self._endings = {each[:depth] for each in folders for depth in range(1, len(each) + 1)}
        self._words = {word for each in folders for word in each}
        self._repeats = any(len(set(map(_folder, paths))) > 1 for paths in self._by_stem.values() if paths[1:])
        self._by_ending: dict[str, dict[Folders, list[str]]] = {}

    def has_folder(self, name: str) -> bool:
        return _folded(name) in self._words

    def find(self, names: Sequence[ImageName]) -> list[list[str]]:
        """For each name, the pictures that fit it best. Give all names at once, since they may claim each other's."""
        best = [self._best(name) for name in names]
        claims: dict[str, list[tuple[ImageName, _Fit]]] = defaultdict(list)
        folder_fits: dict[str, int] = defaultdict(int)
        for name, (paths, fit) in zip(names, best, strict=True):
            if len(paths) == 1:
                claims[paths[0]].append((name, fit))
                folder_fits[_folder(paths[0])] = max(folder_fits[_folder(paths[0])], fit.folders)
        hints = {"train", "val", "test"}.union(map(_folded, {hint for name in names for hint in name.hints}))
        tops = {path: _strongest(claimed) for path, claimed in claims.items() if claimed[1:]}

        def belongs_elsewhere(name: ImageName, path: str, fit: _Fit) -> bool:
            written, actual = self._split(_folder(name.name)), self._split(_folder(path))
            if fit.folders < len(written):
                if written[: fit.folders + 1] in self._endings:
                    return True  # the folder that it names is here, and lacks it
                if fit.folders < len(actual) and (
                    folder_fits[_folder(path)] > fit.folders or _are_siblings(written[fit.folders], actual[fit.folders])
                ):
                    return True
            rivals = tops.get(path, ())
            if any(other[:3] >= fit[:3] and not _is_same(name.name, rival.name) for rival, other in rivals):
                return True
            foreign = name.hints and not (fit.hints or fit.folders) and self._marks(_folder(path)) & hints
            return bool(foreign and (self._repeats or any(other.hints for _, other in rivals)))

        found = [
            [path for path in paths if not belongs_elsewhere(name, path, fit)]
            for name, (paths, fit) in zip(names, best, strict=True)
        ]
        self.named.update(path for paths in found for path in paths)
        return found

    def _best(self, wanted: ImageName) -> tuple[list[str], _Fit]:
        written, file = self._split(_folder(wanted.name)), _file(wanted.name)
        hints = set(map(_folded, wanted.hints))

        def fit(path: str) -> _Fit:
            folder, own = _folder(path), _file(path)
            shared = sum(takewhile(bool, map(eq, self._split(folder), written)))
            suffix = own == file or _folded(own) == _folded(file)
            return _Fit(shared, len(hints & self._marks(folder)), suffix, own == file, path == wanted.name)

        fits = {path: fit(path) for path in self._candidates(_stem(wanted.name), written, hints)}
        best = max(fits.values(), default=_Fit(0, 0, False, False, False))
        return [path for path in fits if fits[path] == best], best

    def _candidates(self, stem: str, written: Folders, hints: Iterable[str]) -> list[str]:
        """A name may be in a thousand folders, so those are looked up and not gone through."""
        if len(paths := self._by_stem.get(stem, [])) < 4:
            return paths
        if (index := self._by_ending.get(stem)) is None:
            index = self._by_ending[stem] = defaultdict(list)
            for path in paths:
                folders = self._split(_folder(path))
                for depth in range(1, len(folders) + 1):
                    index[folders[:depth]].append(path)
                for mark in self._marks(_folder(path)):
                    index["", mark].append(path)
        ending = next(filter(None, (index.get(written[:depth]) for depth in range(len(written), 0, -1))), paths)
        hinted = min(filter(None, (index.get(("", hint)) for hint in hints)), key=len, default=paths)
        if ending is paths or len(hinted) >= len(ending):
            return hinted if ending is paths else ending
        depth = next(depth for depth in range(len(written), 0, -1) if index.get(written[:depth]))
        return [path for path in hinted if self._split(_folder(path))[:depth] == written[:depth]] or ending


def frame_names(paths: Sequence[str], folders: bool = True) -> list[str]:
    """Without their suffixes, and without `folders` if asked, except where two pictures would then share a name."""
    names = [(path if folders else _file(path)).rpartition(".")[0] or path for path in paths]
    pictures = Counter(name for name, _ in set(zip(names, paths, strict=True)))
    return [name if pictures[name] == 1 else path for name, path in zip(names, paths, strict=True)]


def _strongest(claims: list[tuple[ImageName, _Fit]]) -> list[tuple[ImageName, _Fit]]:
    """A few, so that a picture with a thousand claims costs no more than its claims."""
    return sorted(dict(claims).items(), key=lambda claim: claim[1], reverse=True)[:3]


def _is_same(name: str, other: str) -> bool:
    """Whether one is the other with fewer folders, or without its suffix."""
    files = {_folded(_file(name)), _folded(_file(other))}
    same_file = len(files) == 1 or _stem(name) in files
    return same_file and all(map(eq, _folders(_folder(name)), _folders(_folder(other))))


def _are_siblings(folder: str, other: str) -> bool:
    """Such as `seqA` and `seqB`, or `0003` and `0017`: two of a series, and so no old and new name of one folder."""
    return len({re.sub(r"\d+", "0", re.sub(r"[a-z]$", "?", each)) for each in (folder, other)}) == 1


def _folded(name: str) -> str:
    """Copies between systems change a name's case and how its accents are spelled."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def _folder(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[0]


def _file(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


def _folders(folder: str) -> Folders:
    return tuple(word for word in reversed(_folded(folder).split("/")) if word not in ("", ".", ".."))


def _stem(name: str) -> str:
    file = _folded(_file(name))
    return file.rpartition(".")[0] if file.endswith(IMAGE_SUFFIXES) else file
