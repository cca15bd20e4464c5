"""Checking a dataset: every file against its hash, and every quota against the labels."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from pedspec.backend.paths import user_path
from pedspec.dataset.lock import LOCK
from pedspec.dataset.manifest import MANIFEST, read_manifest
from pedspec.dataset.quotas import QuotaCount, QuotaTally
from pedspec.dataset.read import finished_lock, read_frame
from pedspec.dataset.tree import Tree
from pedspec.errors import InputError, PedspecError
from pedspec.formats import native
from pedspec.model.dataset import File, Lock


@dataclass(frozen=True)
class Problem:
    kind: Literal["unfinished", "missing", "changed", "quota"]
    message: str
    path: str | None = None  # relative to the dataset


@dataclass(frozen=True)
class Verification:
    problems: tuple[Problem, ...]
    frames: int = 0
    files: int = 0
    quotas: tuple[QuotaCount, ...] = ()  # empty if damaged labels kept them from being counted

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(path: str | os.PathLike[str]) -> Verification:
    """Check the dataset in a directory, changing nothing. Files that pedspec did not write are no concern of it."""
    root = user_path(path)
    try:
        try:
            lock, unedited = finished_lock(root)
        except InputError as error:
            return Verification((Problem("changed" if (root / LOCK).exists() else "unfinished", str(error), LOCK),))
        return _verify(Tree(root), lock, unedited)
    except OSError as error:
        raise PedspecError(f"cannot read the dataset in {root}: {error}") from error


def _verify(tree: Tree, lock: Lock, unedited: bool) -> Verification:
    problems = [] if unedited else [Problem("changed", f"{LOCK} has been edited", LOCK)]
    problems += _file_problems(tree, lock.files)
    countable = not any(problem.path in (LOCK, MANIFEST) for problem in problems)
    tally = QuotaTally(lock.quotas)
    frames, files = 0, len(lock.files) + 1
    for entry in read_manifest(tree.root):
        frames += 1
        files += len(entry.files)
        found = list(_file_problems(tree, entry.files))
        problems += found
        countable &= all(problem.path != native.record_path(entry.split, entry.id) for problem in found)
        if countable:
            tally.add(read_frame(tree, entry))
    quotas = tuple(tally.counts()) if countable else ()
    problems += [_quota_problem(count) for count in quotas if not count.met]
    return Verification(tuple(problems), frames, files, quotas)


def _file_problems(tree: Tree, files: Iterable[File]) -> Iterator[Problem]:
    whole = set()  # hard links to one image are read once
    for file in files:
        if status := tree.regular(file.path):
            content = (status.st_dev, status.st_ino or file.path, file.sha256)
            if content in whole or tree.matches(file):
                whole.add(content)
            else:
                yield Problem("changed", f"{file.path} has been changed", file.path)
        elif not tree.in_layout(file.path):
            yield Problem("changed", f"{file.path!r} is listed, but is no path of a dataset", file.path)
        elif tree.obstacle(file.path) or tree.status(file.path):
            yield Problem("changed", f"{file.path} is no longer a plain file inside the dataset", file.path)
        else:
            yield Problem("missing", f"{file.path} is missing", file.path)


def _quota_problem(count: QuotaCount) -> Problem:
    counted = "riders" if count.attribute == "ride" else "pedestrians"
    return Problem(
        "quota",
        f"{count.group}: {count.delivered} of {count.pedestrians} {counted} have {count.attribute} {count.value}, "
        f"and {float(count.share) * 100:.4g}% would be {float(count.asked):.1f}",
    )
