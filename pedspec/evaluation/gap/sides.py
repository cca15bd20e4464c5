"""From what a user names, to a sample of its frames."""

import os
import re
from dataclasses import replace
from pathlib import Path

from pedspec.backend.paths import user_path
from pedspec.backend.registry import formats
from pedspec.dataset.lock import LOCK
from pedspec.errors import InputError
from pedspec.evaluation.gap.sample import Sample
from pedspec.evaluation.gap.sampling import Wanted, draw_compiled, draw_source
from pedspec.formats.sources.index import reader_of
from pedspec.formats.sources.root import SeveralRoots, find_root
from pedspec.model.classes import CLASSES
from pedspec.spec.load import load_spec
from pedspec.spec.sources import plain_source
from pedspec.words import listing, suggestion

_IN_SPEC = re.compile(r"(.+\.ya?ml)(?::([^/]*))?", re.IGNORECASE)
_YOLO_FILES = ("data.yaml", "dataset.yaml")
# Formats with a layout of their own come first: any folder with a JSON file might be COCO's.
_TRIED = ("pedspec", "kitti", "nuscenes", "a2d2", "bdd100k", "yolo", "coco")


def open_sample(
    side: str | os.PathLike[str], split: str | None = None, training: bool = False, seed: int = 0
) -> Sample:
    """`side` is a compiled dataset, a real one (`PATH` or `FORMAT:PATH`), or a spec's source (`SPEC.yaml:NAME`).

    `split` keeps one of its splits. Without it, `training` keeps the frames that nothing holds out.
    """
    text, wanted = os.fspath(side), Wanted(split, training, seed)
    named, _, rest = text.partition(":")
    if named.lower() in formats("reader") and rest and not user_path(text).exists():
        return _from_path(user_path(rest), named.lower(), wanted)
    path = user_path(text)
    if named.isalnum() and rest and not path.exists() and user_path(rest).exists():
        raise InputError(f"there is no format {named!r}. {suggestion(named, list(formats('reader')))}")
    if (found := _IN_SPEC.fullmatch(text)) and path.name not in _YOLO_FILES and not path.is_dir():
        return _from_spec(found[1], found[2], wanted)
    return _from_path(path, _format_of(path), wanted)


def _from_path(path: Path, kind: str, wanted: Wanted) -> Sample:
    root, only = find_root(path, reader_of(kind))
    name = (path if only else root).resolve().name
    if kind == "pedspec":
        return draw_compiled(name, root, wanted)
    source = plain_source(name, kind, path)  # without vehicles, which `fit` has no use for
    return draw_source(source if wanted.training else replace(source, wanted=CLASSES), wanted)


def _from_spec(file: str, name: str | None, wanted: Wanted) -> Sample:
    spec = load_spec(file)
    sources = {source.name: source for source in spec.sources}
    if not sources:
        raise InputError(f"{file} has no `sources`. To use its own frames, compile it and give that directory.")
    if not name and len(sources) > 1:
        raise InputError(f"{file} has the sources {listing(sources, 'and')}. Name one, as in {file}:{min(sources)}.")
    if name and name not in sources:
        raise InputError(f"{file} has no source {name!r}. {suggestion(name, list(sources))}")
    source = sources[name or min(sources)]
    return draw_source(source, wanted, spec)


def _format_of(path: Path) -> str:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if (path / LOCK).exists():
        return "pedspec"
    if path.suffix.lower() == ".json":
        return "bdd100k" if re.search(r"bdd100k_labels|det_(train|val)|box_track", str(path)) else "coco"
    if at_root := [kind for kind in _TRIED[:-1] if path.is_dir() and reader_of(kind).is_root(path)]:
        return at_root[0]
    roots: dict[Path, str] = {}
    for kind in _TRIED:
        try:
            root, _ = find_root(path if path.is_dir() else path.parent, reader_of(kind))
        except SeveralRoots:
            if path.is_dir() and not roots:
                raise
        except InputError:
            continue
        else:
            if path.is_relative_to(root):
                return kind
            if path.is_dir() and not any(root.is_relative_to(other) or other.is_relative_to(root) for other in roots):
                roots[root] = kind
    if len(roots) > 1:
        names = ", ".join(root.relative_to(path).as_posix() for root in roots)
        raise SeveralRoots(f"{path} holds several datasets: {names}. Give one of them.")
    if roots:
        return next(iter(roots.values()))
    raise InputError(
        f"{path} is not one dataset that pedspec can read. Give a compiled dataset, or the folder of one in the "
        f"layout of {listing(_TRIED[1:])}. To say which, write it as in kitti:{path}."
    )
