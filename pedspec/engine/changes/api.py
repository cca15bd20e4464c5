"""`pedspec.diff`."""

import os
from pathlib import Path

from pedspec.backend.paths import user_path
from pedspec.dataset.diff.model import Difference
from pedspec.engine.changes.locked import lock_at
from pedspec.engine.changes.specs import Version, compare_specs, from_lock, from_spec
from pedspec.errors import InputError, PedspecError


def diff(before: str | os.PathLike[str], after: str | os.PathLike[str]) -> Difference:
    """Compare two datasets, or two specs. Beside a spec, a dataset or a `.lock` file stands for the spec it holds.

    Nothing is compiled, and no file is changed.
    """
    old, new = user_path(before), user_path(after)
    try:
        if old.is_dir() and new.is_dir():
            from pedspec.dataset.diff.datasets import compare_datasets

            return compare_datasets(old, new)
        return compare_specs(_version(old, new), _version(new, old))
    except InputError as error:
        # "No" would mean that they differ, and here there is no telling.
        raise PedspecError(str(error)) from error


def _version(path: Path, other: Path) -> Version:
    if path.is_dir() or path.suffix == ".lock":
        return from_lock(path, lock_at(path), other if other.is_file() else path)
    return from_spec(path)
