"""Draws the windows, signs and fittings of `data/pictures.yaml`."""

import math
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from pedspec.model.arrays import Image, Ints
from pedspec.streams import stream
from pedspec.world.tables import table

SIDE = 200  # a picture is drawn this large, and then shrunk into its cell


def picture_layer(name: str, size: int) -> Image:
    layout = table("pictures")[name]
    columns, rows = layout["grid"]
    layer = np.full((size, size, 3), 128, np.uint8)
    for index, strokes in enumerate(layout["cells"].values()):
        canvas = np.zeros((SIDE, SIDE, 3), np.uint8)
        _draw(canvas, strokes)
        row, column = divmod(index, columns)
        target = layer[
            size * row // rows : size * (row + 1) // rows, size * column // columns : size * (column + 1) // columns
        ]
        target[:] = cv2.resize(canvas, target.shape[1::-1], interpolation=cv2.INTER_AREA)
    return layer


def _draw(canvas: Image, stroke: list[Any]) -> None:
    if isinstance(stroke[0], str):
        _STROKES[stroke[0]](canvas, _rgb(stroke[1]), *stroke[2:])
    else:
        for part in stroke:
            _draw(canvas, part)


def _rgb(color: int) -> Ints:
    return np.array([color >> 16, color >> 8 & 255, color & 255])


def _px(*hundredths: float) -> list[int]:
    return [round(value * SIDE / 100) for value in hundredths]


def _area(canvas: Image, box: tuple[float, ...]) -> Image:
    left, top, right, bottom = _px(*box)
    return canvas[top:bottom, left:right]


def _rect(canvas: Image, color: Ints, *box: float) -> None:
    left, top, right, bottom = _px(*box)
    cv2.rectangle(canvas, (left, top), (right - 1, bottom - 1), color.tolist(), cv2.FILLED)


def _fill(canvas: Image, color: Ints) -> None:
    _rect(canvas, color, 0, 0, 100, 100)


def _frame(canvas: Image, color: Ints, width: float) -> None:
    cv2.rectangle(canvas, (0, 0), (SIDE - 1, SIDE - 1), color.tolist(), _px(2 * width)[0])


def _fade(canvas: Image, top: Ints, bottom: int, *box: float) -> None:
    area = _area(canvas, box)
    area[:] = np.linspace(top, _rgb(bottom), len(area)).astype(np.uint8)[:, None]


def _pleats(canvas: Image, color: Ints, *box: float) -> None:
    area = _area(canvas, box)
    across = np.arange(area.shape[1])
    area[:] = (color * (0.85 + 0.15 * np.sin(0.5 * across + 2 * np.sin(0.13 * across)))[:, None]).astype(np.uint8)


def _slats(canvas: Image, color: Ints, *box: float) -> None:
    area = _area(canvas, box)
    area[:] = (color * np.where(np.arange(len(area)) % 14 < 3, 0.6, 1)[:, None, None]).astype(np.uint8)


def _goods(canvas: Image, shelf: Ints, left: float, top: float, right: float, bottom: float) -> None:
    rng = stream("goods", str((left, top)))
    for x in np.arange(left, right - 3, 5):
        color = (0.45 * shelf + rng.uniform(0, 60, 3) * (1.3, 1, 0.9)) * rng.uniform(0.5, 1.2)
        _rect(canvas, color.astype(int), x, rng.uniform(top, (top + bottom) / 2), x + rng.uniform(3, 5), bottom)
    _rect(canvas, shelf, left, bottom, right, bottom + 1.5)


def _disc(canvas: Image, color: Ints, x: float, y: float, radius: float) -> None:
    cv2.circle(canvas, _px(x, y), _px(radius)[0], color.tolist(), cv2.FILLED, cv2.LINE_AA)


def _poly(canvas: Image, color: Ints, *points: float) -> None:
    cv2.fillPoly(canvas, [np.reshape(_px(*points), (-1, 2))], color.tolist(), cv2.LINE_AA)


def _line(canvas: Image, color: Ints, width: float, *points: float) -> None:
    cv2.polylines(canvas, [np.reshape(_px(*points), (-1, 2))], False, color.tolist(), _px(width)[0], cv2.LINE_AA)


def _spokes(canvas: Image, color: Ints, count: int, width: float) -> None:
    for turn in np.arange(count) * math.tau / count:
        _line(canvas, color, width, 50, 50, 50 + 40 * math.cos(turn), 50 + 40 * math.sin(turn))


def _text(canvas: Image, color: Ints, text: str, *box: float) -> None:
    """Stretched to fill its box, so that the layout does not depend on the font's metrics."""
    ink = np.zeros((100, 50 * len(text) + 20), np.uint8)
    cv2.putText(ink, text, (8, 70), cv2.FONT_HERSHEY_DUPLEX, 1.6, (255,), 4, cv2.LINE_AA)
    left, top, width, height = cv2.boundingRect(ink)
    area = _area(canvas, box)
    cover = cv2.resize(ink[top : top + height, left : left + width], area.shape[1::-1])[..., None] / np.float32(255)
    area[:] = area + cover * (color - area).astype(np.float32)


_STROKES: dict[str, Callable[..., None]] = {
    stroke.__name__.lstrip("_"): stroke
    for stroke in (_rect, _fill, _frame, _fade, _pleats, _slats, _goods, _disc, _poly, _line, _spokes, _text)
}
