"""The specs and benchmark files in a git repository."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pedspec.backend.paths import user_text
from pedspec.errors import PedspecError
from pedspec.spec import limits
from pedspec.spec.layers import presets

_SUFFIXES = (".yaml", ".yml")
# Found by pattern and not by parsing, so that a spec whose YAML is broken is still found, and reported.
_KEY = r"""^(?:\{{.*?)?["']?{}["']?[ \t]*:"""
_VALUE = r"""[ \t]*["']?"""
_PATH = _VALUE + r"""([^"'#,{}\r\n]+)"""
_VERSION, _SPLITS, _ROWS = (re.compile(_KEY.format(key), re.MULTILINE) for key in ("pedspec", "splits", "rows"))
_EXTENDS = re.compile(_KEY.format("extends") + _PATH, re.MULTILINE)
_DATA = re.compile(r"""\b(?:data|extends)["']?[ \t]*:""" + _PATH)
# With their values, as other programs' files have these keys too: a CI job may well be called `benchmark`.
_PRESET = "|".join(map(re.escape, presets("benchmark")))
_BENCHMARK = re.compile(
    rf"""(?:{_KEY.format("benchmark")}{_VALUE}\d+|{_KEY.format("extends")}{_VALUE}(?i:{_PRESET}))(?![\w./-])""",
    re.MULTILINE,
)


def git(*arguments: str, folder: Path = Path(), **environment: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=folder, env=os.environ | environment, capture_output=True)
    if done.returncode:
        raise PedspecError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout)


class Found(NamedTuple):
    specs: list[Path]
    benchmarks: list[Path]


def find_files(paths: Sequence[str]) -> Found:
    """Those among `paths`, which are git's pathspecs, and those that name one of these files, however indirectly."""
    chosen = {*_tracked(paths), *(Path(path) for path in paths if Path(path).is_file())}
    texts = {path: _text(path) for path in {*chosen, *_tracked(())} if path.suffix.lower() in _SUFFIXES}
    reached = set(chosen)
    while reached:
        names = {path.name for path in reached}
        reached = {path for path in texts.keys() - chosen if any(name in texts[path] for name in names)}
        chosen |= reached
    bases = {path: next(_linked(_EXTENDS, path, text), None) for path, text in texts.items()}

    def has(key: re.Pattern[str], path: Path | None, depth: int = limits.LAYERS) -> bool:
        if path is None or path not in texts or not depth:
            return False
        return bool(key.search(texts[path])) or has(key, bases[path], depth - 1)

    benchmarks = {path for path in texts if has(_BENCHMARK, path) and not has(_VERSION, path)}
    layers = {*bases.values(), *(data for path in benchmarks for data in _linked(_DATA, path, texts[path]))}

    def is_spec(path: Path) -> bool:
        # A layer without splits, or without rows, is checked as a part of the files that build on it.
        layer = path in layers and not has(_SPLITS, path)
        return not layer and (has(_VERSION, path) or (bases[path] is not None and has(_SPLITS, path)))

    whole = (path for path in chosen & benchmarks if path not in layers or has(_ROWS, path))
    return Found(sorted(filter(is_spec, chosen & texts.keys() - benchmarks)), sorted(whole))


def looks_like_spec(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and path.is_file() and bool(_VERSION.search(_text(path)))


def _tracked(paths: Sequence[str]) -> list[Path]:
    return [Path(name) for name in git("ls-files", "-z", "--", *paths).split("\0") if Path(name).is_file()]


def _text(path: Path) -> str:
    with path.open("rb") as file:
        return user_text(file.read(limits.FILE_BYTES), "replace").replace("\r", "\n")


def _linked(key: re.Pattern[str], path: Path, text: str) -> Iterator[Path]:
    return (Path(os.path.normpath(path.parent / link.strip())) for link in key.findall(text))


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
