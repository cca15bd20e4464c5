"""Which picture of a split a prediction is about: by an export's id or name, or by its name in its source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pedspec.errors import InputError
from pedspec.evaluation.scoring.predictions import Predictions
from pedspec.formats.coco.writer import IDS_A_CAMERA
from pedspec.formats.listing import IMAGE_SUFFIXES
from pedspec.formats.nuscenes.split import sample_token
from pedspec.model.frame import Frame
from pedspec.words import printable

Picture = tuple[int, int]  # a frame's number and a camera's index
_Table = dict[str, set[Picture]]


def pictures_of(predictions: Predictions, frames: Sequence[Frame]) -> list[Picture]:
    """Of each row. A name that fits no picture, or several, is an error."""
    exported = [pair for frame in frames for pair in _exported_names(frame)]
    in_source = [
        (ending, (frame.number, 0))
        for frame in frames
        if frame.name
        for ending in _endings(f"{frame.source}/{frame.name}")
    ]
    columns = [[row.image for row in predictions.rows]]
    if predictions.rows and all(row.file_name for row in predictions.rows):
        columns.insert(0, [row.file_name for row in predictions.rows])
    # A source's names may look like the dataset's ids, so the two are mixed only where neither will do alone.
    tables = [_table(exported), _table(in_source), _table(exported + in_source)]
    attempts = (
        (column, {name: _look_up(name, table) for name in dict.fromkeys([*predictions.images, *column])})
        for column in columns
        for table in tables
    )
    column, found = max(attempts, key=lambda attempt: sum(map(bool, attempt[1].values())) / (len(attempt[1]) or 1))
    if unknown := [name for name, pictures in found.items() if not pictures]:
        names = f", or in their source {a_few(frame.name for frame in frames if frame.name)}" if in_source else ""
        known = "Its sample tokens are those of the nuscenes export."
        if predictions.format != "nuScenes":
            known = f"Its ids are {a_few(frame.id for frame in frames)}{names}."
        raise InputError(
            f"{predictions.path}: {len(unknown):,} of {len(found):,} image ids are unknown in the split "
            f"{frames[0].split}: {a_few(unknown)}.\n   {known} Are these predictions for another split or dataset?"
        )
    files: dict[Picture, str] = {}
    for name, pictures in found.items():
        if len(pictures) > 1:
            fitting = (f"{frame.source}/{frame.name or frame.id}" for frame in frames if (frame.number, 0) in pictures)
            raise InputError(
                f"{predictions.path}: {a_few([name])} fits several images: {a_few(fitting)}. "
                "Name it with its folders, or by its id in the dataset."
            )
        if predictions.images and (other := files.setdefault(min(pictures), name)) != name:
            raise InputError(f"{predictions.path}: {a_few([other, name])} are about one image. Give one run's results.")
    return [min(found[name]) for name in column]


def a_few(names: Iterable[str]) -> str:
    """The first of them, for a message."""
    listed = list(names)
    return printable(", ".join(name[-40:] for name in listed[:5])) + (", ..." if len(listed) > 5 else "")


def _exported_names(frame: Frame) -> Iterator[tuple[str, Picture]]:
    yield from ((name, (frame.number, 0)) for name in (str(frame.number), *_endings(sample_token(frame))))
    for index, camera in enumerate(frame.rig.cameras):
        names = (str(index * IDS_A_CAMERA + frame.number), *_endings(f"{frame.id}_{camera.name}"))
        yield from ((name, (frame.number, index)) for name in names)


def _table(pairs: Iterable[tuple[str, Picture]]) -> _Table:
    table: _Table = defaultdict(set)
    for name, picture in pairs:
        table[name].add(picture)
    return table


def _look_up(name: str, table: _Table) -> set[Picture]:
    """By the longest ending that is known, since a detector keeps as many of a path's folders as it pleases."""
    bare = name.rpartition(".")[0] if name.lower().endswith(IMAGE_SUFFIXES) else name
    return next((table[ending] for ending in _endings(bare) if ending in table), set())


def _endings(path: str) -> list[str]:
    """The longest first. Zeros in front do not count, since tools turn a name of digits into a number."""
    *folders, name = path.replace("\\", "/").split("/")
    return ["/".join([*folders[first:], name.lstrip("0") or "0"]) for first in range(len(folders) + 1)]
