"""Finding a dataset's root from a path that may be a level or two off."""

from pathlib import Path

from pedspec.backend.reader import Reader
from pedspec.errors import InputError
from pedspec.formats.listing import entries

_LEVELS = 3
_MOST_FOLDERS = 2000  # on one level; a folder with more is no near miss


class SeveralRoots(InputError):
    """A folder holds more than one dataset."""


def find_root(path: Path, reader: type[Reader]) -> tuple[Path, str | None]:
    """The root, and the one label file or version in it that `path` names, if it names one."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    folder = path if path.is_dir() else path.parent
    root = folder if reader.is_root(folder) else _above(folder, reader)
    if path.is_file() and reader.ONE_FILE:
        return root or folder, path.relative_to(root or folder).as_posix()
    if root and reader.is_version(folder):
        return root, folder.name
    # A part of a download, such as a lone `train` folder, is all that some people have.
    root = root or _below(folder, reader) or (folder if reader.holds_labels(folder) else None)
    if root is None:
        raise InputError(f"{path} is not such a dataset. Give the folder that holds {reader.LAYOUT}.")
    return root, None


def _above(folder: Path, reader: type[Reader]) -> Path | None:
    """Only from inside the format's own folders, so that a wrong path never lands on a neighbour."""
    for inner in (folder, *folder.parents)[:_LEVELS]:
        if reader.is_own_folder(inner) and reader.is_root(inner.parent):
            return inner.parent
    return None


def _below(folder: Path, reader: type[Reader]) -> Path | None:
    level = [folder]
    for _ in range(_LEVELS):
        level = [Path(entry.path) for parent in level for entry in entries(parent) if entry.is_dir()]
        if len(level) > _MOST_FOLDERS:
            break
        if roots := [inner for inner in level if reader.is_root(inner)]:
            if len(roots) > 1:
                names = ", ".join(root.relative_to(folder).as_posix() for root in roots)
                raise SeveralRoots(f"{folder} holds several such datasets: {names}. Give one of them.")
            return roots[0]
    return None
