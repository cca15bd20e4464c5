"""A user's predictions, as their file has them: COCO results JSON, or a folder of KITTI or YOLO text."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pedspec.errors import InputError
from pedspec.formats.kitti.reader import parse_object
from pedspec.formats.listing import stem, walk
from pedspec.formats.reader import read_text
from pedspec.sensors.labels import Box3D
from pedspec.words import printable

Format = Literal["coco", "kitti", "yolo"]
_FORMAT_BY_FIELDS: dict[int, Format] = {5: "yolo", 6: "yolo", 15: "kitti", 16: "kitti"}


@dataclass(frozen=True, slots=True)
class Prediction:
    where: str  # for messages
    image: str
    category: str
    score: float | None
    numbers: tuple[float, ...]  # four, meant as the format means them
    box3d: Box3D | None = None


@dataclass(frozen=True)
class Predictions:
    path: Path
    format: Format
    rows: list[Prediction]
    files: list[str]  # the names of the text files, which may be empty


def read_predictions(path: Path) -> Predictions:
    if path.is_file() and path.suffix.lower() != ".txt":
        return Predictions(path, "coco", list(_coco_rows(path)), [])
    files = [path / name for name in walk(path, ".txt")] if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no .txt file. Give a folder of KITTI or YOLO results, or a COCO results file.")
    rows, first = [], None
    for file in files:
        for line, text in enumerate(read_text(file, str(file)).splitlines(), 1):
            if fields := text.split():
                where = f"{file}:{line}"
                first = first or (where, len(fields))
                if len(fields) not in _FORMAT_BY_FIELDS:
                    raise InputError(f"{where}: has {len(fields)} fields. YOLO results have 6, and KITTI's 16.")
                if len(fields) != first[1]:
                    raise InputError(f"{where}: has {len(fields)} fields, but {first[0]} has {first[1]}")
                rows.append(_text_row(where, stem(file.name), fields))
    return Predictions(path, _FORMAT_BY_FIELDS[first[1]] if first else "kitti", rows, [stem(f.name) for f in files])


def _numbers(where: str, values: list[Any]) -> list[float]:
    try:
        numbers = [float(value) for value in values]
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{where}: not all of these are numbers: {printable(json.dumps(values)[:200])}") from None
    if not all(map(math.isfinite, numbers)):
        raise InputError(f"{where}: a value is not a finite number")
    return numbers


def _text_row(where: str, image: str, fields: list[str]) -> Prediction:
    numbers = _numbers(where, fields[1:])
    score = numbers.pop() if len(fields) in (6, 16) else None
    if len(numbers) == 4:
        return Prediction(where, image, fields[0].removesuffix(".0"), score, tuple(numbers))
    # The pixel box is judged later, with those of the other formats.
    _, box3d = parse_object([*numbers[:3], 0, 0, 0, 0, *numbers[7:]])
    return Prediction(where, image, fields[0], score, tuple(numbers[3:7]), box3d)


def _coco_rows(path: Path) -> Iterator[Prediction]:
    try:
        document = json.loads(read_text(path, str(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}:{error.colno}: is not COCO results JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{path}: is nested too deeply to be COCO results") from None
    results = document.get("annotations") if isinstance(document, dict) else document
    if not isinstance(results, list):
        raise InputError(f"{path}: COCO results are a list of objects with image_id, category_id, bbox and score")
    for number, result in enumerate(results, 1):
        where = f"{path}: result {number}"
        for key in ("image_id", "category_id", "bbox", "score"):
            if not isinstance(result, dict) or key not in result:
                raise InputError(f"{where}: has no {key}")
        if not isinstance(result["bbox"], list) or len(result["bbox"]) != 4:
            raise InputError(f"{where}: bbox must be [x, y, width, height]")
        score, *numbers = _numbers(where, [result["score"], *result["bbox"]])
        image, category = (str(result[key]).removesuffix(".0") for key in ("image_id", "category_id"))
        yield Prediction(where, image, category, score, tuple(numbers))
