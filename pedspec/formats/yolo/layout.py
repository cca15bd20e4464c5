"""A YOLO dataset's `data.yaml`, and which of its text files belongs to which picture."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from pedspec.backend.faults import BadFile
from pedspec.backend.paths import user_text
from pedspec.backend.reader import read_text
from pedspec.formats.listing import IMAGE_SUFFIXES, entries
from pedspec.spec.roles import split_role

YAML_SUFFIXES = (".yaml", ".yml")
_NAME_LIST = re.compile(r"(^|/)(classes\.txt|labels\.txt|[^/]*\.names|[^/]*\.labels)$", re.IGNORECASE)
_NAMES_KEY = re.compile(r"""(?<![\w-])names["']?\s*:""")
_PICTURES = re.compile(r"(?<![^/])(?:jpeg)?images(?=/)", re.IGNORECASE)
_LABELS = re.compile(r"(?<![^/])labels(?=/)", re.IGNORECASE)


class Pair(NamedTuple):
    name: str
    label_file: str | None
    images: list[str]  # there should be one


def holds_yolo(folder: Path) -> bool:
    names = {entry.name for entry in entries(folder)}
    lower = set(map(str.lower, names))
    if any(map(is_name_list, lower - {"labels.txt"})) or ("labels" in lower and lower & {"images", "jpegimages"}):
        return True
    if names & {"data.yaml", "dataset.yaml"} or any(has_names(folder / name) for name in names):
        return True
    for split in filter(split_role, names):
        inside = {entry.name.lower() for entry in entries(folder / split)}
        beside = (f"{name.rpartition('.')[0]}.txt" in inside for name in inside if name.endswith(IMAGE_SUFFIXES))
        if "labels" in inside or any(beside):
            return True
    return False


def is_name_list(path: str) -> bool:
    return bool(_NAME_LIST.search(path))


def has_names(file: Path) -> bool:
    """Whether it is a `data.yaml`, by whatever name."""
    readable = file.name.lower().endswith(YAML_SUFFIXES) and os.access(file, os.R_OK) and file.is_file()
    return readable and bool(_NAMES_KEY.search(user_text(file.read_bytes(), "replace")))


def read_settings(root: Path, paths: Iterable[str]) -> dict[str, Any]:
    """Of the first `data.yaml` among these, or else of one beside the root that names it. `file` is its path."""
    above = [f"../{entry.name}" for entry in entries(root.parent)] if os.access(root.parent, os.R_OK) else []
    for path in (*paths, *(path for path in above if path.lower().endswith(YAML_SUFFIXES))):
        if not has_names(root / path):
            continue
        try:
            settings = yaml.load(read_text(root / path, path).replace("\xa0", " "), yaml.BaseLoader)
        except yaml.YAMLError as error:
            if path.startswith("../"):
                continue
            raise BadFile(path, f"is not YAML: {' '.join(str(error).split())}") from None
        if isinstance(settings, dict) and "names" in settings:
            named = {word for key in ("path", "train") for word in re.split(r"[/\\]", str(settings.get(key)))}
            if not path.startswith("../") or root.name in named:
                return settings | {"file": path}
    return {}


def pairs(images: list[str], texts: list[str]) -> Iterator[Pair]:
    """A label file is in the `labels` folder that mirrors `images`, or beside its picture."""
    unclaimed = {path.rpartition(".")[0].casefold(): path for path in texts}
    named: dict[str, list[str]] = {}
    # Where there is an `images` folder, pictures elsewhere are plots and the like.
    for path in list(filter(_PICTURES.search, images)) or images:
        named.setdefault(path.rpartition(".")[0], []).append(path)
    for name, found in named.items():
        mirrored = _swapped(name, _PICTURES, "labels").casefold()
        places = (mirrored, name.casefold(), f"{mirrored}.{found[0].rpartition('.')[2].lower()}")
        yield Pair(name, next((unclaimed.pop(place) for place in places if place in unclaimed), None), found)
    folders = {name.rpartition("/")[0] for name in named} - {""}
    for path in unclaimed.values():
        if _LABELS.search(path) or path.rpartition("/")[0] in folders:
            yield Pair(_swapped(path.rpartition(".")[0], _LABELS, "images"), path, [])


def _swapped(path: str, folder: re.Pattern[str], other: str) -> str:
    *_, last = None, *folder.finditer(path)
    return path[: last.start()] + other + path[last.end() :] if last else path
