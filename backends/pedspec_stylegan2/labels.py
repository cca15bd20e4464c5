"""The age, sex and beard of each texture in a folder, from a CSV table or from FFHQ-UV's JSON files."""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from pedspec.backend.paths import user_text
from pedspec.errors import InputError
from pedspec.model.spec import AGE_YEARS
from pedspec_stylegan2.folder import SUFFIXES, TextureFolder

_SPELLINGS = {
    "file": ("file", "filename", "path", "filepath", "image", "texture", "name", "id"),
    "age": ("age", "ageyears", "agegroup", "years"),
    "sex": ("sex", "gender", "male"),
    "beard": ("beard", "bearded", "hasbeard", "facialhair"),
}
_TRUTHS = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0, "none": 0.0}
_WORDS = {
    "age": {name.replace("_", ""): sum(years) / 2 for name, years in AGE_YEARS.items()},
    "sex": {"male": 1.0, "m": 1.0, "man": 1.0, "female": 0.0, "f": 0.0, "woman": 0.0, "true": 1.0, "false": 0.0},
    "beard": _TRUTHS,
}
_EXPECTED = {
    "age": f"years from 0 to 120, or one of {', '.join(AGE_YEARS)}",
    "sex": "male or female, or 1 for male and 0 for female",
    "beard": "yes or no, or a score from 0 to 1",
}
# FFHQ-UV's scores come in steps: 0.1 is a shadow and 0.4 is stubble.
_BEARD_FROM = 0.3


@dataclass(frozen=True)
class Label:
    age_years: float
    male: bool
    beard: bool


@dataclass(frozen=True)
class _Record:
    name: str  # of its texture, as the labels write it
    place: str  # for messages
    values: Mapping[str, Any]  # by loose key


def find_labels(folder: TextureFolder) -> Path | None:
    """A labels file in the folder, FFHQ-UV's beside it, or the folder itself if it has a JSON file for each face."""
    root = folder.root
    for path in (root / "labels.csv", root / "meta-info.json", root.resolve().parent / "meta-info.json"):
        if path.is_file():
            return path
    return root if folder.paths[0].with_suffix(".json").is_file() else None


def read_labels(
    folder: TextureFolder, source: Path | None = None, keys: Mapping[str, str] | None = None, beards: bool = True
) -> list[Label]:
    """A label for each of the folder's paths. `keys` names columns that are spelled in an unusual way."""
    source = source or find_labels(folder)
    if source is None:
        raise InputError(f"{folder.root}: has no labels. Add a labels.csv with the columns file, age, sex and beard.")
    if unknown := sorted(set(keys or {}) - set(_SPELLINGS)):
        raise InputError(f"there is no label called {unknown[0]!r}: choose from {', '.join(_SPELLINGS)}")
    spellings = _SPELLINGS | {attribute: (_loose(key),) for attribute, key in (keys or {}).items()}
    if source.is_dir():
        records = _face_records(source)
    elif source.suffix.lower() == ".json":
        records = _json_records(source, _json(source), spellings["file"])
    else:
        records = _table_records(source, spellings["file"])

    places = _places(folder)
    labels: dict[int, Label] = {}
    for record in records:
        parts = _name_parts(record.name)
        index = next((places[parts[start:]] for start in range(len(parts)) if parts[start:] in places), None)
        if index is None:
            continue
        age, male = (_value(record, attribute, spellings[attribute]) for attribute in ("age", "sex"))
        label = Label(age, bool(male), beards and _value(record, "beard", spellings["beard"]) >= _BEARD_FROM)
        if labels.setdefault(index, label) != label:
            raise InputError(f"{record.place}: {record.name} already has other labels")
    if missing := [path for index, path in enumerate(folder.paths) if index not in labels]:
        others = f" or for {len(missing) - 1:,} other textures" if len(missing) > 1 else ""
        raise InputError(f"{source}: has no labels for {missing[0].relative_to(folder.root)}{others}")
    return [labels[index] for index in range(len(folder))]


