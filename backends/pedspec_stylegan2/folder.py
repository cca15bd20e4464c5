"""Folders of UV textures. Only the paths are held in memory; pixels are read when they are asked for."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from pedspec.errors import InputError, PedspecError
from pedspec.model.arrays import Image
from pedspec.streams import stream

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")


def texture_paths(folder: Path) -> list[Path]:
    """Every picture under `folder`, sorted. Hidden files and folders, such as those macOS adds to archives, are not."""
    if not folder.is_dir():
        raise InputError(f"{folder}: {'is a file, not a' if folder.exists() else 'no such'} folder")
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )
    if not paths:
        raise InputError(f"{folder}: holds no textures (looked for {', '.join(SUFFIXES)}, in sub-folders too)")
    return paths


def resized(texture: Image, size: int) -> Image:
    if texture.shape[:2] == (size, size):
        return texture
    interpolation = cv2.INTER_AREA if size < len(texture) else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(texture, (size, size), interpolation=interpolation), np.uint8)


def read_texture(path: Path, size: int | None = None) -> Image:
    """One texture as 8-bit RGB, at its own size or scaled to `size`."""
    try:
        encoded = np.fromfile(path, np.uint8)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    pixels = cv2.imdecode(encoded, cv2.IMREAD_COLOR) if encoded.size else None
    if pixels is None:
        raise InputError(f"{path}: not a picture, or cut off")
    _require_square(path, pixels.shape[1], pixels.shape[0])
    texture = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), np.uint8)
    return texture if size is None else resized(texture, size)


def _require_square(path: Path, width: int, height: int) -> None:
    if width != height:
        raise InputError(f"{path}: is {width} x {height}, but a UV texture is square")


def _side(path: Path) -> int:
    """From the header alone, so that a fault in a large folder shows before any long work starts."""
    try:
        with PIL.Image.open(path) as picture:
            width, height = picture.size
    except (OSError, PIL.Image.DecompressionBombError) as error:
        raise InputError(f"{path}: not a picture that can be read ({error})") from error
    _require_square(path, width, height)
    return width


def shuffled(count: int, batch: int, seed: int) -> Iterator[list[int]]:
    """Endless batches of indices. Each pass over all `count` of them has an order of its own."""
    passes = (stream(seed, "order", number).permutation(count).tolist() for number in itertools.count())
    indices = itertools.chain.from_iterable(passes)
    while True:
        yield list(itertools.islice(indices, batch))


def read_batches(batches: Iterable[Sequence[Path]], size: int) -> Iterator[Image]:
    """(N, size, size, 3) textures for each batch of paths. The next batch is decoded while this one is in use."""
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        ready = None
        for paths in batches:
            coming = pool.map(partial(read_texture, size=size), paths)
            if ready:
                yield np.stack(list(ready))
            ready = coming
        if ready:
            yield np.stack(list(ready))


def require_empty(folder: Path, advice: str = "Name a new folder.") -> None:
    """Results never replace what is already there."""
    if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise PedspecError(f"{folder} already exists and is not an empty folder. {advice}")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise PedspecError(f"cannot write to {folder}: {error.strerror}") from error


class TextureFolder:
    """The textures under a folder, all of one size."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.paths = texture_paths(root)
        self.size = _side(self.paths[0])
        for path in self.paths[1:]:
            if (side := _side(path)) != self.size:
                raise InputError(
                    f"{path}: is {side} x {side}, but {self.paths[0].name} is {self.size} x {self.size}. "
                    "Every texture in the folder must have the same size."
                )

    def __len__(self) -> int:
        return len(self.paths)

    def __iter__(self) -> Iterator[Image]:
        return (read_texture(path) for path in self.paths)
