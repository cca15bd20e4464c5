"""Square tiles of the pictures at their own scale, so that small people keep their pixels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from pedspec.streams import stream
from pedspec_yolo.examples import Corners, Example, padded

_AROUND_PEOPLE = 0.8  # the share of tiles; the others lie anywhere
_LEAST_SHOWN = 0.5  # of a person's box; with less in the tile they are ignored

Corner = tuple[int, int]  # a tile's left and top


def cut_tiles(examples: Sequence[Example], count: int, size: int, seed: int, folder: Path) -> list[Example]:
    """`count` from each source, kept in `folder`. A source's tiles are the same whatever it is mixed with."""
    sources = defaultdict(list)
    for example in sorted(examples, key=lambda example: (example.source, example.key)):
        sources[example.source].append(example)
    tiles: list[Example] = []
    for source, own in sources.items():
        corners = defaultdict(list)
        for example, corner in _places(own, count, size, stream(seed, "yolo", "tiles", source)):
            corners[example].append(corner)
        for example, chosen in corners.items():
            image = example.pixels()  # once, however many tiles it gives
            for left, top in chosen:
                path = folder / f"{len(tiles)}.npy"
                np.save(path, padded(image[top : top + size, left : left + size], size, size))
                tiles.append(_tile(example, (left, top), size, path))
    return tiles


def _places(examples: Sequence[Example], count: int, size: int, rng: Generator) -> Iterator[tuple[Example, Corner]]:
    people = [(example, box) for example in examples for box in example.people]
    around = round(count * _AROUND_PEOPLE) if people else 0
    # Nobody gets a second tile before everybody has one.
    for index in np.resize(rng.permutation(len(people)), around).tolist():
        yield people[index][0], _corner(*people[index], size, rng)
    for index in np.resize(rng.permutation(len(examples)), count - around).tolist():
        example = examples[index]
        yield example, _corner(example, np.array([0, 0, *example.size_px], np.float32), size, rng)


def _corner(example: Example, box: Corners, size: int, rng: Generator) -> Corner:
    """Any tile in the picture that holds the box or, where the box is the larger, lies within it."""
    limits = np.sort([np.floor(box[:2]), np.ceil(box[2:]) - size], axis=0)
    low, high = limits.clip(0, np.maximum(np.subtract(example.size_px, size), 0)).astype(int)
    left, top = np.asarray(rng.integers(low, high, endpoint=True)).tolist()
    return left, top


def _tile(example: Example, corner: Corner, size: int, path: Path) -> Example:
    origin = np.array(corner * 2, np.float32)
    people, regions = ((boxes - origin).clip(0, size) for boxes in (example.people, example.ignored))
    shown = _area(people) > _LEAST_SHOWN * _area(example.people)
    ignored = np.concatenate([regions, people[~shown]])
    key, pixels = f"{example.key} {corner}", partial(np.load, path)
    return Example(example.source, key, pixels, (size, size), people[shown], ignored[_area(ignored) > 0])


def _area(boxes: Corners) -> Corners:
    return (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