def _loose(text: object) -> str:
    return re.sub(r"[\W_]", "", str(text).casefold())


def _name_parts(name: str) -> tuple[str, ...]:
    """Without case or suffix, and without the leading zeros that a spreadsheet drops from a number."""
    path = PurePosixPath(name.strip().replace("\\", "/").casefold())
    parts = (path.with_suffix("") if path.suffix in SUFFIXES else path).parts
    return tuple(str(int(part)) if part.isdecimal() else part for part in parts)


def _places(folder: TextureFolder) -> dict[tuple[str, ...], int]:
    """Each texture's index, by its path within the folder and by every ending of it that no other shares."""
    names = [_name_parts(path.relative_to(folder.root).as_posix()) for path in folder.paths]
    endings = [(name[start:], index) for index, name in enumerate(names) for start in range(len(name))]
    uses = Counter(ending for ending, _ in endings)
    return {ending: index for ending, index in endings if uses[ending] == 1} | {n: i for i, n in enumerate(names)}


def _value(record: _Record, attribute: str, spellings: Sequence[str]) -> float:
    key = next((key for key in spellings if key in record.values), None)
    if key is None:
        raise InputError(
            f"{record.place}: has no {attribute}, only {', '.join(filter(None, record.values)) or 'nothing'}. "
            f"Add it, or name its column with --key {attribute}=NAME."
        )
    text = str(record.values[key]).strip()
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = _WORDS[attribute].get(_loose(text), math.nan)
    if not {"age": 0 <= number <= 120, "sex": number in (0, 1), "beard": 0 <= number <= 1}[attribute]:
        found = repr(text) if text else "empty"
        raise InputError(f"{record.place}: the {attribute} is {found}. Write {_EXPECTED[attribute]}.")
    return number


def _bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _json(path: Path) -> Any:
    try:
        return json.loads(_bytes(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error})") from error


def _flat(values: Any) -> dict[str, Any]:
    """The leaves of nested objects, by their own loose keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items() if isinstance(values, Mapping) else ():
        flat |= _flat(value) if isinstance(value, Mapping) else {_loose(key): value}
    return flat


def _face_records(folder: Path) -> Iterator[_Record]:
    for path in sorted(folder.rglob("[!.]*.json")):
        yield _Record(path.relative_to(folder).with_suffix("").as_posix(), str(path), _flat(_json(path)))


def _json_records(path: Path, data: Any, file_keys: Sequence[str]) -> Iterator[_Record]:
    """From a list of objects that name their file, or an object of objects by file, under any wrapping."""
    if isinstance(data, list):
        for index, values in enumerate(map(_flat, data)):
            if key := next((key for key in file_keys if key in values), None):
                yield _Record(str(values[key]), f"{path}: entry {index + 1}", values)
    elif isinstance(data, Mapping):
        for name, value in data.items():
            if isinstance(value, Mapping):
                yield _Record(name, f"{path}: entry {name}", _flat(value))
            yield from _json_records(path, value, file_keys)


def _table_records(path: Path, file_keys: Sequence[str]) -> Iterator[_Record]:
    """The header is the first row with a column of file names and some others, whichever separator that takes."""
    try:
        text = user_text(_bytes(path))
        for separator in ",;\t|":
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            headers = ([_loose(cell) for cell in row] for row in rows if len(row) > 1)
            if header := next((header for header in headers if set(header) & set(file_keys)), None):
                break
        else:
            raise InputError(f"{path}: has no header row with a file column. Start it with: file,age,sex,beard")
        if twice := [key for key, uses in Counter(header).items() if key and uses > 1]:
            raise InputError(f"{path}:{rows.line_num}: two columns are called {twice[0]}")
        file_key = next(key for key in file_keys if key in header)
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise InputError(f"{path}:{rows.line_num}: has {len(row)} cells, but the header has {len(header)}")
            values = dict(zip(header, row + [""] * len(header), strict=False))
            yield _Record(values[file_key], f"{path}:{rows.line_num}", values)
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path}: not a table in UTF-8. Save it as CSV UTF-8.") from error
