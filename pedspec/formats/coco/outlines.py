"""COCO's `segmentation`: polygons, or the run lengths of a mask."""

from contextlib import suppress
from typing import Annotated, Any

import msgspec

from pedspec.model.labels import Box2D


class _Runs(msgspec.Struct):
    size: tuple[int, int]
    counts: str | list[Annotated[int, msgspec.Meta(ge=0)]]


def polygon_bounds(segmentation: Any) -> Box2D | None:
    """None if it holds no polygon."""
    if not isinstance(segmentation, list) or not (polygons := _polygons(segmentation)):
        return None
    columns, rows = ([value for polygon in polygons for value in polygon[start::2]] for start in (0, 1))
    return min(columns), min(rows), max(columns), max(rows)


def mask_of(segmentation: Any, size_px: tuple[int, int]) -> tuple[str, int, Box2D] | None:
    """Its compressed run lengths, area and bounds. pycocotools trusts what it is given, so that is checked first."""
    from pycocotools import mask as rle  # a plan needs no masks, and the light install lacks this

    width, height = size_px
    if not segmentation:
        return None
    if isinstance(segmentation, dict):
        shape = msgspec.convert(segmentation, _Runs, strict=False)
        if shape.size != (height, width) or (isinstance(shape.counts, list) and sum(shape.counts) != width * height):
            raise ValueError("it is not of the image's size")
        runs = {"size": [height, width], "counts": shape.counts}
        mask = rle.frPyObjects(runs, height, width) if isinstance(shape.counts, list) else runs
    elif polygons := _polygons(segmentation):
        if not all(abs(value) <= 10 * max(size_px) for polygon in polygons for value in polygon):
            raise ValueError("it lies far outside the image")
        mask = rle.merge(rle.frPyObjects(polygons, height, width))
    else:
        return None
    if not rle.area(mask):  # how a box without a mask is exported
        return None
    counts: Any = mask["counts"]
    x, y, across, down = rle.toBbox(mask).tolist()
    return counts if isinstance(counts, str) else counts.decode(), int(rle.area(mask)), (x, y, x + across, y + down)


def _polygons(segmentation: Any) -> list[list[float]]:
    """Tools also write one polygon without the list around it, and corners as pairs."""
    Pairs = list[tuple[float, float]]
    with suppress(msgspec.ValidationError):
        segmentation = [msgspec.convert(segmentation, list[float], strict=False)]
    with suppress(msgspec.ValidationError):
        segmentation = [msgspec.convert(segmentation, Pairs, strict=False)]
    with suppress(msgspec.ValidationError):
        outlines = msgspec.convert(segmentation, list[Pairs], strict=False)
        segmentation = [[value for corner in outline for value in corner] for outline in outlines]
    polygons = msgspec.convert(segmentation, list[list[float]], strict=False)
    return [polygon[: len(polygon) // 2 * 2] for polygon in polygons if len(polygon) >= 6]
