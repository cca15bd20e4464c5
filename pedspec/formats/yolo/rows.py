"""What the numbers after a YOLO row's class mean, which the row does not say.

They are a box, a box and keypoints, or corners: those of an outline or of an oriented box. A score and a track id may
follow, or one of the two may come before a box. Where a row can be read in several ways, its dataset's other rows
decide.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pedspec.backend.reader import checked_box
from pedspec.model.labels import Box2D

_SLACK = 0.1  # of the image: how far past its edge a box may reach before it is taken to be in other units
_CORNER_SLACK = 0.5  # an oriented box is seldom cut to the picture
_FEWEST_KEYPOINTS = 4


class Layout(NamedTuple):
    shape: str  # "box", "score and box", "keypoints" or "corners"
    tracked: bool = False


class Readings(NamedTuple):
    boxes: dict[Layout, Box2D]  # as shares of the image, the likeliest first
    toss_up: bool = False  # whether none is likelier


_PLAIN = Layout("box")


def read_row(fields: Sequence[str], task: str = "") -> Readings:
    """`task` is Ultralytics' word for what the dataset holds, if it says. It raises ValueError."""
    try:
        values = list(map(float, fields))
    except ValueError:
        word = next(field for field in fields if not field.lstrip("-").replace(".", "", 1).isdecimal())
        raise ValueError(f"a number belongs here, not {word!r}. Write numbers as 0.5, with spaces between.") from None
    if len(values) == 4 and _are_shares(values):
        return Readings({_PLAIN: _centred(values)})
    if len(values) < 4:
        raise ValueError(f"has {len(values) + 1} fields, where YOLO has a class and four numbers")
    if len(values) == 5 and _is_whole(fields[0]) and (not _is_whole(fields[4]) or not 0 <= values[0] <= 1):
        values = values[1:] if _are_shares(values[1:]) else values  # a track id comes first
    if len(values) == 5 and not (0 <= values[4] <= 1 or values[4].is_integer()):
        raise ValueError(f"ends in {fields[4]}, which is no score or track id. Give a turned box as its four corners.")
    if len(values) == 5 and _fits(values[1:]) and 0 <= values[0] <= 1 and not _is_whole(fields[4]):
        scored = {Layout("score and box"): _centred(values[1:])}
        return Readings({_PLAIN: _centred(values)} | scored, True) if _fits(values) else Readings(scored)
    if len(values) < 6 or task in ("detect", "pose"):
        boxes = {_PLAIN: _centred(values)} if _are_shares(values[:4]) else {}
    else:
        boxes = dict(_longer(fields, values))
        if task in ("segment", "obb"):
            boxes = {layout: box for layout, box in boxes.items() if layout.shape == "corners"} or boxes
    if not boxes:
        raise ValueError("has a value outside 0 to 1. YOLO's boxes are shares of the image's size, not pixels")
    return Readings(boxes, len(values) == 6 and len(boxes) > 1 and not any(map(_is_whole, fields[4:])))


def _longer(fields: Sequence[str], values: list[float]) -> Iterator[tuple[Layout, Box2D]]:
    """The likelier first."""
    numbered = values[-1].is_integer() and not 0 <= values[-1] <= 1  # by a track id, for certain
    corners = list(_corners(values, numbered, _is_whole(fields[-1])))
    if not (_are_shares(values[:4]) and min(values[2:4]) >= 0):
        yield from corners
        return
    box, rest = _centred(values), values[4:]
    if len(rest) <= 3 or (len(rest) <= 5 and not corners):
        whole = [value.is_integer() for value in rest]
        counted = all(is_whole or 0 <= value <= 1 for value, is_whole in zip(rest, whole, strict=True))
        if counted and (not corners or _fits(values)):
            yield Layout("box", True), box
    elif (points := _keypoints(rest, box)) is not None:
        # An outline's corners are all near these points, where a box's size and visibilities would be anywhere.
        if corners and points:
            near, outline = _bounds([value for point in points for value in point]), corners[0][1]
            if _is_within(*outline[:2], near, 0.5) and _is_within(*outline[2:], near, 0.5):
                yield from corners
        yield Layout("keypoints"), box
    yield from corners


def _corners(values: list[float], numbered: bool, ends_whole: bool) -> Iterator[tuple[Layout, Box2D]]:
    """A last value on its own is a score."""

    def read(values: list[float], tracked: bool) -> Iterator[tuple[Layout, Box2D]]:
        used = values[: len(values) // 2 * 2]
        if len(used) >= 6 and _are_shares(used, _CORNER_SLACK):
            yield Layout("corners", tracked), _bounds(used)

    if numbered:
        yield from read(values[:-1], True)
        return
    # A score and track 1 look like one more corner, on the picture's bottom edge.
    maybe = list(read(values[:-1], True)) if ends_whole and len(values) % 2 == 0 else []
    far = bool(maybe) and not _is_within(values[-2], values[-1], maybe[0][1], 0.2) and len(values) > 8
    yield from maybe if far else ()
    yield from read(values, False)
    yield from maybe


def _keypoints(values: list[float], box: Box2D) -> list[tuple[float, float]] | None:
    """Those that are labelled, if these can be the box's keypoints, with or without a visibility each."""
    for size, extras in ((3, 0), (3, 1), (3, 2), (2, 0), (2, 1), (2, 2)):
        used = values[: len(values) - extras]
        if len(used) % size or len(used) < size * (2 if size == 3 else _FEWEST_KEYPOINTS):
            continue
        if size == 3 and set(used[2::3]) <= {0, 1, 2} and _are_shares(used[::3] + used[1::3], 1):
            return []
        points = [(x, y) for x, y in zip(used[::size], used[1::size], strict=True) if x > 0 or y > 0]
        if sum(_is_within(x, y, box, 0.15) for x, y in points) >= 0.75 * len(points):
            return points
    return None


def _is_whole(field: str) -> bool:
    return field.lstrip("-").isdecimal()


def _are_shares(values: list[float], slack: float = _SLACK) -> bool:
    return -slack <= min(values) and max(values) <= 1 + slack and math.isfinite(sum(values))


def _fits(values: list[float]) -> bool:
    """Whether the first four make a box inside the picture."""
    return all(0 <= size / 2 <= min(centre, 1 - centre) + 0.01 for centre, size in (values[0:3:2], values[1:4:2]))


def _is_within(x: float, y: float, box: Box2D, margin: float) -> bool:
    left, top, right, bottom = box
    return abs(2 * x - left - right) <= (1 + 2 * margin) * (right - left) and (
        abs(2 * y - top - bottom) <= (1 + 2 * margin) * (bottom - top)
    )


def _centred(values: list[float]) -> Box2D:
    x, y, width, height = values[:4]
    return checked_box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def _bounds(corners: list[float]) -> Box2D:
    return min(corners[::2]), min(corners[1::2]), max(corners[::2]), max(corners[1::2])
