"""The files that some modules run on: themselves, all that they import, and the data files that any of those name."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

# Patterns and not a parser, which would take longer than a compile that has nothing to do.
_ONLY_FOR_TYPES = re.compile(r"^if TYPE_CHECKING:\n(?: .*\n|\n)*", re.MULTILINE)
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*|.*)|import (.*))", re.MULTILINE)
_STRING = re.compile(r"""["']([\w./-]+)["']""")


def reachable(starts: Iterable[Path], packages: Mapping[str, Path], without: Container[Path] = ()) -> set[Path]:
    """Imports are followed inside `packages`, which are top-level names with their folders."""
    found, waiting = set[Path](), list(starts)
    while waiting:
        if (path := waiting.pop()) not in found and path not in without:
            found.add(path)
            waiting += _needs(path, packages)
    return found


def _needs(path: Path, packages: Mapping[str, Path]) -> Iterator[Path]:
    """What one file imports or names."""
    if path.suffix != ".py":
        return
    modules, strings = _mentions(path)
    for module in modules:
        if file := module_file(module, packages, path):
            yield file
    # Data lies in the subpackage that reads it: scene/props/plants.py may name scene/data/props.yaml.
    for folder in packages.values():
        depth = len(folder.parts)
        if path.parts[:depth] == folder.parts and len(path.parts) > depth + 1:
            data = _data_files(folder, path.parts[depth])
            yield from (file for name in strings & data.keys() for file in data[name])


def module_file(module: str, packages: Mapping[str, Path], importer: Path = Path()) -> Path | None:
    """None for a module of another package, and for a name that is no module."""
    name = module.lstrip(".")
    if dots := len(module) - len(name):
        return _file_under(importer.parents[dots - 1], name)
    top, _, rest = name.partition(".")
    return _file_under(packages[top], rest) if top in packages else None


@cache
def _file_under(folder: Path, module: str) -> Path | None:
    stem = folder.joinpath(*module.split("."))
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))), None)


@cache
def _mentions(path: Path) -> tuple[set[str], set[str]]:
    """Whatever may be a module, which a string for `import_module` may be too; and the last parts of its strings."""
    text = _ONLY_FOR_TYPES.sub("", path.read_text("utf-8", "replace"))
    strings = set(_STRING.findall(text))
    modules = {string for string in strings if "." in string.strip(".") and string[0] != "."}
    for parent, names, plain in _IMPORT.findall(text):
        prefix = parent if parent.endswith(".") else f"{parent}."
        modules |= {parent, *(prefix + name for name in re.findall(r"\w+", names)), *re.findall(r"\w[\w.]*", plain)}
    return modules - {""}, {string.rpartition("/")[2] for string in strings}


@cache
def _data_files(package: Path, part: str) -> dict[str, list[Path]]:
    """By their names, with and without the suffix."""
    named: dict[str, list[Path]] = {}
    for path in (package / part).rglob("*.*"):
        for name in (path.name, path.stem) if path.suffix not in (".py", ".pyc") else ():
            named.setdefault(name, []).append(path)
    return named
