"""The specs in a git repository."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pedspec.errors import PedspecError
from pedspec.spec import limits

_SUFFIXES = (".yaml", ".yml")
# Found by pattern and not by parsing, so that a spec whose YAML is broken is still found, and reported.
_KEY = r"""^(?:\{{.*?)?["']?{}["']?[ \t]*:"""
_VERSION, _SPLITS = (re.compile(_KEY.format(key), re.MULTILINE) for key in ("pedspec", "splits"))
_EXTENDS = re.compile(_KEY.format("extends") + r"""[ \t]*["']?([^"'#,}\r\n]+)""", re.MULTILINE)


def git(*arguments: str, folder: Path = Path(), **environment: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=folder, env=os.environ | environment, capture_output=True)
    if done.returncode:
        raise PedspecError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout)


def find_specs(paths: Sequence[str]) -> list[Path]:
    """Those among `paths`, which are git's pathspecs, and those that name one of these files, however indirectly."""
    chosen = {*_tracked(paths), *(Path(path) for path in paths if Path(path).is_file())}
    texts = {path: _text(path) for path in {*chosen, *_tracked(())} if path.suffix.lower() in _SUFFIXES}
    reached = set(chosen)
    while reached:
        names = {path.name for path in reached}
        reached = {path for path in texts.keys() - chosen if any(name in texts[path] for name in names)}
        chosen |= reached
    bases = {path: _base(path, text) for path, text in texts.items()}

    def has(key: re.Pattern[str], path: Path | None, depth: int = limits.LAYERS) -> bool:
        if path is None or path not in texts or not depth:
            return False
        return bool(key.search(texts[path])) or has(key, bases[path], depth - 1)

    def is_spec(path: Path) -> bool:
        # A layer without splits is checked as a part of the specs that extend it.
        layer = path in bases.values() and not has(_SPLITS, path)
        return not layer and (has(_VERSION, path) or (bases[path] is not None and has(_SPLITS, path)))

    return sorted(filter(is_spec, chosen & texts.keys()))


def looks_like_spec(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and path.is_file() and bool(_VERSION.search(_text(path)))


def _tracked(paths: Sequence[str]) -> list[Path]:
    return [Path(name) for name in git("ls-files", "-z", "--", *paths).split("\0") if Path(name).is_file()]


def _text(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(limits.FILE_BYTES)


def _base(path: Path, text: str) -> Path | None:
    link = _EXTENDS.search(text)
    return Path(os.path.normpath(path.parent / link[1].strip())) if link else None


@contextmanager
def checked_out(revision: str) -> Iterator[Path]:
    """The working directory as it was in a revision, in a scratch folder. The repository is left as it is."""
    commit = git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
    top, inside = (git("rev-parse", option).rstrip("\n") for option in ("--show-toplevel", "--show-prefix"))
    with TemporaryDirectory() as scratch:
        environment = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_LFS_SKIP_SMUDGE": "1"}
        git("read-tree", commit, folder=Path(top), **environment)
        git("checkout-index", "--all", f"--prefix={scratch}/tree/", folder=Path(top), **environment)
        yield Path(scratch, "tree", inside)
